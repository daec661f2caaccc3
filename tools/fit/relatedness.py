"""Fit the weights of the default relatedness, and show what each part adds.

    python tools/fit/relatedness.py INDEX WIKISIM ABSTRACTS [--write]

WIKISIM is a folder with `pairs.tsv` (`a`, `b`, `score`). Its entities have many links, so it is also used
with most of them hidden, beside three tasks on named entities drawn from the index: telling a hidden
link, and a hidden shared category, from another entity of the same neighbourhood; and telling a link that an
article names in its opening from its other links. ABSTRACTS is DBpedia's `long_abstracts_en.ttl.bz2`.

The table gives Spearman's rho on each task, by five-fold cross-validation. `--write` stores the weights as
`full`, or as `basic` if the index has neither texts nor categories.
"""

import argparse
import bz2
import csv
import json
import re
from copy import copy
from dataclasses import dataclass, replace
from math import log
from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from scipy.stats import spearmanr

from kbengine.measures.neighbourhood import WEIGHTS, evidence, parts_of, weights_name
from kbengine.measures.profiles import Facts, Profile
from kbindex import Index
from kbindex.titles import title_of

SEEDS = 900
FOLDS = 5
SMALL_CATEGORY = 50
OPENING = 600  # characters
PULL = 0.3  # towards equal weights: the tasks are few, and only people's scores are the real thing
IMPORTANCE = {"WikiSim": 1, "thinned": 1, "very thin": 1, "links": 1, "categories": 0.3, "opening": 1}


@dataclass
class Task:
    values: np.ndarray  # a row for each pair, a column for each part
    milne_witten: np.ndarray
    gold: np.ndarray
    folds: np.ndarray


def without_page(facts):
    return replace(facts, outlinks=facts.outlinks[:0], categories=facts.categories[:0], text=facts.text * 0)


def thinned(facts, inlinks, chance_of_page, chance):
    kept = replace(facts, inlinks=np.sort(chance.permutation(facts.inlinks.copy())[:inlinks]))
    return kept if chance.random() < chance_of_page else without_page(kept)


def wikisim_pairs(index, folder, chance, thinning=None):
    with (folder / "pairs.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for group, row in enumerate(rows):
        a, b = index.find(row["a"]), index.find(row["b"])
        if a is None or b is None or a == b:
            continue
        pair = Facts.of(index, a), Facts.of(index, b)
        if thinning is None:
            yield group, index, *pair, float(row["score"])
            continue
        for order in (pair, pair[::-1]):
            thin = [thinned(facts, *kept, chance) for facts, kept in zip(order, thinning, strict=True)]
            yield group, index, *thin, float(row["score"])


def two_steps_from(index, facts):
    """Entities that the neighbours link to, as often as they are linked: those it links to, and the rest."""
    reached = index.outlinks.take(np.concatenate((facts.inlinks, facts.outlinks))).values
    reached = reached[(index.indegree[reached] > 1) & (reached != facts.entity)]
    linked = np.isin(reached, facts.outlinks)
    return reached[linked], reached[~linked]


def link_pairs(index, seeds, chance):
    for group, seed in enumerate(seeds):
        facts = Facts.of(index, seed)
        linked, others = two_steps_from(index, facts)
        if not len(linked) or not len(others):
            continue
        view = copy(index)  # in which the seed's page links to nothing
        view.inlinks = lambda entity, seed=seed: (found := index.inlinks(entity))[found != seed]
        for entity, gold in ((chance.choice(linked), 1), (chance.choice(others), 0)):
            other = Facts.of(view, int(entity)).without(seed)
            yield group, view, without_page(facts).without(entity), other, gold


def category_pairs(index, seeds, chance):
    members = index.categories.of_entity
    sizes = np.bincount(members.values)
    for group, seed in enumerate(seeds):
        facts = Facts.of(index, seed)
        near = np.union1d(facts.outlinks, two_steps_from(index, facts)[1])
        rows = members.take(near)
        small = facts.categories[sizes[facts.categories] < SMALL_CATEGORY]
        sharing = np.unique(near[rows.rows()[np.isin(rows.values, small)]])
        others = np.setdiff1d(near[rows.lengths() > 0], sharing)
        if len(sharing) and len(others):
            for entity, gold in ((chance.choice(sharing), 1), (chance.choice(others), 0)):
                pair = facts, Facts.of(index, int(entity))
                yield group, index, *(replace(one, categories=one.categories[:0]) for one in pair), gold


def opening_pairs(index, seeds, abstracts, chance):
    with bz2.open(abstracts, "rt", encoding="utf-8") as file:
        triples = (line.split(" ", 2) for line in file if line.startswith("<"))
        titles = set(map(index.title, seeds))
        texts = {title: text for iri, _, text in triples if (title := title_of(iri[1:-1])) in titles}
    for group, seed in enumerate(seeds):
        facts, text = Facts.of(index, seed), texts.get(index.title(seed), "")
        named, others = [], []
        for entity in facts.outlinks.tolist():
            words = re.sub(r"_\(.*|,_.*", "", index.title(entity)).split("_")
            if len(words) > 1 and words[-1][:1].isupper() and "_".join(words) not in index.title(seed):
                if " ".join(words) in text[:OPENING]:
                    named.append(entity)
                elif " ".join(words) not in text:
                    others.append(entity)
        if named and others:
            for entity, gold in ((chance.choice(named), 1), (chance.choice(others), 0)):
                yield group, index, facts, Facts.of(index, int(entity)), gold


def milne_witten(index, a, b):
    """As the product's, on the inlinks that are not hidden."""
    shared = len(np.intersect1d(a.inlinks, b.inlinks))
    few, many = sorted((len(a.inlinks), len(b.inlinks)))
    return max(1 - log(many / shared) / log(index.linking_pages / few), 0) if shared else 0


def measured(pairs, parts):
    rows = []
    for group, index, a, b, gold in pairs:
        values = evidence(index, Profile.of(index, a), Profile.of(index, b))
        rows.append(([values[part] for part in parts], milne_witten(index, a, b), gold, group % FOLDS))
    return Task(*map(np.array, zip(*rows, strict=True))) if rows else None


def tasks_of(index, wikisim, abstracts):
    chance = np.random.default_rng(0)
    typed = index.classes.of_entity.lengths() > 0
    named = np.flatnonzero(typed & (index.outlinks.lengths() >= 10) & (index.indegree >= 3))
    seeds = chance.permutation(named)[:SEEDS].tolist()
    pairs = {
        "WikiSim": wikisim_pairs(index, wikisim, chance),
        "thinned": wikisim_pairs(index, wikisim, chance, ((30, 0.5), (8, 0.3))),
        "very thin": wikisim_pairs(index, wikisim, chance, ((5, 0), (3, 0))),
        "links": link_pairs(index, seeds, chance),
        "categories": category_pairs(index, seeds, chance),
        "opening": opening_pairs(index, seeds, abstracts, chance),
    }
    return {name: task for name, rows in pairs.items() if (task := measured(rows, parts_of(index)))}


def fit(tasks, columns, held_out=None):
    """Non-negative least squares on each task's standardised scores. The weights sum to 1."""
    rows, targets = [PULL**0.5 * (np.eye(len(columns)) - 1 / len(columns))], [np.zeros(len(columns))]
    for name, task in tasks.items():
        used = task.folds != held_out
        values, gold = task.values[used][:, columns], task.gold[used]
        scale = (IMPORTANCE[name] / len(gold)) ** 0.5
        rows.append(scale * (values - values.mean(0)))
        targets.append(scale * (gold - gold.mean()) / gold.std())
    weights = nnls(np.vstack(rows), np.concatenate(targets))[0]
    return weights / weights.sum()


def cross_validated(tasks, columns):
    weights = np.array([fit(tasks, columns, fold) for fold in range(FOLDS)])
    return [(task.values[:, columns] * weights[task.folds]).sum(1) for task in tasks.values()]


def report(tasks, parts):
    columns = list(range(len(parts)))
    scores = {
        "Milne-Witten": [task.milne_witten for task in tasks.values()],
        "all parts": cross_validated(tasks, columns),
    }
    for column, part in enumerate(parts):
        scores[f"without {part}"] = cross_validated(tasks, columns[:column] + columns[column + 1 :])
    print(f"{'':24}", *(f"{name:>10}" for name in tasks))
    print(f"{'pairs':24}", *(f"{len(task.gold):10}" for task in tasks.values()))
    for name, row in scores.items():
        found = (spearmanr(score, task.gold)[0] for score, task in zip(row, tasks.values(), strict=True))
        print(f"{name:24}", *(f"{rho:10.3f}" for rho in found))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index")
    parser.add_argument("wikisim", type=Path)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--write", action="store_true", help="store the weights in the package")
    arguments = parser.parse_args()
    index = Index.open(arguments.index)
    tasks, parts = tasks_of(index, arguments.wikisim, arguments.abstracts), parts_of(index)
    report(tasks, parts)
    weights = dict(zip(parts, fit(tasks, list(range(len(parts)))).round(3).tolist(), strict=True))
    print(weights)
    if arguments.write:
        stored = json.loads(WEIGHTS.read_bytes()) | {weights_name(index): weights}
        WEIGHTS.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
