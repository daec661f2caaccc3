"""Search a corpus."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...documents.records import Analysed, Failure, Identifier
from ...documents.texts import Texts, as_records
from ...options.base import DEFAULT_TOP
from ...options.search import EVERYTHING, UNITS, SearchFilter, SearchOptions
from ...results.display import Hits
from ...results.search import Hit
from .base import CorpusFolder

if TYPE_CHECKING:
    from ..search.searcher import Searcher


class Searching(CorpusFolder):
    def search(
        self,
        text: str | None = None,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        unit: str = UNITS[0],
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
        plain: bool = False,
    ) -> Hits[Hit]:
        """Find the stored documents that are nearest to a text.

        Args:
            text: Any text. A short one may have "phrases", +required and -excluded words, AND, OR and
                NOT. Without one, the hits are all that pass `only`.
            top: The most hits to give.
            skip: How many of the best hits to pass over.
            unit: "document", or "passage" to get the best passages, several from a document if need be.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.
            plain: Whether to read no syntax in the text.

        Returns:
            A page of hits, the best first, each with a score from 0 to 1, its title, its fields and its
            best passage. Its `total` counts the hits on all pages.

        Example:
            >>> corpus.search("The Hubble Telescope", top=1)[0].id
            'hubble'
            >>> [hit.id for hit in corpus.search("flood NOT Elbe")]
            ['yangtze-flood']
        """
        options = SearchOptions.of(locals())
        if text is None:
            return self._searcher().by_filter(options)
        (query,) = as_records([text])
        return self._searcher().by_text(query, options)

    def search_by_id(
        self,
        id: Identifier,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        unit: str = UNITS[0],
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
    ) -> Hits[Hit]:
        """Search with a stored document, in which no syntax is read.

        Args:
            id: The id of a stored document.
            top: The most hits to give.
            skip: How many of the best hits to pass over.
            unit: "document", or "passage" to get the best passages, several from a document if need be.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.

        Returns:
            The hits, the best first. The document itself is the first if it passes `only`.

        Example:
            >>> [hit.id for hit in corpus.search_by_id("elbe-flood", top=2)]
            ['elbe-flood', 'yangtze-flood']
        """
        return self._searcher().by_id(id, SearchOptions.of(locals()))

    def search_many(
        self,
        documents: Texts,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        unit: str = UNITS[0],
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
        plain: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Iterator[Analysed[Hits[Hit]] | Failure]:
        """Search with many texts. Workers analyse them, and this process ranks.

        Args:
            documents: Texts, records, or the result of `read_documents`.
            top: The most hits to give.
            skip: How many of the best hits to pass over.
            unit: "document", or "passage" to get the best passages, several from a document if need be.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.
            plain: Whether to read no syntax in short texts.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.

        Returns:
            Each query's id and hits, or a `Failure`, in the order of the queries.

        Example:
            >>> [found.result[0].id for found in corpus.search_many(["Hubble", "The Elbe"])]
            ['hubble', 'elbe-flood']
        """
        return self._searcher().each(as_records(documents), SearchOptions.of(locals()), workers, scheduler)

    def _searcher(self) -> "Searcher":
        from ..search.searcher import Searcher

        return Searcher(self._viewer())
