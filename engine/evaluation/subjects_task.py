"""Score a document's five best subjects against those that its indexers assigned."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kbindex.errors import DocumentError

from ..documents import Record
from ..queries import SUBJECTS
from ..subjects.training import train
from .metrics import Metrics, precision_recall, ratio
from .sets import read_subjects
from .topics_task import most_mentioned
from .trials import Request, Run, Trial, gold_uris, mean_of

TOP = 5
TRAIN = "train"


def trial(request: Request) -> Trial:
    """`trained` learns from the set's train split."""
    labelled = read_subjects(request.folder, request.split)
    uris = gold_uris(request.engine.index, (uri for subjects in labelled.gold for uri in subjects))
    gold = [{uris.get(uri, uri) for uri in subjects} for subjects in labelled.gold]
    missing = [sum(uri not in uris for uri in subjects) for subjects in labelled.gold]

    def run(name: str, found: Sequence[Sequence[str]], baseline: bool = False) -> Run:
        scores = [score_subjects(*pair) for pair in zip(found, gold, strict=True)]
        return Run(name, mean_of(scores), baseline, missing)

    runs = []
    baselines = [run("most mentioned", list(most_mentioned(request, "context", labelled.records)), True)]
    for method in request.methods:
        if method == "untrained":
            runs.append(run(method, list(_suggested(request, labelled.records, None))))
            continue
        if {TRAIN, "all", ""} & set((labelled.split or "").split(",")):
            raise DocumentError(
                f"{request.folder}: `trained` learns from the split {TRAIN!r}; score another, with `split=`"
            )
        known = read_subjects(request.folder, TRAIN)
        records = [replace(r, subjects=tuple(s)) for r, s in zip(known.records, known.gold, strict=True)]
        with TemporaryDirectory(prefix="kbindex-") as folder:
            train(request.engine, records, Path(folder), **request.where)
            runs.append(run(method, list(_suggested(request, labelled.records, folder))))
        commonest = Counter(uri for subjects in known.gold for uri in subjects).most_common(TOP)
        baselines.append(run("commonest", [[uris.get(uri, uri) for uri, _ in commonest]] * len(gold), True))
    return Trial(labelled.split, labelled.subsets, list(map(len, gold)), runs + baselines)


def score_subjects(found: Sequence[str], gold: set[str]) -> Metrics:
    """One document's metrics, from its best subjects in order."""
    right = np.array([uri in gold for uri in found[:TOP]], np.bool_)
    gains = 1 / np.log2(np.arange(2, TOP + 2))
    scores = precision_recall(int(right.sum()), len(right), len(gold))
    return {
        f"f1@{TOP}": scores["f1"],
        f"ndcg@{TOP}": ratio(gains[: len(right)][right].sum(), gains[: len(gold)].sum()),
        f"precision@{TOP}": scores["precision"],
        f"recall@{TOP}": scores["recall"],
    }


def _suggested(request: Request, records: Sequence[Record], model: str | None) -> Iterator[list[str]]:
    for subjects in request.run(SUBJECTS, records, top=TOP, model=model):
        yield [subject.uri for subject in subjects]
