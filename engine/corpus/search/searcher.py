"""Answer queries on a corpus, keeping its inverted index open for as long as the corpus stays the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.util.arrays import Array

from ...documents.records import Analysed, Failure, Identifier, Record
from ...documents.tasks import Task, analyse
from ...options.search import SearchFilter, SearchOptions
from ...results.search import Hit
from ...text.pipeline import Pipeline
from ..storage.entries import STEPS, Analysis, analysis_of
from ..storage.snapshot import Snapshot, reading
from .bags import best
from .filters import allowed_rows
from .inverted import InvertedIndex
from .passages import best_passage
from .ranking import Ranking
from .reasons import explain


@dataclass(frozen=True, slots=True)
class _View:
    """The open inverted index and the last filter's rows, which the next query can use again."""

    state: tuple[object, ...]
    inverted: InvertedIndex
    only: SearchFilter
    allowed: Array


class Searcher:
    """Each call sees the corpus as it is at that moment."""

    def __init__(self, folder: Path, index: Index, *, passages: bool = True) -> None:
        self._folder, self.index, self._passages = folder, index, passages
        self._view: _View | None = None

    def analyse(
        self, queries: Iterable[Record | Failure], workers: int | None = 1, scheduler: str | None = None
    ) -> Iterator[Analysed[Analysis] | Failure]:
        task, pipeline = Task(analysis_of, needs_words=False, steps=STEPS), Pipeline(self.index.pipeline)
        return analyse(self.index, pipeline, task, queries, workers, scheduler)

    def each(
        self, queries: Iterable[Analysed[Analysis] | Failure], options: SearchOptions
    ) -> Iterator[Analysed[tuple[Hit, ...]] | Failure]:
        """No view is held between queries, so that a stream of them follows the corpus as it changes."""
        with reading(self._folder, self.index) as snapshot:
            self._view_of(snapshot, options.only)  # a wrong filter is an error even with no query
        for query in queries:
            if isinstance(query, Failure):
                yield query
                continue
            with reading(self._folder, self.index) as snapshot:
                hits = self._hits(snapshot, self._view_of(snapshot, options.only), query.result, options)
            yield Analysed(query.id, hits)

    def by_id(self, name: Identifier, options: SearchOptions) -> tuple[Hit, ...]:
        with reading(self._folder, self.index) as snapshot:
            if (row := snapshot.row_of(name)) is None:
                raise DocumentError(f"{name!r} is not in {self._folder}; `kbindex corpus show` lists the ids")
            query = snapshot.analysis(row)
            return self._hits(snapshot, self._view_of(snapshot, options.only), query, options, row)

    def _hits(
        self, snapshot: Snapshot, view: _View, query: Analysis, options: SearchOptions, own_row: int = 0
    ) -> tuple[Hit, ...]:
        """Of equal scores, the query's own row comes first, and then the earliest."""
        ranking = Ranking(self.index, snapshot, view.inverted, query)
        if options.exhaustive:
            rows = np.flatnonzero(view.allowed)
        else:
            rows = np.sort(ranking.candidates(view.allowed, options.top))
        if view.allowed[own_row]:
            rows = np.append(own_row, rows[rows != own_row])
        scores = ranking.scores(rows)
        kept = best(scores, scores > 0, options.top)
        return tuple(
            Hit(
                name,
                score,
                explain(self.index, snapshot, ranking, row) if options.explain else None,
                best_passage(self.index, snapshot, ranking, row) if self._passages else None,
            )
            for name, score, row in zip(
                snapshot.ids(rows[kept]), scores[kept].tolist(), rows[kept].tolist(), strict=True
            )
        )

    def _view_of(self, snapshot: Snapshot, only: SearchFilter) -> _View:
        """Open the inverted index and apply a filter, unless the last query has done so."""
        # The time tells a corpus from another of its size that was made in its place.
        state = snapshot.folder, snapshot.folder.stat().st_mtime_ns, snapshot.last_row, len(snapshot)
        view = self._view
        if view is None or (view.state, view.only) != (state, only):
            inverted = view.inverted if view and view.state == state else InvertedIndex(snapshot)
            view = self._view = _View(state, inverted, only, allowed_rows(self.index, inverted, only))
        return view
