"""Fit the weights of untrained `subjects`, in engine/subjects/weights.json.

    python -m tools.fit.subjects --concepts INDEX SET [--concepts INDEX SET] --entities INDEX SET [...]

Each index needs an encoder, and only a set's train split is read. For `--concepts` the index is the set's
vocabulary. For `--entities` it is Wikipedia's, and an entity is right if it is a sense of one of the
document's keyphrases, or of the label of one of its subjects. The released weights come from agrovoc-fao
and yso-titles for concepts, and from those two, Inspec and KPCrowd for entities.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kbengine import Engine
from kbengine.evaluation.sets import Labelled, read_keyphrases, read_subjects
from kbengine.subjects.analysis import analyse
from kbengine.subjects.candidates import Candidates, Features
from kbengine.subjects.fitting import logistic
from kbengine.subjects.untrained import WEIGHTS, longness, model_name
from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.util.arrays import Array

MOST_DOCUMENTS = {True: 3000, False: 100}  # of a set, for concepts and for entities
CUTS = 1500, 8000  # a report's openings stand in for abstracts and articles
LONGEST_LINKED = 50_000
RIDGE, RIDGE_OF_DIFFERENCE = 20.0, 60.0
ASSIGNED = 3000  # each set weighs as much as this many right answers

Example = tuple[Features, Array]


def examples(engine: Engine, folder: Path, of_concepts: bool, labels: dict[str, str]) -> Iterator[Example]:
    """Each document's features and right answers, with the encoder and without."""
    index, candidates = engine.index, Candidates(engine.index)
    read = []
    for text, gold in read_set(folder)[: MOST_DOCUMENTS[of_concepts]]:
        if of_concepts:
            known = {uri: entity for uri in gold if (entity := index.identify(uri)) is not None}
            labels |= {uri: index.title(entity).replace("_", " ") for uri, entity in known.items()}
            right = list(known.values())
        else:
            text = text[:LONGEST_LINKED]
            right = [entity for each in gold for entity in senses(index, labels.get(each, each))]
        for cut in (None, *(cut for cut in CUTS if len(text) > 2 * CUTS[-1])):
            read.append((analyse(engine.document(text[:cut]), candidates.labels), right))
    nearest = candidates.nearest(np.array([analysis.vectors[0] for analysis, _ in read]))
    for (analysis, right), proposed in zip(read, nearest, strict=True):
        for entities, features in (
            candidates.describe(analysis, [proposed]),
            candidates.describe(replace(analysis, vectors=analysis.vectors[:0]), []),
        ):
            yield features, np.isin(entities, right)


def read_set(folder: Path) -> list[tuple[str, list[str]]]:
    """Each text of the train split, with its subjects or else its keyphrases."""
    try:
        found = read_subjects(folder, "train")
    except DocumentError:
        phrases = read_keyphrases(folder, "train")
        found = Labelled(phrases.records, [[each[0] for each in gold] for gold in phrases.gold], [], None)
    return [(record.text, gold) for record, gold in zip(found.records, found.gold, strict=True)]


def senses(index: Index, phrase: str) -> list[int]:
    forms = phrase, phrase.removesuffix("s")
    return [entity for form in forms for entity in index.senses_of(form).entities[:2].tolist()]


def fit(sets: list[list[Example]]) -> dict[str, list[float]]:
    """Short and long texts share their weights, but for a difference that is held small."""
    found = [example for each in sets for example in each]
    features = {name: np.concatenate([each[name] for each, _ in found]) for name in found[0][0]}
    right = np.concatenate([right for _, right in found])
    rights = [np.concatenate([right for _, right in each]) for each in sets]
    weights = np.concatenate([np.full(len(each), min(ASSIGNED / each.sum(), 1)) for each in rights])
    side = longness(features)[:, None] - 0.5
    names = [name for name, values in features.items() if name != "length" and np.ptp(values * 1.0)]
    rows = np.column_stack([features[name] for name in names]).astype(np.float64)
    means, spreads = rows.mean(axis=0), rows.std(axis=0)
    rows = np.column_stack([np.ones(len(rows)), (rows - means) / spreads])
    ridge = np.concatenate([[0.01, *[each] * len(names)] for each in (RIDGE, RIDGE_OF_DIFFERENCE / 4)])
    shared, difference = logistic(np.hstack([rows, rows * side]), right, weights, 0 * weights, ridge).reshape(
        2, -1
    )
    fitted = np.column_stack([shared - difference / 2, shared + difference / 2])
    fitted[1:] /= spreads[:, None]
    fitted[0] -= means @ fitted[1:]
    return dict(zip(["bias", *names], fitted.round(4).tolist(), strict=True))


def write(models: dict[str, dict[str, list[float]]]) -> None:
    parts = (
        f' "{name}": {{\n'
        + ",\n".join(f'  "{key}": {json.dumps(pair)}' for key, pair in model.items())
        + "\n }"
        for name, model in models.items()
    )
    WEIGHTS.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--concepts", "--entities"):
        parser.add_argument(flag, nargs=2, action="append", required=True, metavar=("INDEX", "SET"))
    given, labels = parser.parse_args(), dict[str, str]()
    sets: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for of_concepts, pairs in ((True, given.concepts), (False, given.entities)):
        for index, folder in pairs:
            with Engine.open(index) as engine:
                for example in examples(engine, Path(folder), of_concepts, labels):
                    sets[model_name(of_concepts, example[0])][folder].append(example)
    write({name: fit(list(each.values())) for name, each in sets.items()})


if __name__ == "__main__":
    main()
