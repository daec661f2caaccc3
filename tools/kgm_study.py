"""Measure keyphrase graph matching: agreement with people, closeness to exhaustive search, and speed.

    python tools/kgm_study.py INDEX SET [--split NAME]

SET is a folder with `documents.jsonl` (`id`, `text`) and `pairs.tsv` (`a`, `b`, `score`).
Given a keyphrase set instead (`keyphrases` in each document, no pairs), it compares WikiRank's tf-idf cuts.
"""

import argparse
import sys
import time
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from kbengine.evaluation.keyphrases_task import score_phrases
from kbengine.evaluation.metrics import pearson
from kbengine.evaluation.sets import PAIRS, read_keyphrases, read_similarity
from kbengine.keyphrases.candidates import PhraseCandidates
from kbengine.keyphrases.wikirank import wikirank
from kbengine.options.similarity import EDGE_KINDS, GraphSettings
from kbengine.similarity import measure
from kbengine.similarity.kgm.background import Background
from kbengine.similarity.kgm.matching import match
from kbengine.similarity.kgm.measure import GraphMatching
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from plain_matching import both_forms, exhaustive, plain, random_case


def report_closeness(name, cases):
    forms = [both_forms(*case) for case in cases]
    found, best = np.array([(match(*fast).score, exhaustive(*slow)) for fast, slow in forms]).T
    shares = found[best > 0] / best[best > 0]
    print(
        f"{name}: {len(shares)} pairs, optimal in {np.mean(shares > 1 - 1e-9):.1%}, "
        f"mean {shares.mean():.2%} of the optimum, least {shares.min():.1%}"
    )


def report_speed(cases):
    forms = [both_forms(*case) for case in cases]
    start = time.process_time()
    for fast, _ in forms:
        match(*fast)
    middle = time.process_time()
    for _, slow in forms:
        plain(*slow)
    kernel, networkx = middle - start, time.process_time() - middle
    print(f"matching {len(forms)} pairs: {kernel:.3f} s, NetworkX {networkx:.2f} s, {networkx / kernel:.0f}x")


def first_six(nodes, *sides):
    return nodes[:6, :6], *([edge for edge in edges if max(edge.source, edge.target) < 6] for edges in sides)


def analyse(index, records):
    pipeline, texts = Pipeline(index.pipeline), (record.text for record in records)
    return [Document(index, words.text, pipeline, words) for words in pipeline.tag(texts)]


def study_cuts(index, labelled):
    documents = [PhraseCandidates(document, "tagme") for document in analyse(index, labelled.records)]
    print(f"F1@10 over {len(documents)} documents")
    for kept in (10, 12, 15, 20, 30, sys.maxsize):
        found = [[each.phrases[row].text for row, _ in wikirank(each, 10, kept)] for each in documents]
        scores = [score_phrases(*both)["f1"] for both in zip(found, labelled.gold, strict=True)]
        print(f"{100 * np.mean(scores):.1f}  {'all' if kept == sys.maxsize else kept} candidates kept")


def study_pairs(index, records, rated):
    documents, pairs = analyse(index, records), rated.pairs

    def report(name, settings):
        kgm = measure(index, "kgm", settings)
        scores = kgm.scores([kgm.prepare(document) for document in documents], pairs)
        print(f"{pearson(scores, rated.scores):.3f}  {name}", flush=True)

    paper = GraphSettings.paper()
    print(f"Pearson r over {len(pairs)} pairs")
    report("the default", GraphSettings())
    report("the default, no edges", GraphSettings(edges=()))
    print("With the paper's preset:")
    for linker in ("tagme", "le-tagme", "lookup"):
        report(linker, replace(paper, linker=linker))
    report("tagme, the set as background", replace(paper, background=Background.of(documents)))
    report("tagme, Wikipedia's PageRank", replace(paper, pagerank="wikipedia"))
    report("tagme, classes by whole words", replace(paper, class_match="words"))
    for count in range(len(EDGE_KINDS)):
        for kinds in combinations(EDGE_KINDS, count):
            report(f"tagme, edges: {' '.join(kinds) or 'none'}", replace(paper, edges=kinds))

    kgm = GraphMatching(index, paper)
    graphs = [kgm.prepare(document) for document in documents]
    cases = [
        (kgm.node_table([a], [b]), a.described.edges, b.described.edges)
        for a, b in ((graphs[first], graphs[second]) for first, second in pairs)
        if len(a) and len(b)
    ]
    random = np.random.default_rng(0)
    report_closeness("random graphs", [random_case(random) for _ in range(1000)])
    report_closeness("the set's graphs, cut to six nodes", [first_six(*case) for case in cases])
    report_speed(cases)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Index.open)
    parser.add_argument("set", type=Path)
    parser.add_argument("--split", help="as in `kbindex eval`")
    arguments = parser.parse_args()

    if (arguments.set / PAIRS).exists():
        study_pairs(arguments.index, *read_similarity(arguments.set, arguments.split))
    else:
        study_cuts(arguments.index, read_keyphrases(arguments.set, arguments.split))


if __name__ == "__main__":
    main()
