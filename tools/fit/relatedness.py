"""Fit the weights of the default relatedness, and show what each part adds.

    python tools/fit/relatedness.py WIKISIM INDEX [INDEX ...] [--write]

WIKISIM is a folder with `pairs.tsv` (`a`, `b`, `score`). Beside it, two model-labelled tables of named
entities are used, graded from 0 to 4: `related-seeds.tsv`, where each seed has entities drawn at random
from its links and others named from memory, and `related-news.tsv`, of pairs that might share a news story.

Each index gets a table of Spearman's rho, by five-fold cross-validation over the entities `a`; for seeds it
is the mean over seeds. `--write` stores the weights as `full`, or as `basic` if the indexes have no texts.
"""

import argparse
import csv
import json
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.optimize import nnls
from scipy.stats import spearmanr

from kbengine.relatedness.milne_witten import milne_witten
from kbengine.relatedness.neighbourhood import PARTS, WEIGHTS, Neighbourhood, weights_name
from kbindex import Index

FOLDS = 5
RANDOM_PAIRS = 120
# Drawn entities are all linked to their seed and mostly remote, so "seeds" alone teaches that links repel.
IMPORTANCE = {"seeds": 0.2, "drawn": 0.7, "named": 0.8, "news": 0.8, "news+random": 0.4, "WikiSim": 0.7}


@dataclass
class Task:
    name: str
    values: np.ndarray  # a row for each pair, a column for each part
    milne_witten: np.ndarray
    gold: np.ndarray
    folds: np.ndarray
    groups: np.ndarray  # pairs are compared only within one

    def centred(self, values):
        means = np.array([values[self.groups == group].mean(0) for group in self.groups])
        return values - means

    def rho(self, scores):
        groups = [self.groups == group for group in np.unique(self.groups)]
        varied = [rows for rows in groups if np.ptp(scores[rows]) and np.ptp(self.gold[rows])]
        return sum(spearmanr(scores[rows], self.gold[rows])[0] for rows in varied) / len(groups)


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def random_pairs(seeds):
    """Entities of different seeds, taken to be unrelated."""
    places = np.random.default_rng(0).integers(len(seeds), size=(RANDOM_PAIRS, 2))
    pairs = ((seeds[first], seeds[second]) for first, second in places)
    return [{"a": one["b"], "b": other["b"], "score": 0} for one, other in pairs if one["a"] != other["a"]]


def measured(index, name, rows, by_seed=False):
    measure, found = Neighbourhood(index), []
    for row in rows:
        a, b = index.find(row["a"]), index.find(row["b"])
        if a is not None and b is not None and a != b:
            scores = measure.evidence(a, b), milne_witten(index, a, b), float(row["score"])
            found.append((*scores, crc32(row["a"].encode()) % FOLDS, a if by_seed else 0))
    return Task(name, *map(np.array, zip(*found, strict=True)))


def tasks_of(index, wikisim):
    seeds, news = (read(Path(__file__).with_name(f"related-{name}.tsv")) for name in ("seeds", "news"))
    return [
        measured(index, "seeds", seeds, by_seed=True),
        measured(index, "drawn", [row for row in seeds if row["source"] == "drawn"], by_seed=True),
        measured(index, "named", [row for row in seeds if row["source"] == "named"], by_seed=True),
        measured(index, "news", news),
        measured(index, "news+random", news + random_pairs(seeds)),
        measured(index, "WikiSim", read(wikisim / "pairs.tsv")),
    ]


def fit(tasks, columns, held_out=None):
    """Non-negative least squares on each task's standardised scores. The weights sum to 1."""
    rows, targets = [], []
    for task in tasks:
        used, gold = task.folds != held_out, task.centred(task.gold)
        scale = (IMPORTANCE[task.name] / used.sum()) ** 0.5
        rows.append(scale * task.centred(task.values)[used][:, columns])
        targets.append(scale * gold[used] / gold[used].std())
    weights = nnls(np.vstack(rows), np.concatenate(targets))[0]
    return weights / weights.sum()


def report(shown, tasks):
    every = list(range(len(PARTS)))
    models = {"all parts": every} | {f"without {PARTS[gone]}": np.delete(every, gone) for gone in every}
    print(f"{'':24}", *(f"{task.name:>11}" for task in shown))
    print(f"{'pairs':24}", *(f"{len(task.gold):11}" for task in shown))
    print(f"{'Milne-Witten':24}", *(f"{task.rho(task.milne_witten):11.3f}" for task in shown))
    for name, columns in models.items():
        weights = np.array([fit(tasks, columns, fold) for fold in range(FOLDS)])
        found = (task.rho((task.values[:, columns] * weights[task.folds]).sum(1)) for task in shown)
        print(f"{name:24}", *(f"{rho:11.3f}" for rho in found))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wikisim", type=Path)
    parser.add_argument("indexes", nargs="+", metavar="index")
    parser.add_argument("--write", action="store_true", help="store the weights in the package")
    arguments = parser.parse_args()
    indexes = {path: Index.open(path) for path in arguments.indexes}
    kind, *others = set(map(weights_name, indexes.values()))
    if others:
        parser.error("give indexes that all have texts, or all have none")
    by_index = {path: tasks_of(index, arguments.wikisim) for path, index in indexes.items()}
    tasks = [task for shown in by_index.values() for task in shown]
    for path, shown in by_index.items():
        print(path)
        report(shown, tasks)
    weights = dict(zip(PARTS, fit(tasks, list(range(len(PARTS)))).round(3).tolist(), strict=True))
    print(weights)
    if arguments.write:
        stored = json.loads(WEIGHTS.read_bytes()) | {kind: weights}
        WEIGHTS.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
