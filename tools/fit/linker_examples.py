"""The labelled texts to which the context linker is fitted, and their features."""

import bz2
import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kbengine.linking.context.passages import passages
from kbengine.linking.context.phrases import find_phrases
from kbengine.linking.context.rewording import given_phrases
from kbengine.linking.spans import given_spans
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.names.flags import Origin
from kbindex.names.titles import title_of
from kbindex.store.lexicon import Lexicon
from kbindex.util.arrays import Ragged, offsets_of

ABSTRACT_STEP = 12
SHORT_LENGTHS = (40, 80, 160)
ABSTRACT_LENGTH = 700
UNKNOWN = -2  # a title that the index lacks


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
    for number, (title, text) in enumerate(abstracts):
        page = index.find(title)
        if page is None or len(index.outlinks[page]) < 20 or "_(article_" in title:
            continue
        # The first words name the page itself, which no page links to.
        text = text[:ABSTRACT_LENGTH].partition(". ")[0].partition(" is ")[2] + ". " + _rest(text)
        if number % 2:  # short texts must be calibrated too
            text = text[: SHORT_LENGTHS[number % len(SHORT_LENGTHS)]].rpartition(" ")[0]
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
    """Senses that make poor labels: those never linked by the name, and empty duplicates of real pages."""
    if not index.manifest.counts["anchors"]:
        return np.zeros(len(senses.entities), bool)
    links, owners, offsets = senses.links.sum(axis=1), senses.owners(), index.outlinks.offsets
    has_text = index.terms.of_entity(senses.entities).any(axis=1)
    is_page = has_text | (offsets[senses.entities] < offsets[senses.entities + 1])
    strongest_page = np.zeros(len(senses.offsets))
    np.maximum.at(strongest_page, owners, links * is_page)
    is_duplicate = ~is_page & (senses.origins & Origin.TITLE > 0) & (2 * strongest_page[owners] >= links)
    return (links == 0) | is_duplicate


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
