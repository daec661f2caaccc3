"""Answer queries on a corpus, keeping its inverted index open for as long as the corpus stays the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbindex import Index
from kbindex.arrays import Array
from kbindex.errors import DocumentError, QueryError

from ...documents.records import Analysed, Failure, Identifier, Record
from ...results.search import Hit
from ...similarity.profile import Profile, profile_of
from ...text.document import Document
from ..storage.extras import Extras, extras_of
from ..storage.snapshot import Snapshot, reading
from .filters import SearchFilter, allowed_rows
from .inverted import InvertedIndex
from .ranking import Ranking, best
from .reasons import explain

Query = tuple[Profile, Extras]


def query_of(document: Document, record: Record) -> Query:
    return profile_of(document), extras_of(document)


@dataclass(frozen=True, slots=True)
class Wanted:
    top: int
    only: SearchFilter
    explain: bool
    exhaustive: bool

    def __post_init__(self) -> None:
        if self.top < 1:
            raise QueryError(f"cannot give the best {self.top}; ask for 1 or more")


@dataclass(frozen=True, slots=True)
class _View:
    state: tuple[object, ...]
    inverted: InvertedIndex
    only: SearchFilter
    allowed: Array


class Searcher:
    def __init__(self, folder: Path, index: Index) -> None:
        self._folder, self._index = folder, index
        self._view: _View | None = None

    def each(
        self, queries: Iterable[Analysed[Query] | Failure], wanted: Wanted
    ) -> Iterator[Analysed[tuple[Hit, ...]] | Failure]:
        with reading(self._folder, self._index) as store:
            view = self._view_of(store, wanted.only)
            for query in queries:
                if isinstance(query, Failure):
                    yield query
                else:
                    yield Analysed(query.id, self._hits(store, view, query.result, wanted))

    def by_id(self, name: Identifier, wanted: Wanted) -> tuple[Hit, ...]:
        with reading(self._folder, self._index) as store:
            if (row := store.row_of(name)) is None:
                raise DocumentError(f"{name!r} is not in {self._folder}; `kbindex corpus show` lists the ids")
            query = store.profiles([row])[0], store.extras([row])[0]
            return self._hits(store, self._view_of(store, wanted.only), query, wanted, row)

    def _hits(
        self, store: Snapshot, view: _View, query: Query, wanted: Wanted, own_row: int = 0
    ) -> tuple[Hit, ...]:
        """Of equal scores, the query's own row comes first, and then the earliest."""
        ranking = Ranking(store, view.inverted, *query)
        if wanted.exhaustive:
            rows = np.flatnonzero(view.allowed)
        else:
            rows = np.sort(ranking.candidates(view.allowed, wanted.top))
        if view.allowed[own_row]:
            rows = np.append(own_row, rows[rows != own_row])
        scores = ranking.scores(rows)
        kept = best(scores, scores > 0, wanted.top)
        return tuple(
            Hit(name, score, explain(self._index, store, ranking, row) if wanted.explain else None)
            for name, score, row in zip(store.ids(rows[kept]), scores[kept].tolist(), rows[kept], strict=True)
        )

    def _view_of(self, store: Snapshot, only: SearchFilter) -> _View:
        """Open the inverted index and apply a filter, unless the last query has done so."""
        # The time tells a corpus from another of its size that was made in its place.
        state = store.folder, store.folder.stat().st_mtime_ns, store.last_row, len(store)
        view = self._view
        if view is None or (view.state, view.only) != (state, only):
            inverted = view.inverted if view and view.state == state else InvertedIndex(store)
            view = self._view = _View(state, inverted, only, allowed_rows(self._index, inverted, only))
        return view
