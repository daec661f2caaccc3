"""Score keyphrases by exact match of Porter stems, averaged over documents."""

import re
from collections.abc import Iterable, Sequence

import Stemmer

from ..corpus import Record
from ..corpus.workers import Task, analyse
from ..keyphrases.phrases import find_phrases
from ..text.document import Document
from ..text.pipeline import Pipeline
from .metrics import Metrics, precision_recall
from .sets import read_keyphrases
from .trials import Request, Run, Scorer, Trial, mean_of

CUTS = (10, 5, 15)

_WORD = re.compile(r"[^\W_]+")


def trial(request: Request) -> Trial:
    labelled, engine = read_keyphrases(request.folder, request.split), request.engine

    def scorer(rankings: Iterable[Sequence[str]]) -> Scorer:
        return mean_of([score_phrases(*both) for both in zip(rankings, labelled.gold, strict=True)])

    runs = []
    for method in request.methods:
        outcomes = engine.keyphrases_many(
            labelled.records,
            method=method,
            top=max(CUTS),
            linker=request.settings.linker,
            workers=request.workers,
        )
        runs.append(Run(method, scorer([each.text for each in found] for found in request.results(outcomes))))
    pipeline = Pipeline(engine.index.pipeline)
    plain = analyse(engine.index, pipeline, Task(_plain_rankings), labelled.records, request.workers)
    first, frequent = zip(*request.results(plain), strict=True)
    runs += [Run("first phrases", scorer(first), True), Run("most frequent phrases", scorer(frequent), True)]
    return Trial(labelled.split, labelled.subsets, list(map(len, labelled.gold)), runs)


def score_phrases(ranking: Sequence[str], gold: Sequence[Sequence[str]]) -> Metrics:
    """One document's metrics at each cut. Repeats are dropped, and a gold phrase is found at most once."""
    stemmer = Stemmer.Stemmer("porter")

    def stems(phrase: str) -> str:
        return " ".join(stemmer.stemWords(_WORD.findall(phrase.lower())))

    found = list(dict.fromkeys(filter(None, map(stems, ranking))))
    wanted = {frozenset(filter(None, map(stems, variants))) for variants in gold} - {frozenset()}
    metrics = {}
    for cut in CUTS:
        top = set(found[:cut])
        right = min(sum(bool(top & variants) for variants in wanted), len(top & set().union(*wanted)))
        at_cut = precision_recall(right, len(top), len(wanted))
        metrics |= {f"{name}@{cut}": at_cut[name] for name in ("f1", "precision", "recall")}
    return metrics


def _plain_rankings(document: Document, record: Record) -> tuple[list[str], list[str]]:
    """The candidate phrases by first occurrence, and by frequency."""
    phrases = find_phrases(document.words)
    frequent = sorted(phrases, key=lambda phrase: -len(phrase.offsets))
    return [each.text for each in phrases[: max(CUTS)]], [each.text for each in frequent[: max(CUTS)]]
