"""Search a corpus."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kbindex.errors import DocumentError

from ...documents.records import Analysed, Failure, Identifier
from ...documents.texts import Texts, as_records
from ...options.base import DEFAULT_TOP
from ...options.search import EVERYTHING, SearchFilter, SearchOptions
from ...results.display import Hits
from ...results.search import Hit
from .base import CorpusFolder

if TYPE_CHECKING:
    from ..search.searcher import Searcher


class Searching(CorpusFolder):
    def search(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
    ) -> tuple[Hit, ...]:
        """Find the stored documents that are nearest to a text.

        Args:
            text: Any text.
            top: The most hits to give.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.

        Returns:
            The hits, the best first, each with a score from 0 to 1 and its best passage.

        Example:
            >>> corpus.search("The Hubble Telescope", top=1)[0].id
            'hubble'
        """
        (found,) = self.search_many([text], top=top, only=only, explain=explain, exhaustive=exhaustive)
        if isinstance(found, Failure):
            raise DocumentError(f"the query: {found.error}")
        return Hits(found.result)

    def search_by_id(
        self,
        id: Identifier,
        *,
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
    ) -> tuple[Hit, ...]:
        """Search with a stored document.

        Args:
            id: The id of a stored document.
            top: The most hits to give.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.

        Returns:
            The hits, the best first. The document itself is the first if it passes `only`.

        Example:
            >>> [hit.id for hit in corpus.search_by_id("elbe-flood", top=2)]
            ['elbe-flood', 'yangtze-flood']
        """
        return Hits(self._searcher().by_id(id, SearchOptions.of(locals())))

    def search_many(
        self,
        documents: Texts,
        *,
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Iterator[Analysed[tuple[Hit, ...]] | Failure]:
        """Search with many texts. Workers analyse them, and this process ranks.

        Args:
            documents: Texts, records, or the result of `read_documents`.
            top: The most hits to give.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.

        Returns:
            Each query's id and hits, or a `Failure`, in the order of the queries.

        Example:
            >>> [found.result[0].id for found in corpus.search_many(["Hubble", "The Elbe"])]
            ['hubble', 'elbe-flood']
        """
        searcher = self._searcher()
        queries = searcher.analyse(as_records(documents), workers, scheduler)
        return searcher.each(queries, SearchOptions.of(locals()))

    def _searcher(self) -> "Searcher":
        from ..search.searcher import Searcher

        return Searcher(self._viewer())
