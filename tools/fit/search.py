"""Score search's shipped settings, and their neighbours, on the data that they were chosen on.

    python tools/fit/search.py KB --inspec eval/keyphrases/inspec

Only Inspec's training split is read, and nothing is written. Figures are nDCG@10. A paper's `title`,
first four `keyphrases` or whole `abstract` should find the other papers that share two of its controlled
terms; a controlled `term` should find the papers that have it. Settings go by the mean of these four.
As a check, under `known` a title should find its own paper, which is stored without it.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from kbengine import Corpus, Record
from kbengine.corpus.search import ranking
from kbengine.corpus.search.inverted import InvertedIndex
from kbengine.corpus.storage.entries import Analysis, analysis_of
from kbengine.corpus.storage.snapshot import reading
from kbengine.evaluation.metrics import ranking_metrics
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.util.arrays import Array

NEIGHBOURS = {
    "FEEDBACK_DOCUMENTS": (5, 20),
    "FEEDBACK_WORDS": (25, 100),
    "SEEDS": (25, 100),
    "NEAREST": (3, 10),
    "SMOOTHING": (0.2, 1),
}
FACTORS = 0, 0.5, 2  # of each part's weight
SOURCES, KNOWN = 400, 300  # papers that queries are made from


@dataclass(frozen=True)
class JudgedQuery:
    analysis: Analysis
    relevant: Array  # a mask of the rows
    hidden: int  # the row of the paper that it was made from, or 0


QuerySet = tuple[Corpus, list[JudgedQuery]]
Ranked = tuple[JudgedQuery, Array, Array]  # its candidates, and the parts of their scores


def make_tasks(index: Index, papers: list[dict[str, Any]], scratch: Path) -> dict[str, QuerySet]:
    whole, untitled = Corpus(scratch / "whole", index), Corpus(scratch / "untitled", index)
    whole.add(Record(paper["id"], paper["text"]) for paper in papers)
    untitled.add(Record(paper["id"], paper["text"].partition("\n\n")[2]) for paper in papers)

    def query(text: str, relevant: Array, hidden: int = 0) -> JudgedQuery:
        analysis = analysis_of(Document(index, text, Pipeline(index.pipeline)), Record(0, text))
        return JudgedQuery(analysis, np.append(False, relevant), hidden)  # rows count from 1

    counts = Counter(term for paper in papers for term in set(paper["controlled"]))
    has = np.array([[term in paper["controlled"] for term in counts] for paper in papers])
    related = (has.astype(float) @ has.T >= 2) & ~np.eye(len(papers), dtype=bool)
    sources = np.flatnonzero(related.sum(axis=1) >= 2)[:SOURCES]
    texts = {
        "title": [paper["title"] for paper in papers],
        "keyphrases": [", ".join(forms[0] for forms in paper["keyphrases"][:4]) for paper in papers],
        "abstract": [paper["text"] for paper in papers],
    }
    tasks = {name: (whole, [query(texts[name][at], related[at], at + 1) for at in sources]) for name in texts}
    tasks["term"] = whole, [query(term, has[:, at]) for at, term in enumerate(counts) if counts[term] >= 4]
    own = np.eye(len(papers), dtype=bool)
    tasks["known"] = untitled, [query(title, own[at]) for at, title in enumerate(texts["title"][:KNOWN])]
    return tasks


def rank(corpus: Corpus, queries: list[JudgedQuery]) -> list[Ranked]:
    ranked = []
    with reading(corpus.folder) as snapshot:
        inverted = InvertedIndex(snapshot)
        live = inverted.live
        for query in queries:
            inverted.live = live & (np.arange(len(live)) != query.hidden)  # so it gives no feedback either
            found = ranking.Ranking(corpus.index, snapshot, inverted, query.analysis)
            rows = found.candidates(inverted.live, 10)
            ranked.append((query, rows, found.parts(rows)))
    return ranked


def ndcg(query: JudgedQuery, rows: Array, scores: Array) -> float:
    everything = np.full(len(query.relevant), -1.0)
    everything[rows] = scores
    return ranking_metrics(query.relevant[np.argsort(-everything, kind="stable")])["ndcg@10"]


def report(name: str, results: list[list[Ranked]], part: int = 0, factor: float = 1) -> None:
    factors = np.where(np.arange(len(ranking.PARTS)) == part, factor, 1)
    means = [np.mean([ndcg(query, rows, parts @ factors) for query, rows, parts in task]) for task in results]
    print(f"{name:24}", *(f"{mean:10.3f}" for mean in means), f"{np.mean(means[:4]):10.4f}", flush=True)


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--inspec", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    with (arguments.inspec / "documents.jsonl").open(encoding="utf-8") as lines:
        papers = [paper for paper in map(json.loads, lines) if paper["split"] == "train"]
    tasks = make_tasks(Index.open(arguments.index), papers, scratch)

    print(" " * 24, *(f"{name:>10}" for name in (*tasks, "mean of 4")))
    shipped = [rank(*task) for task in tasks.values()]
    report("shipped", shipped)
    for part, name in enumerate(ranking.PARTS[: ranking.IDENTICAL]):
        for factor in FACTORS:  # on the candidates of the shipped weights
            report(f"{name} times {factor}", shipped, part, factor)
    for setting, values in NEIGHBOURS.items():
        for value in values:
            with patch.object(ranking, setting, value):
                report(f"{setting} {value}", [rank(*task) for task in tasks.values()])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
