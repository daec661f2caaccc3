"""Compare the documents of a corpus with each other."""

from pathlib import Path

from ...results.corpus import DuplicateGroup, Matrix
from .base import CorpusFolder, File, Progress, quiet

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
    ) -> tuple[DuplicateGroup, ...]:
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
            return duplicates(scorer, threshold, exact)

    def matrix(
        self,
        out: File | None = None,
        *,
        top: int | None = None,
        heat_map: File | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Matrix:
        """Write the similarity of all pairs of documents to a file.

        Args:
            out: A file whose name ends in .npy, .parquet or .csv.
            top: Write only each document's nearest others, this many.
            heat_map: An image file to draw the scores in.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how much is done, and how much there is.

        Returns:
            The numbers of documents and of scores, and the files that were written.

        Example:
            >>> corpus.matrix("nearest.csv", top=2).scores
            12
        """
        from ..comparing.matrix import write_matrix
        from ..comparing.scoring import Scorer

        with self._reading(index := self._matching()) as snapshot:
            scorer = Scorer(snapshot, index, workers, scheduler, progress or quiet)
            return write_matrix(scorer, Path(out) if out else None, top, Path(heat_map) if heat_map else None)
