"""Fit graph matching, engine/similarity/kgm/weights.json.

    python tools/fit/kgm.py DATA SCRATCH INDEX

The pairs are a sample of those of similarity.py, which must have run with the same DATA and SCRATCH.
It leaves there an index from which the pairs' pages are held out. INDEX is the whole sample, with a tagger.
"""

import json
import random
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from operator import itemgetter
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares, linear_sum_assignment
from similarity import Pair, development_pairs

from kbengine.options.similarity import GraphSettings
from kbengine.relatedness.sampled import sampled_relatedness
from kbengine.similarity.kgm.graph import LabelledGraph, build_graph
from kbengine.similarity.kgm.labels import compare_groups
from kbengine.similarity.kgm.model import WEIGHTS, MatchingModel
from kbengine.similarity.kgm.projection import LEAST_SIMILARITY, project, same_stems
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.util.arrays import Array

Case = tuple[Array, LabelledGraph, LabelledGraph]
Predictor = Callable[[MatchingModel], Array]

SAMPLES = {"sts-news": 100, "stsb": 200, "news": 80, "semeval": 250, "wikisim": 80, "by rule": 450}
# The first three fields of each `MatchingModel` that is tried.
NODES = [("wikirank", 0.8, 0.25), ("salience", 2.4, 0.25), ("salience", 2.4, 0.05)]
BETAS = (1, 0.9, 0.71, 0.5)
# The start and the bounds of each value. No evidence but the same stems makes two nodes the same.
NODE_VALUES = {
    "words": (0.7, 0.1, 0.95),
    "entities": (0.5, 0.1, 0.95),
    "themes": (0.5, 0.1, 0.95),
    "words_power": (1, 0.5, 3),
    "entities_power": (3, 1, 6),
    "themes_power": (2, 1, 6),
    "context": (0.5, 0, 0.8),
    "prominence_power": (0.5, 0.1, 2),
    "idf_power": (1, 0, 3),
}
SCALE_VALUES = {"gain": (1, 0.1, 10), "gain_by_size": (0.2, 0, 1), "steepness": (1, 0.7, 3)}


def tuned(
    model: MatchingModel, values: dict[str, tuple[float, float, float]], predict: Predictor, labels: Array
) -> MatchingModel:
    def changed(point: Array) -> MatchingModel:
        return replace(model, **dict(zip(values, point.tolist(), strict=True)))

    start, low, high = np.array(list(values.values()), float).T
    return changed(
        least_squares(lambda x: predict(changed(x)) - labels, start, bounds=(low, high), max_nfev=20).x
    )


def cases_of(documents: dict[str, Document], pairs: list[Pair], model: MatchingModel) -> list[Case]:
    """For each pair, how its nodes' entities are related, and its graphs."""
    graphs = {text: build_graph(document, GraphSettings(), model) for text, document in documents.items()}
    index = documents[pairs[0][0]].index

    def related(a: LabelledGraph, b: LabelledGraph) -> Array:
        return compare_groups(lambda *ids: sampled_relatedness(index, *ids), a.entities, b.entities)

    return [(related(graphs[a], graphs[b]), graphs[a], graphs[b]) for a, b, _ in pairs]


def fit_nodes(model: MatchingModel, cases: list[Case], labels: Array) -> tuple[MatchingModel, Array]:
    """Alternate between the best mappings of nodes and the best values for those mappings."""
    graphs = [graph for _, *both in cases for graph in both]
    owners = np.repeat(np.arange(len(graphs)), list(map(len, graphs)))
    firsts = owners.searchsorted(np.arange(len(graphs)))
    nodes = [node for graph in graphs for node in graph.described.nodes]
    prominence, idf = np.array([(n.closeness + n.tf + n.idf * n.pagerank, n.idf) for n in nodes]).T
    tables = [(a.wording.evidence(b.wording, related), same_stems(a, b)) for related, a, b in cases]
    sizes = np.array([same.size for _, same in tables])

    def roots(model: MatchingModel) -> Array:
        weights = model.weights(prominence, idf)
        return np.sqrt(weights / np.bincount(owners, weights)[owners])

    def predictor(model: MatchingModel) -> Predictor:
        cells, shares = [], np.split(roots(model), firsts[1:])
        for at, (evidence, same) in enumerate(tables):
            gains = model.similarity(evidence, same) * np.outer(*shares[2 * at : 2 * at + 2])
            u, x = linear_sum_assignment(gains, maximize=True)
            cells.append((evidence[:, u, x], same[u, x], u + firsts[2 * at], x + firsts[2 * at + 1]))
        evidence, same, u, x = (np.concatenate(column, axis=-1) for column in zip(*cells, strict=True))

        def predict(model: MatchingModel) -> Array:
            similarity, shares = model.similarity(evidence, same), roots(model)
            gains = similarity * (similarity >= LEAST_SIMILARITY) * shares[u] * shares[x]
            return model.scaled(np.bincount(owners[u] // 2, gains, len(cases)), sizes)

        return predict

    for _ in range(2):
        model = tuned(model, NODE_VALUES | SCALE_VALUES, predict := predictor(model), labels)
    return model, predict(model)


def fit_scale(model: MatchingModel, cases: list[Case], labels: Array) -> tuple[MatchingModel, Array]:
    """With the edges, and the search that users get."""
    unscaled = replace(model, gain=1, gain_by_size=0, steepness=1)
    matched = np.array([project(unscaled, *case, model.beta)[0].score for case in cases])
    sizes = np.array([related.size for related, *_ in cases])
    model = tuned(model, SCALE_VALUES, lambda model: model.scaled(matched, sizes), labels)
    return model, model.scaled(matched, sizes)


def fit(index: Index, tagged: Index, sets: dict[str, list[Pair]]) -> None:
    rng = random.Random(0)
    pairs = [pair for name, size in SAMPLES.items() for pair in rng.sample(sets[name], size)]
    names, labels = np.repeat(list(SAMPLES), list(SAMPLES.values())), np.array([s for *_, s in pairs])
    pipeline, texts = Pipeline(tagged.pipeline), sorted({text for pair in pairs for text in pair[:2]})
    documents = {words.text: Document(index, words.text, pipeline, words) for words in pipeline.tag(texts)}

    def judged(model: MatchingModel, scores: Array) -> tuple[float, MatchingModel]:
        error = np.sqrt(np.mean((scores - labels) ** 2))
        each = (f"{n} {np.corrcoef(scores[names == n], labels[names == n])[0, 1]:.3f}" for n in SAMPLES)
        unrelated = f"unrelated pairs score {scores[labels < 0.03].mean():.3f}"
        print(model.keyphrases, model.density, model.confidence, "beta", model.beta, f"error {error:.4f}")
        print("   ", *each, unrelated, flush=True)
        return error, model

    start = {name: value for name, (value, *_) in (NODE_VALUES | SCALE_VALUES).items()}
    models = [MatchingModel(*nodes, beta=1, **start) for nodes in NODES]
    tried = [judged(*fit_nodes(model, cases_of(documents, pairs, model), labels)) for model in models]
    best = min(tried, key=itemgetter(0))[1]
    cases = cases_of(documents, pairs, best)
    tried = [judged(*fit_scale(replace(best, beta=beta), cases, labels)) for beta in BETAS]
    best = min(tried, key=itemgetter(0))[1]
    values = {name: round(v, 3) if isinstance(v, float) else v for name, v in asdict(best).items()}
    WEIGHTS.write_text(json.dumps(values, indent=2) + "\n")


if __name__ == "__main__":
    shared, scratch, folder = map(Path, sys.argv[1:])
    whole = Index.open(folder)
    fit(Index.open(scratch / "all"), whole, development_pairs(shared, whole)[0])
