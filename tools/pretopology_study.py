"""Compare the two readings of the pretopology paper's Eq. 16, and frequency alone, on a labelled set.

    python tools/pretopology_study.py SET SPLIT

SET is a folder of keyphrases as `kbindex eval` reads it, such as Inspec.
"""

import sys
from pathlib import Path
from statistics import mean

import networkx as nx
import numpy as np

from kbengine import extract_keyphrases
from kbengine.evaluation.keyphrases_task import score_phrases
from kbengine.evaluation.sets import read_keyphrases
from kbengine.keyphrases.candidates import PhraseCandidates, Ranking
from kbengine.keyphrases.cooccurrence import phrase_graph
from kbengine.keyphrases.pretopology import TERMS, TERMS_PER_KEYPHRASE, WINDOW, pretopology, stable_k
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.store.pipelines import locate

TOP = 10
# The abstract of the paper's Figure 2, from Inspec, and the paper's own row of its Table 1.
FIGURE_2 = (
    "Compatibility of systems of linear constraints over the set of natural numbers. Criteria of "
    "compatibility of a system of linear Diophantine equations, strict inequations, and nonstrict "
    "inequations are considered. Upper bounds for components of a minimal set of solutions and algorithms "
    "of construction of minimal generating sets of solutions for all types of systems are given. These "
    "criteria and the corresponding algorithms for constructing a minimal supporting set of solutions can "
    "be used in solving all the considered types systems and systems of mixed types."
)
TABLE_1 = (
    "linear constraints; linear equations; strict inequations; nonstrict inequations; solutions; "
    "linear systems; natural numbers; compatibility"
)


def ranked_by_neighbours(candidates: PhraseCandidates, top: int) -> Ranking:
    """The reading that is not used: V(x) holds just the neighbours of x."""
    rows = candidates.most_frequent(TERMS_PER_KEYPHRASE * top)
    edges = phrase_graph(candidates, rows, WINDOW)
    graph = nx.empty_graph(len(rows))
    graph.add_edges_from(zip(edges.sources.tolist(), edges.targets.tolist(), strict=True))

    def closures(k: int) -> list[frozenset[int]]:
        spread = nx.empty_graph(len(graph), nx.DiGraph)
        spread.add_edges_from((x, y) for x in graph if graph.degree[x] > k for y in graph[x])
        return [frozenset({x, *nx.descendants(spread, x)}) for x in graph]

    highest = max((degree for _, degree in graph.degree), default=0)
    chosen = closures(stable_k([len(set(closures(k))) for k in range(highest + 1)]))
    sizes = [len(chosen[x]) + sum(len(closure) for closure in chosen if x in closure) for x in graph]
    return candidates.best(np.log2(1.5 + 1 / np.array(sizes)), top, rows)


def ranked_by_frequency(candidates: PhraseCandidates, top: int) -> Ranking:
    return candidates.best(candidates.tf, top)


def main(folder: str, split: str) -> None:
    labelled, pipeline = read_keyphrases(Path(folder), split), Pipeline(locate("en_core_web_sm"))
    documents = [
        PhraseCandidates(Document(None, words.text, pipeline, words), "tagme", grammar=TERMS)
        for words in pipeline.tag(record.text for record in labelled.records)
    ]
    for method in (pretopology, ranked_by_neighbours, ranked_by_frequency):
        found = ([each.phrases[row].text for row, _ in method(each, TOP)] for each in documents)
        f1 = mean(metrics["f1"] for metrics in map(score_phrases, found, labelled.gold))
        print(f"{method.__name__:20} F1@{TOP} {100 * f1:.1f}")
    printed = [[phrase] for phrase in TABLE_1.split("; ")]
    ours = [phrase.text for phrase in extract_keyphrases(FIGURE_2, "pretopology", top=len(printed))]
    shared = round(score_phrases(ours, printed)["recall"] * len(printed))
    print(f"Table 1: {shared} of {len(printed)} in {'; '.join(ours)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
