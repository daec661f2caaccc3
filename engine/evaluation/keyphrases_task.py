"""Score keyphrases by exact match of Porter stems, averaged over documents."""

import re
from collections.abc import Sequence
from functools import partial

import Stemmer

from ..documents import Record
from ..documents.tasks import Task
from ..keyphrases import keyphrases
from ..keyphrases.phrases import find_phrases
from ..text.document import Document
from .metrics import Metrics, precision_recall
from .sets import read_keyphrases
from .trials import Request, Run, Trial, mean_of

CUTS = (10, 5, 15)
BASELINES = ("first phrases", "most frequent phrases")

_WORD = re.compile(r"[^\W_]+")

Tops = dict[int, list[str]]  # the phrases for each cut


def trial(request: Request) -> Trial:
    labelled = read_keyphrases(request.folder, request.split)
    task = Task(partial(_extract, request.methods, request.settings.linker))
    outcomes = request.engine.run_many(task, labelled.records, **request.where)
    scores = [
        [_at_each_cut(tops, gold) for tops in found]
        for found, gold in zip(request.results(outcomes), labelled.gold, strict=True)
    ]
    runs = [
        Run(method, mean_of(documents), method in BASELINES)
        for method, documents in zip((*request.methods, *BASELINES), zip(*scores, strict=True), strict=True)
    ]
    return Trial(labelled.split, labelled.subsets, list(map(len, labelled.gold)), runs)


def score_phrases(phrases: Sequence[str], gold: Sequence[Sequence[str]]) -> Metrics:
    """One document's metrics. Repeats are dropped, and a gold phrase is found at most once."""
    stemmer = Stemmer.Stemmer("porter")

    def stemmed(texts: Sequence[str]) -> frozenset[str]:
        return frozenset(" ".join(stemmer.stemWords(_WORD.findall(text.lower()))) for text in texts) - {""}

    found, wanted = stemmed(phrases), set(filter(None, map(stemmed, gold)))
    matched = [found & variants for variants in wanted if found & variants]
    return precision_recall(min(len(matched), len(set().union(*matched))), len(found), len(wanted))


def _at_each_cut(tops: Tops, gold: Sequence[Sequence[str]]) -> Metrics:
    scores = {cut: score_phrases(phrases, gold) for cut, phrases in tops.items()}
    return {f"{name}@{cut}": scores[cut][name] for cut in CUTS for name in ("f1", "precision", "recall")}


def _extract(methods: Sequence[str], linker: str | None, document: Document, record: Record) -> list[Tops]:
    """Each method's phrases, then each baseline's. A method's top 5 need not begin its top 10."""
    found = [
        {cut: [phrase.text for phrase in keyphrases(document, method, cut, linker)] for cut in CUTS}
        for method in methods
    ]
    first = find_phrases(document.words)
    for ranking in (first, sorted(first, key=lambda phrase: -len(phrase.offsets))):
        found.append({cut: [phrase.text for phrase in ranking[:cut]] for cut in CUTS})
    return found
