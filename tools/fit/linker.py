"""Fit the context linker's weights, and report on the quarter of each source that is held out.

    python tools/fit/linker.py KB [KB...] --abstracts long_abstracts_en.ttl.bz2 --iitb eval/linking/iitb

An index with anchor text gives the model `anchors`, and one without gives `basic`. The examples are IITB,
the sentences in linker_news.txt, and abstracts, whose labels are the links of their pages.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from linker_examples import abstract_examples, iitb_examples, labelled_passages, news_examples, read_abstracts
from scipy.optimize import minimize
from scipy.special import expit

from kbengine.linking.context import features
from kbengine.linking.context.features import CHOICE, SECTIONS, SENSE, WORDING, Weights, matrix
from kbengine.linking.context.linker import predict
from kbindex import Index
from kbindex.util.arrays import offsets_of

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
        predictions, choices = predict(passage, weights)
        kept = predictions["entity"] >= 0
        if example.source == "news":  # where only names are marked
            kept &= passage.wordings["lower_case"] == 0
        blocks.append(np.hstack((matrix(passage.wordings), matrix(choices)))[kept])
        senses.append(predictions["sense"][kept])
        right.append(are_right(example, passage, predictions)[kept])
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
        away = weights - expected
        return value + PENALTY / 2 * (away**2).sum(), slopes + PENALTY * away

    return minimize(objective, expected, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x


def fit(labelled):
    weights = Weights(*fit_senses(labelled), np.zeros(len(WORDING.names)), np.zeros(len(CHOICE.names)))
    return Weights(weights.sense, weights.no_entity, *fit_worth(labelled, weights))


def are_right(example, passage, predictions):
    answers = zip(spans_of(passage), predictions["entity"].tolist(), strict=True)
    return np.array([entity in example.gold.get(span, ()) for span, entity in answers])


def calibration_error(scores, right):
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


def report(labelled, weights):
    found = defaultdict(list)
    for example, given, _, passage in labelled:
        predictions, _ = predict(passage, weights)
        marked = np.array([span in example.gold for span in spans_of(passage)])
        kept = passage.phrases.rows["given"] if given else predictions["entity"] >= 0
        first = np.append(passage.candidates.entities, -1)[passage.candidates.offsets[:-1]]
        by_name = [
            e in example.gold.get(s, ()) for s, e in zip(spans_of(passage), first.tolist(), strict=True)
        ]
        columns = (
            marked,
            are_right(example, passage, predictions),
            by_name,
            predictions["sense"],
            predictions["score"],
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
