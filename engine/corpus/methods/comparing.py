"""Compare the documents of a corpus with each other."""

from pathlib import Path
from typing import overload

from ...results.arrays import DocumentArray
from ...results.corpus import DuplicateGroup, Matrix
from ...results.display import Rows
from .base import CorpusFolder, File, Progress, quiet, refuse_sources

DUPLICATE_THRESHOLD = 0.9


class Comparing(CorpusFolder):
    def duplicates(
        self,
        *,
        threshold: float = DUPLICATE_THRESHOLD,
        exact: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Rows[DuplicateGroup]:
        """Find documents that are nearly the same.

        Args:
            threshold: The least similarity that joins two documents.
            exact: Whether to score all pairs, not just those that share many words.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how much is done, and how much there is.

        Returns:
            Groups in which each document scores `threshold` or more with another.

        Example:
            >>> notes = engine.corpus("copies")
            >>> _ = notes.add(Record(name, "The Elbe flooded Dresden.") for name in ("a", "b"))
            >>> [(group.id, group.duplicates[0].id) for group in notes.duplicates()]
            [('a', 'b')]
        """
        from ..comparing.duplicates import duplicates
        from ..comparing.scoring import Scorer

        with self._reading(index := self._matching()) as snapshot:
            scorer = Scorer(snapshot, index, workers, scheduler, progress or quiet)
            return Rows(duplicates(scorer, threshold, exact), DuplicateGroup)

    def vectors(self) -> DocumentArray:
        """Give each stored document's vector, the same as `Engine.vector` gives for its text.

        Returns:
            An array with a row for each document, in the order of its attribute `ids`.

        Example:
            >>> vectors = corpus.vectors()
            >>> len(vectors), vectors.ids == tuple(corpus.ids())
            (6, True)
        """
        from ..comparing.vectors import stored_vectors

        with self._reading(index := self._matching()) as snapshot:
            return stored_vectors(snapshot, index)

    @overload
    def matrix(
        self, *, workers: int | None = 1, scheduler: str | None = None, progress: Progress | None = None
    ) -> DocumentArray: ...

    @overload
    def matrix(
        self,
        out: File | None = None,
        *,
        top: int | None = None,
        heat_map: File | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Matrix: ...

    def matrix(
        self,
        out: File | None = None,
        *,
        top: int | None = None,
        heat_map: File | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Matrix | DocumentArray:
        """Score the similarity of all pairs of documents.

        Args:
            out: A file whose name ends in .npy, .parquet or .csv.
            top: Write only each document's nearest others, this many.
            heat_map: An image file to draw the scores in.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how much is done, and how much there is.

        Returns:
            The numbers of documents and of scores, and the files that were written. With no file to write,
            the square array itself, for up to 20,000 documents, in the order of its attribute `ids`.

        Example:
            >>> corpus.matrix("nearest.csv", top=2).scores
            12
            >>> corpus.matrix().shape
            (6, 6)
        """
        from ..comparing.matrix import square, write_matrix
        from ..comparing.scoring import Scorer

        for file in filter(None, (out, heat_map)):
            refuse_sources(self, Path(file))
        with self._reading(index := self._matching()) as snapshot:
            scorer = Scorer(snapshot, index, workers, scheduler, progress or quiet)
            if out is None and top is None and heat_map is None:
                return square(scorer)
            return write_matrix(scorer, Path(out) if out else None, top, Path(heat_map) if heat_map else None)
