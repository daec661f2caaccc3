"""Score search's shipped settings, and their neighbours, on the data that they were chosen on.

    python tools/fit/search.py KB --eval EVAL

Only training splits are read, and nothing is written. Figures are nDCG@10. Run it with an index that has an
encoder and with one that has none, as each has its own weights.

Four tasks have many answers. An Inspec paper's `title`, first four `keyphrases` or whole `abstract` should
find the other papers that share two of its controlled terms, and a controlled `term` the papers that have it.
Three have one answer. Under `known` a title should find its own abstract, a SemEval-2014 `sentence` the
paragraph that it is rated like, and the `headline` of a SemEval-2022 story another story on the same event.
Settings go by the mean of the two kinds.
"""

import argparse
import csv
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
    "FEEDBACK_POWER": (2, 8),
    "SEEDS": (25, 100),
    "NEAREST": (3, 10),
    "SMOOTHING": (0.2, 1),
}
FACTORS = 0, 0.5, 2  # of each part's weight
SOURCES = 300  # the most queries of a task
HEADLINE_WORDS = 12
ALIKE = 3  # the least rating, of 4, that makes an answer


@dataclass(frozen=True)
class JudgedQuery:
    analysis: Analysis
    relevant: Array  # a mask of the rows
    hidden: int  # the row of the paper that it was made from, or 0


QuerySet = tuple[Corpus, list[JudgedQuery]]
Ranked = tuple[JudgedQuery, Array, Array]  # its candidates, and the parts of their scores


def training_texts(folder: Path) -> list[dict[str, Any]]:
    with (folder / "documents.jsonl").open(encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if row["split"] == "train"]


def judged(index: Index, text: str, relevant: Array, hidden: int = 0) -> JudgedQuery:
    analysis = analysis_of(Document(index, text, Pipeline(index.pipeline)), Record(0, text))
    return JudgedQuery(analysis, np.append(False, relevant), hidden)  # rows count from 1


def inspec_tasks(index: Index, folder: Path, scratch: Path) -> dict[str, QuerySet]:
    papers, corpus = training_texts(folder), Corpus(scratch, index)
    abstracts = [paper["text"].partition("\n\n")[2] for paper in papers]
    corpus.add(Record(at, text) for at, text in enumerate(abstracts))
    counts = Counter(term for paper in papers for term in dict.fromkeys(paper["controlled"]))
    has = np.array([[term in paper["controlled"] for term in counts] for paper in papers])
    own = np.eye(len(papers), dtype=bool)
    related = (has.astype(float) @ has.T >= 2) & ~own
    sources = np.flatnonzero(related.sum(axis=1) >= 2)[:SOURCES]
    texts = {
        "title": [paper["title"] for paper in papers],
        "keyphrases": [", ".join(forms[0] for forms in paper["keyphrases"][:4]) for paper in papers],
        "abstract": abstracts,
    }
    tasks = {name: [judged(index, texts[name][at], related[at], at + 1) for at in sources] for name in texts}
    tasks["term"] = [judged(index, term, has[:, at]) for at, term in enumerate(counts) if counts[term] >= 4]
    tasks["known"] = [judged(index, title, own[at]) for at, title in enumerate(texts["title"][:SOURCES])]
    return {name: (corpus, queries) for name, queries in tasks.items()}


def paired_task(index: Index, folder: Path, scratch: Path, words: int | None = None) -> QuerySet:
    """The second text of a pair, or its first `words`, should find the first text."""
    texts = {row["id"]: row["text"] for row in training_texts(folder)}
    with (folder / "pairs.tsv").open(encoding="utf-8") as lines:
        pairs = [pair for pair in csv.DictReader(lines, delimiter="\t") if pair["split"] == "train"]
    stored, corpus = np.array(list(dict.fromkeys(pair["a"] for pair in pairs))), Corpus(scratch, index)
    corpus.add(Record(name, texts[name]) for name in stored.tolist())
    alike = [pair for pair in pairs if float(pair["score"]) >= ALIKE][:SOURCES]
    return corpus, [
        judged(index, " ".join(texts[pair["b"]].split()[:words]), stored == pair["a"]) for pair in alike
    ]


def make_tasks(index: Index, sets: Path, scratch: Path) -> dict[str, QuerySet]:
    return {
        **inspec_tasks(index, sets / "keyphrases/inspec", scratch / "papers"),
        "sentence": paired_task(index, sets / "similarity/semeval2014-p2s", scratch / "paragraphs"),
        "headline": paired_task(
            index, sets / "similarity/semeval2022-news", scratch / "news", HEADLINE_WORDS
        ),
    }


def rank(corpus: Corpus, queries: list[JudgedQuery]) -> list[Ranked]:
    ranked = []
    with reading(corpus.folder) as snapshot:
        inverted = InvertedIndex(snapshot)
        live = inverted.live
        for query in queries:
            inverted.live = live & (np.arange(len(live)) != query.hidden)  # so it gives no feedback either
            found = ranking.Ranking(corpus.index, snapshot, inverted, query.analysis)
            rows = found.candidates(found.hits, 10)
            ranked.append((query, rows, found.parts(rows)))
    return ranked


def ndcg(query: JudgedQuery, rows: Array, scores: Array) -> float:
    everything = np.full(len(query.relevant), -1.0)
    everything[rows] = np.where(scores > 0, scores, -1)
    return ranking_metrics(query.relevant[np.argsort(-everything, kind="stable")])["ndcg@10"]


def report(name: str, results: list[list[Ranked]], part: int = 0, factor: float = 1) -> None:
    factors = np.where(np.arange(len(ranking.PARTS)) == part, factor, 1)
    means = [np.mean([ndcg(query, rows, parts @ factors) for query, rows, parts in task]) for task in results]
    both = (np.mean(means[:4]) + np.mean(means[4:])) / 2
    print(f"{name:24}", *(f"{mean:10.3f}" for mean in means), f"{both:10.4f}", flush=True)


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--eval", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    tasks = make_tasks(Index.open(arguments.index), arguments.eval, scratch)

    print(" " * 24, *(f"{name:>10}" for name in (*tasks, "mean")))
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
