"""Answer queries on a corpus."""

from collections.abc import Iterable, Iterator

import numpy as np

from kbindex.errors import DocumentError

from ...documents.records import Analysed, Failure, Identifier, Record
from ...documents.tasks import Task, analyse
from ...options.search import SearchOptions
from ...results.search import Hit
from ...text.pipeline import Pipeline
from ..storage.entries import STEPS, Analysis, analysis_of
from .bags import best
from .filters import allowed_rows
from .passages import best_passage
from .ranking import Ranking
from .reasons import explain
from .views import CorpusView, Viewer


class Searcher:
    """Each call sees the corpus as it is at that moment."""

    def __init__(self, viewer: Viewer, *, passages: bool = True) -> None:
        self._viewer, self.index, self._passages = viewer, viewer.index, passages

    def analyse(
        self, queries: Iterable[Record | Failure], workers: int | None = 1, scheduler: str | None = None
    ) -> Iterator[Analysed[Analysis] | Failure]:
        task, pipeline = Task(analysis_of, needs_words=False, steps=STEPS), Pipeline(self.index.pipeline)
        return analyse(self.index, pipeline, task, queries, workers, scheduler)

    def each(
        self, queries: Iterable[Analysed[Analysis] | Failure], options: SearchOptions
    ) -> Iterator[Analysed[tuple[Hit, ...]] | Failure]:
        """No view is held between queries, so that a stream of them follows the corpus as it changes."""
        with self._viewer.open() as view:
            allowed_rows(view, options.only)  # a wrong filter is an error even with no query
        for query in queries:
            if isinstance(query, Failure):
                yield query
                continue
            with self._viewer.open() as view:
                hits = self._hits(view, query.result, options)
            yield Analysed(query.id, hits)

    def by_id(self, name: Identifier, options: SearchOptions) -> tuple[Hit, ...]:
        with self._viewer.open() as view:
            if (row := view.snapshot.row_of(name)) is None:
                raise DocumentError(
                    f"{name!r} is not in {view.snapshot.root}; `kbindex corpus show` lists the ids"
                )
            query = view.snapshot.analysis(row)
            return self._hits(view, query, options, row)

    def _hits(
        self, view: CorpusView, query: Analysis, options: SearchOptions, own_row: int = 0
    ) -> tuple[Hit, ...]:
        """Of equal scores, the query's own row comes first, and then the earliest."""
        snapshot, allowed = view.snapshot, allowed_rows(view, options.only)
        ranking = Ranking(self.index, snapshot, view.inverted, query)
        if options.exhaustive:
            rows = np.flatnonzero(allowed)
        else:
            rows = np.sort(ranking.candidates(allowed, options.top))
        if allowed[own_row]:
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
