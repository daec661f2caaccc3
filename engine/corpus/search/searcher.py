"""Answer queries on a corpus."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

from kbindex.errors import DocumentError, QueryError
from kbindex.util.arrays import Array

from ...documents.records import Analysed, Failure, Identifier, Record
from ...documents.tasks import Task, analyse
from ...options.search import EVERYTHING, SearchOptions
from ...results.display import Hits
from ...results.search import Hit, Passage
from ...text.pipeline import Pipeline
from ..storage.entries import STEPS, Analysis, analysis_of
from .conditions import rows_meeting, rows_with_stems
from .filters import selection
from .listing import listed
from .paging import in_order
from .passages import HitText, Sought
from .phrases import QueryPhrase
from .ranking import Ranking
from .reasons import explain
from .syntax import ParsedQuery, parse
from .titles import title_of
from .views import CorpusView, Viewer

PASSAGE_SOURCES = 100  # the best documents, from which passages are taken when they are the hits
_TEXTS_AT_ONCE = 20
_ANALYSE = Task(analysis_of, needs_words=False, steps=STEPS)


class Searcher:
    """Each call sees the corpus as it is at that moment."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self.index = viewer, viewer.index

    def analyse(
        self, queries: Iterable[Record | Failure], workers: int | None = 1, scheduler: str | None = None
    ) -> Iterator[Analysed[Analysis] | Failure]:
        return analyse(self.index, Pipeline(self.index.pipeline), _ANALYSE, queries, workers, scheduler)

    def each(
        self,
        queries: Iterable[Record | Failure],
        options: SearchOptions,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Iterator[Analysed[Hits[Hit]] | Failure]:
        """No view is held between queries, so that a stream of them follows the corpus as it changes."""
        if options.only != EVERYTHING:
            with self._viewer.open() as view:
                selection(view, options.only)  # a wrong filter is an error even with no query
        yield from self._each(queries, options, workers, scheduler)

    def by_text(self, query: Record | Failure, options: SearchOptions) -> Hits[Hit]:
        (found,) = self._each([query], options, 1, None)
        if isinstance(found, Failure):
            raise DocumentError(f"the query: {found.error}")
        return found.result

    def _each(
        self,
        queries: Iterable[Record | Failure],
        options: SearchOptions,
        workers: int | None,
        scheduler: str | None,
    ) -> Iterator[Analysed[Hits[Hit]] | Failure]:
        waiting: deque[ParsedQuery] = deque()

        def to_rank(query: Record | Failure) -> Record | Failure:
            parsed = ParsedQuery("")
            if isinstance(query, Record):
                try:
                    parsed = _parsed(query.text, options)
                    query = replace(query, text=parsed.text)
                except QueryError as error:
                    query = Failure(query.id, str(error))
            waiting.append(parsed)
            return query

        for query in self.analyse(map(to_rank, queries), workers, scheduler):
            parsed = waiting.popleft()
            if isinstance(query, Failure):
                yield query
                continue
            with self._viewer.open() as view:
                hits = Search(view, options, query.result, parsed).hits()
            yield Analysed(query.id, hits, query.fields)

    def by_id(self, name: Identifier, options: SearchOptions) -> Hits[Hit]:
        with self._viewer.open() as view:
            return search_for(view, options, name=name).hits()

    def by_filter(self, options: SearchOptions) -> Hits[Hit]:
        with self._viewer.open() as view:
            return search_for(view, options).hits()


def search_for(
    view: CorpusView, options: SearchOptions, text: str | None = None, name: Identifier | None = None
) -> "Search":
    """One search: with the stored document `name`, or else with a text, or else with the filters alone."""
    if name is not None:
        if (row := view.snapshot.row_of(name)) is None:
            raise DocumentError(f"{name!r} is not in the corpus; `kbindex corpus show` lists the ids")
        return Search(view, options, view.snapshot.analysis(row), own_row=row)
    if text is None:
        return Search(view, options, None)
    parsed = _parsed(text, options)
    (query,) = _ANALYSE.run(Pipeline(view.index.pipeline), view.index, [Record(0, parsed.text)])
    if isinstance(query, Failure):
        raise DocumentError(f"the query: {query.error}")
    return Search(view, options, query.result, parsed)


def _parsed(text: str, options: SearchOptions) -> ParsedQuery:
    return ParsedQuery(text) if options.plain else parse(text)


class Search:
    """One query, or only a filter, against one view of a corpus."""

    def __init__(
        self,
        view: CorpusView,
        options: SearchOptions,
        query: Analysis | None,
        parsed: ParsedQuery | None = None,
        own_row: int = 0,
    ) -> None:
        if parsed and not parsed.text.strip() and (parsed.condition or options.only != EVERYTHING):
            query = None  # there is nothing to rank by
        self._view, self._options, self._query, self._own_row = view, options, query, own_row
        self._parsed = parsed = parsed or ParsedQuery("")
        self._chosen = chosen = selection(view, options.only)
        self._ranking, self.is_hit = None, chosen.allowed
        if query is not None:
            barred = rows_with_stems(view, parsed.excluded) if parsed.excluded else None
            self._ranking = Ranking(view.index, view.snapshot, view.inverted, query, barred)
        if condition := parsed.condition:  # kept, so that the next page reads no texts
            key = condition, options.only
            self.is_hit = view.kept("meeting", lambda: rows_meeting(view, condition, chosen.allowed), key)
        elif self._ranking:
            self.is_hit = self._ranking.hits & chosen.allowed

    def documents(self, count: int) -> list[tuple[int, float]]:
        """The rows and scores of the first hits."""
        if self._ranking is None:
            return listed(self._view, self._chosen, self.is_hit, count)
        exhaustive, own = self._options.exhaustive, self._own_row
        rows = np.flatnonzero(self.is_hit) if exhaustive else self._ranking.candidates(self.is_hit, count)
        if self.is_hit[own]:
            rows = np.append(own, rows[rows != own])
        return in_order(rows, self._ranking.scores(rows), count, own, exhaustive)

    def hits(self) -> Hits[Hit]:
        """The page that the options ask for."""
        skip, end = self._options.skip, self._options.skip + self._options.top
        if self._options.unit == "passage":
            found = [
                (sqrt(score * own), row, text, at)
                for row, score, text in self._with_texts(self.documents(PASSAGE_SOURCES))
                for at, own in text.matching_passages()
            ]
            found.sort(key=lambda each: -each[0])
            page = [self._hit(row, score, text, text.passage(at)) for score, row, text, at in found[skip:end]]
            return Hits(page, total=len(found))
        total = int(np.count_nonzero(self.is_hit))
        shown = self._with_texts(self.documents(end)[skip:] if skip < total else [])
        return Hits(
            [self._hit(row, score, text, text.best_passage()) for row, score, text in shown], total=total
        )

    def _with_texts(self, documents: list[tuple[int, float]]) -> Iterator[tuple[int, float, HitText]]:
        view, sought = self._view, self._sought()
        for start in range(0, len(documents), _TEXTS_AT_ONCE):
            some = documents[start : start + _TEXTS_AT_ONCE]
            texts = HitText.of_rows(view.index, view.snapshot, sought, [row for row, _ in some])
            yield from ((row, score, text) for (row, score), text in zip(some, texts, strict=True))

    def _hit(self, row: int, score: float, text: HitText, passage: Passage | None) -> Hit:
        view, record, explanation = self._view, text.record, None
        if self._options.explain and self._ranking:
            explanation = explain(view.index, view.snapshot, self._ranking, row, score)
        return Hit(record.id, score, explanation, passage, title_of(record), dict(record.fields))

    def _sought(self) -> Sought:
        index, chosen = self._view.index, self._chosen
        wanted = [QueryPhrase.of(index, wording.text, wording.quoted) for wording in self._parsed.wanted]
        phrases = [phrase for phrase in wanted if phrase.is_exact and phrase.is_telling]
        phrases += [QueryPhrase.of(index, name, quoted=True) for name in chosen.unknown]
        entities: list[Array] = [np.empty(0, np.int64), *chosen.named, *chosen.kinds]
        keys = self._ranking.words.keys if self._ranking else np.empty(0, np.uint64)
        if wanted:
            stems = (each for phrase in wanted if not phrase.is_exact for each in phrase.keys)
            keys = np.unique(np.concatenate([keys[:0], *stems]))
        if self._query:
            entities.append(self._query.search_fields.entities)
        return Sought(self._ranking, phrases, np.unique(np.concatenate(entities)), keys)
