"""What the tasks share: a trial of some methods on a set's items, and its summary with intervals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.util.arrays import Array

from ..documents.analyser import Analyser
from ..documents.records import Analysed, Failure, Record, Result
from ..options.similarity import GraphSettings, SimilarityOptions
from ..queries import DocumentQuery
from ..results import Evaluation
from ..similarity.pairs import compare_documents
from .metrics import Metrics

RESAMPLES = 1000

Scorer = Callable[[Array], Metrics]  # the metrics of the items at some positions, which may repeat
Resampler = Callable[[Array], Iterator[Array]]


@dataclass(frozen=True, slots=True)
class Request:
    """Which methods to score, on which set."""

    engine: Analyser
    folder: Path
    methods: tuple[str, ...]
    split: str | None
    settings: GraphSettings
    workers: int | None
    scheduler: str | None

    @property
    def where(self) -> dict[str, Any]:
        """Where to work, as the keywords of `Engine`."""
        return {"workers": self.workers, "scheduler": self.scheduler}

    def _succeeded(self, outcomes: Iterable[Result | Failure]) -> Iterator[Result]:
        """A failed document stops the run, since leaving it out would change the set."""
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                raise DocumentError(f"{self.folder}, document {outcome.id}: {outcome.error}")
            yield outcome

    def run(
        self, query: DocumentQuery[Any, Result], records: Iterable[Record], **options: Any
    ) -> Iterator[Result]:
        """A query's result for each record."""
        task = query.task(self.engine.index, query.options(**options))
        return self.results(self.engine.run_many(task, records, **self.where))

    def similarities(self, method: str, records: Iterable[Record], **pairing: Any) -> Array:
        """A method's score for each pair that `against` or `pairs` asks for."""
        options = SimilarityOptions(method, settings=self.settings)
        compared = compare_documents(self.engine, records, options, **pairing, **self.where)
        return np.array([pair.result.score for pair in self._succeeded(compared)])

    def results(self, outcomes: Iterable[Analysed[Result] | Failure]) -> Iterator[Result]:
        return (document.result for document in self._succeeded(outcomes))


@dataclass(frozen=True, slots=True)
class Run:
    """One method's answers, as the scores that they earn on any choice of items."""

    method: str
    score: Scorer
    baseline: bool = False
    missing: Sequence[int] | None = None  # for each item, its gold answers that the index lacks


def draws(count: int) -> Iterator[Array]:
    """How often each of some units is drawn, in each resample. Seeded, so all methods meet the same."""
    random = np.random.default_rng(0)
    return (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))


def resample_items(items: Array) -> Iterator[Array]:
    return (items.repeat(times) for times in draws(len(items)))


@dataclass(frozen=True, slots=True)
class Trial:
    """An item is a pair, a document, a query or a seed entity."""

    split: str | None
    subsets: Sequence[str | None]  # of each item
    counts: Sequence[int]  # each item's gold answers
    runs: Sequence[Run]
    resample: Resampler = resample_items


def mean_of(items: Sequence[Metrics]) -> Scorer:
    names = list(items[0])
    table = np.array([[item[name] for name in names] for item in items])
    return lambda rows: dict(zip(names, table[rows].mean(axis=0).tolist(), strict=True))


def gold_uris(index: Index, titles: Iterable[str]) -> dict[str, str]:
    """The entity of each title that the index has, after redirects."""
    entities = {title: index.identify(title) for title in dict.fromkeys(titles)}
    return {title: index.uri(entity) for title, entity in entities.items() if entity is not None}


def summarise(task: str, request: Request, trial: Trial) -> Iterator[Evaluation]:
    for subset in (None, *dict.fromkeys(filter(None, trial.subsets))):
        items = np.flatnonzero([subset in (None, name) for name in trial.subsets])
        samples = [[run.score(sample) for run in trial.runs] for sample in trial.resample(items)]
        for run, resampled in zip(trial.runs, zip(*samples, strict=True), strict=True):
            metrics = run.score(items)
            yield Evaluation(
                task=task,
                dataset=request.folder.resolve().name,
                split=trial.split,
                subset=subset,
                method=run.method,
                baseline=run.baseline,
                count=int(np.take(trial.counts, items).sum()),
                missing=None if run.missing is None else int(np.take(run.missing, items).sum()),
                metrics=metrics,
                intervals={name: _interval([sample[name] for sample in resampled]) for name in metrics},
                index=request.engine.index.fingerprint,
            )


def _interval(values: Sequence[float]) -> tuple[float, float]:
    low, high = np.percentile(values, (2.5, 97.5)).tolist()
    return low, high
