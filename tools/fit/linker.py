"""Fit the context linker's weights, and report on the quarter of each source that is held out.

    python tools/fit/linker.py KB [KB...] --abstracts long_abstracts_en.ttl.bz2 --iitb eval/linking/iitb

An index with anchor text gives the model `anchors`, and one without gives `basic`. The examples are IITB,
the sentences in linker_news.txt, and abstracts, whose labels are the links of their pages.
"""

import argparse
import bz2
import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kbengine.linking import features
from kbengine.linking.context import judge
from kbengine.linking.features import CHOICE, SECTIONS, SENSE, WORDING, Weights, matrix
from kbengine.linking.passages import passages
from kbengine.linking.phrases import find_phrases
from kbengine.linking.rewording import given_phrases
from kbengine.linking.spans import given_spans
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.arrays import Ragged, offsets_of
from kbindex.names.flags import Origin
from kbindex.store.lexicon import Lexicon
from kbindex.titles import title_of

ABSTRACT_STEP = 20
ABSTRACT_LENGTH = 700
UNKNOWN = -2  # a title that the index lacks
SENSE_SHARES = {"abstracts": 0.5, "iitb": 0.3, "news": 0.2}
WORTH_SHARES = {"abstracts": 0.5, "iitb": 0.4, "news": 0.1}
PENALTY = 3e-4
# The penalty pulls towards these. They matter for what the examples seldom show.
EXPECTED = {
    "prior": 1,
    "abbreviated": 4,
    "shortened": 1,
    "shortened_person": 2,
    "shortened_place": -1,
    "person_with_title": 2,
    "company_with_suffix": 2,
    "place_with_affix": -2,
}


@dataclass
class Example:
    source: str
    text: str
    gold: dict  # span -> the right entities; none for a name that has no article
    page: int | None = None


class LexiconWithout(Lexicon):
    """The names of an index as they would be without one page, whose own links would give its labels away."""

    def __init__(self, index, whole):
        self.__dict__.update(whole.__dict__)
        self.index, self.whole = index, whole

    def senses_as_written(self, names, shapes):
        senses, index = self.whole.senses(names), self.index
        rows = np.isin(senses.entities, index.targets).nonzero()[0]
        links, written = senses.links, shapes[senses.owners()[rows]]
        columns = np.where(links[rows, written] > 0, written, links[rows].argmax(axis=1))
        links[rows, columns] -= links[rows, columns] > 0
        origins = senses.origins[rows]
        unused = (origins == Origin.ANCHOR) & (links[rows].sum(axis=1) == 0)
        entities = senses.entities[rows]
        is_page = index.outlinks.offsets[entities] < index.outlinks.offsets[entities + 1]
        unheard_of = (index.indegree[entities] == 0) & ~is_page & (origins & Origin.REDIRECT == 0)
        kept = senses.entities != index.page
        kept[rows[unused | unheard_of]] = False
        return senses.filter(kept)

    def link_probability(self, names, shapes):
        probability = self.whole.link_probability(names, shapes)
        senses = self.whole.senses(names)
        linked = np.bincount(senses.owners(), np.isin(senses.entities, self.index.targets), len(names)) > 0
        # One text fewer among those counted, beside the two or so that smoothing imagines.
        texts = self.whole.frequency(names) + 2.0
        without = np.clip((probability * texts - linked) / (texts - 1), probability / 3, 1)
        return np.where(self.whole.frequency(names) > 0, without, probability)


class IndexWithout(Index):
    def __init__(self, whole):
        super().__init__(whole.folder, whole.manifest)
        self.whole, self.indegree, self.targets = whole, whole.indegree.copy(), np.zeros(0, np.int64)
        self.names = LexiconWithout(self, whole.names)

    def leave_out(self, page):
        self.indegree[self.targets] += 1
        self.page, self.targets = page, self.outlinks[page]
        self.indegree[self.targets] -= 1

    def first_inlinks(self, entities, limit):
        inlinks = self.whole.first_inlinks(entities, limit)
        kept = inlinks.values != self.page
        return Ragged(offsets_of(kept)[inlinks.offsets], inlinks.values[kept])


def entity_of(index, title):
    entity = index.find(title)
    return UNKNOWN if entity is None else entity


def iitb_examples(index, folder):
    for line in (folder / "documents.jsonl").read_text("utf-8").splitlines():
        row, gold = json.loads(line), defaultdict(set)
        for mention in row["mentions"]:
            if mention["title"]:
                gold[mention["start"], mention["end"]].add(entity_of(index, mention["title"]))
        yield Example("iitb", row["text"], dict(gold))


def news_examples(index):
    for line in Path(__file__).with_name("linker_news.txt").read_text("utf-8").splitlines():
        text, gold = "", {}
        for at, piece in enumerate(re.split(r"[\[\]]", line)):
            words, bar, title = piece.partition("|")
            if at % 2:
                title = title if bar else words.replace(" ", "_")
                gold[len(text), len(text) + len(words)] = {entity_of(index, title)} if title else set()
            text += words
        if not line.startswith("#"):
            yield Example("news", text, gold)


def read_abstracts(path):
    with bz2.open(path, "rt", encoding="utf-8") as lines:
        found = [re.match(r'<(\S+)> \S+ (".*")@', line) for line in list(lines)[::ABSTRACT_STEP]]
    return [(title_of(match[1]), json.loads(match[2], strict=False)) for match in found if match]


def abstract_examples(index, abstracts):
    """A name is labelled with those of its senses that the page links to, unless a longer name is."""
    for title, text in abstracts:
        page = index.find(title)
        if page is None or len(index.outlinks[page]) < 20 or "_(article_" in title:
            continue
        # The first words name the page itself, which no page links to.
        text = text[:ABSTRACT_LENGTH].partition(". ")[0].partition(" is ")[2] + ". " + _rest(text)
        matches = document_of(index, text).matches
        senses, gold, reach = index.names.senses(matches.names), {}, 0
        linked = np.isin(senses.entities, index.outlinks[page])
        linked &= ~doubtful(index, senses)
        likely = index.names.link_probability(matches.names, matches.shapes) > 0
        for at, (start, end) in enumerate(zip(matches.starts.tolist(), matches.ends.tolist(), strict=True)):
            rows = slice(senses.offsets[at], senses.offsets[at + 1])
            if page in senses.entities[rows]:
                reach = max(reach, end)
            elif linked[rows].any() and likely[at] and start >= reach and not text[start:end].isdigit():
                gold[start, end], reach = set(senses.entities[rows][linked[rows]].tolist()), end
        yield Example("abstracts", text, gold, page)


def doubtful(index, senses):
    """Senses that make poor labels: those never linked by the name, and bare twins of real pages."""
    if not index.manifest.counts["anchors"]:
        return np.zeros(len(senses.entities), bool)
    links, owners, offsets = senses.links.sum(axis=1), senses.owners(), index.outlinks.offsets
    is_page = (offsets[senses.entities] < offsets[senses.entities + 1]) | index.terms.of_entity(
        senses.entities
    ).any(axis=1)
    strongest_page = np.zeros(len(senses.offsets))
    np.maximum.at(strongest_page, owners, links * is_page)
    return (links == 0) | (
        ~is_page & (senses.origins & Origin.TITLE > 0) & (2 * strongest_page[owners] >= links)
    )


def _rest(text):
    return text[:ABSTRACT_LENGTH].partition(". ")[2].rpartition(" ")[0]


def document_of(index, text):
    return Document(index, text, Pipeline(index.pipeline))


def labelled_passages(index, examples):
    """Each example with its spans given and without, and some again in lower case."""
    without, counts = IndexWithout(index), defaultdict(int)
    for example in examples:
        number = counts[example.source] = counts[example.source] + 1
        if example.page is not None:
            without.leave_out(example.page)
        lowered = replace(example, text=example.text.lower())
        again = number % 7 == 0 and len(lowered.text) == len(example.text)
        for version in (example, lowered) if again else (example,):
            document = document_of(index if example.page is None else without, version.text)
            ways = [find_phrases(document, document.matches)]
            if example.gold and example.page is None:
                ways.append(given_phrases(document, given_spans(document, list(example.gold))))
            for given, phrases in enumerate(ways):
                for passage in passages(document, phrases):
                    yield version, bool(given), number % 4 == 0, passage


def spans_of(passage):
    return zip(passage.phrases.rows["start"].tolist(), passage.phrases.rows["end"].tolist(), strict=True)


def balanced(sources, shares):
    sources = np.array(sources)
    return sum((sources == name) * share / max((sources == name).sum(), 1) for name, share in shares.items())


def fit_senses(labelled):
    """A softmax in which "no entity" is a row of its own, and any of several rows may be right."""
    blocks, right, sources, width = [], [], [], len(SENSE.names)
    for example, given, _, passage in labelled:
        found, wordings = passage.candidates, matrix(passage.wordings)
        for at, span in enumerate(spans_of(passage)):
            rows = slice(found.offsets[at], found.offsets[at + 1])
            if (
                span not in example.gold
                or rows.start == rows.stop
                or passage.phrases.rows[at]["given"] != given
            ):
                continue
            block = np.zeros((rows.stop - rows.start + 1, width + len(WORDING.names)), np.float32)
            block[0, width:], block[1:, :width] = wordings[at], matrix(found.features[rows])
            hits = [entity in example.gold[span] for entity in found.entities[rows].tolist()]
            blocks.append(block)
            right += [not any(hits), *hits]
            sources.append(example.source)
    table, right, shares = np.concatenate(blocks), np.array(right), balanced(sources, SENSE_SHARES)
    sizes = [len(block) for block in blocks]
    starts, owners = offsets_of(sizes)[:-1], np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights):
        odds = np.exp((table @ weights.astype(np.float32)).astype(np.float64))
        total, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slopes = shares[owners] * odds * (1 / total[owners] - right / good[owners])
        return shares @ np.log(total / good), slopes.astype(np.float32) @ table

    expected = np.array([EXPECTED.get(name, 0.0) for name in SENSE.names] + [0.0] * len(WORDING.names))
    return np.split(penalised(loss, expected), [width])


def fit_worth(labelled, weights):
    """Fit the whole score, sense times worth, to whether the link is right, so that it is calibrated."""
    blocks, senses, right, sources = [], [], [], []
    for example, given, _, passage in labelled:
        if given:
            continue
        verdicts, choices = judge(passage, weights)
        kept = verdicts["entity"] >= 0
        if example.source == "news":  # where only names are marked
            kept &= passage.wordings["lower_case"] == 0
        blocks.append(np.hstack((matrix(passage.wordings), matrix(choices)))[kept])
        senses.append(verdicts["sense"][kept])
        right.append(are_right(example, passage, verdicts)[kept])
        sources += [example.source] * kept.sum()
    table, senses, right = np.concatenate(blocks).astype(float), np.concatenate(senses), np.concatenate(right)
    shares = balanced(sources, WORTH_SHARES)

    def loss(weights):
        worth = expit(table @ weights)
        score = senses * worth
        slopes = np.where(right, worth - 1, score * (1 - worth) / (1 - score))
        return -shares @ np.log(np.where(right, score, 1 - score)), (shares * slopes) @ table

    return np.split(penalised(loss, np.zeros(table.shape[1])), [len(WORDING.names)])


def penalised(loss, expected):
    def objective(weights):
        value, slopes = loss(weights)
        return value + PENALTY / 2 * ((weights - expected) ** 2).sum(), slopes + PENALTY * (
            weights - expected
        )

    return minimize(objective, expected, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x


def fit(labelled):
    weights = Weights(*fit_senses(labelled), np.zeros(len(WORDING.names)), np.zeros(len(CHOICE.names)))
    return Weights(weights.sense, weights.no_entity, *fit_worth(labelled, weights))


def are_right(example, passage, verdicts):
    answers = zip(spans_of(passage), verdicts["entity"].tolist(), strict=True)
    return np.array([entity in example.gold.get(span, ()) for span, entity in answers])


def calibration_error(scores, right):
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


def report(labelled, weights):
    found = defaultdict(list)
    for example, given, _, passage in labelled:
        verdicts, _ = judge(passage, weights)
        marked = np.array([span in example.gold for span in spans_of(passage)])
        kept = passage.phrases.rows["given"] if given else verdicts["entity"] >= 0
        first = np.append(passage.candidates.entities, -1)[passage.candidates.offsets[:-1]]
        by_name = [
            e in example.gold.get(s, ()) for s, e in zip(spans_of(passage), first.tolist(), strict=True)
        ]
        columns = (
            marked,
            are_right(example, passage, verdicts),
            by_name,
            verdicts["sense"],
            verdicts["score"],
        )
        found[example.source, given].append(np.column_stack(columns)[kept])
    print("source     spans  marked  by name  accuracy  calibration error of sense, of score")
    for (source, given), blocks in sorted(found.items()):
        marked, right, by_name, sense, score = np.concatenate(blocks).T
        marked = marked > 0
        print(
            f"{source:10} {'given' if given else 'found'}  {marked.sum():6}  {by_name[marked].mean():7.3f}"
            f"  {right[marked].mean():8.3f}  {calibration_error(sense[marked], right[marked]):.3f}"
            f"  {calibration_error(score, right):.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("indexes", nargs="+")
    parser.add_argument("--abstracts", type=Path, required=True)
    parser.add_argument("--iitb", type=Path, required=True)
    parser.add_argument("--check", action="store_true", help="only report on the stored weights")
    options = parser.parse_args()
    abstracts = read_abstracts(options.abstracts)
    for index in map(Index.open, options.indexes):
        examples = [
            *iitb_examples(index, options.iitb),
            *news_examples(index),
            *abstract_examples(index, abstracts),
        ]
        labelled, model = list(labelled_passages(index, examples)), features.model_name(index)
        weights = features.load_weights(model) if options.check else fit([r for r in labelled if not r[2]])
        print(f"{index.folder}: {model}")
        report([row for row in labelled if row[2]], weights)
        if not options.check:
            stored = json.loads(features.WEIGHTS.read_text("utf-8")) if features.WEIGHTS.exists() else {}
            stored[model] = {
                name: dict(zip(kind.names, getattr(weights, name).round(3).tolist(), strict=True))
                for name, kind in SECTIONS.items()
            }
            features.WEIGHTS.write_text(json.dumps(stored, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
