"""Get an overview of a corpus: its fields, who and what it mentions, and its clusters."""

from pathlib import Path

from ...options.base import DEFAULT_TOP
from ...options.clusters import ClusterOptions
from ...options.fields import FieldOptions
from ...options.occurrences import DEFAULT_ENTITIES, RANKINGS, OccurrenceOptions
from ...options.report import ReportOptions
from ...options.search import EVERYTHING, SearchFilter
from ...results import Cluster, FieldSummary, Occurrences
from ...results.display import Rows
from ...results.overview import Overview
from .base import CorpusFolder, File, refuse_sources


class Surveying(CorpusFolder):
    def fields(self, *, top: int = DEFAULT_TOP, only: SearchFilter = EVERYTHING) -> Rows[FieldSummary]:
        """List the documents' fields.

        Args:
            top: How many values of each field to give.
            only: Filters that each document must pass.

        Returns:
            Each field, with its kind and its commonest values.

        Example:
            >>> notes = engine.corpus("dated")
            >>> _ = notes.add([{"id": 1, "text": "The Elbe flooded.", "date": "2002-08-17"}])
            >>> [(each.field, each.kind) for each in notes.fields()]
            [('date', 'date')]
        """
        options = FieldOptions.of(locals())
        from ..fields.columns import summaries
        from ..search.filters import allowed_rows

        with self._viewer().open() as view:
            return Rows(summaries(view, allowed_rows(view, options.only), options.top), FieldSummary)

    def entities(
        self,
        *,
        top: int = DEFAULT_ENTITIES,
        together_with: str | None = None,
        by: str | None = None,
        rank: str = RANKINGS[0],
        only: SearchFilter = EVERYTHING,
    ) -> Rows[Occurrences]:
        """Count who and what the documents mention, with the names that the index lacks.

        Args:
            top: How many entities to give.
            together_with: Count only in the documents that mention this entity.
            by: A field, for each of whose values or periods to count.
            rank: What comes first: the characteristic, or the most documents or mentions.
            only: Filters that each document must pass. Its classes and categories choose the entities too.

        Returns:
            Each entity with its counts.

        Example:
            >>> "Elbe" in [each.entity for each in corpus.entities(only=SearchFilter(types="River"))]
            True
        """
        options = OccurrenceOptions.of(locals())
        from ..occurrences.counting import occurrences

        with self._viewer().open() as view:
            return Rows(occurrences(view, options), Occurrences)

    def clusters(self, *, count: int | None = None, only: SearchFilter = EVERYTHING) -> Rows[Cluster]:
        """Group the documents, and name each group. The same corpus always gives the same groups.

        Args:
            count: How many clusters to make. Without it, that is found, and some documents may be outliers.
            only: Filters that each document must pass.

        Returns:
            The clusters, the largest first.

        Example:
            >>> sum(len(cluster.documents) for cluster in corpus.clusters(count=3))
            6
        """
        options = ClusterOptions.of(locals())
        from ..clusters.clustering import clustering

        with self._viewer().open() as view:
            return Rows(clustering(view, options).clusters, Cluster)

    def report(
        self,
        out: File | None = None,
        *,
        title: str | None = None,
        count: int | None = None,
        only: SearchFilter = EVERYTHING,
    ) -> Overview:
        """Give an overview: the clusters and their map, the leading entities, a timeline and the duplicates.

        Args:
            out: A file to write it to, whose name ends in .html or .xlsx. It must not be among the files
                that the corpus is read from.
            title: The heading. Without it, the corpus's name.
            count: How many clusters to make. Without it, that is found.
            only: Filters that each document must pass.

        Returns:
            What the report shows. A notebook draws it.

        Example:
            >>> corpus.report("library.html").documents
            6
        """
        options = ReportOptions.of(locals())
        from ...render.reports import check_report_file, write_report
        from ..overview import document_rows, overview

        if out is not None:
            check_report_file(Path(out))
            refuse_sources(self, Path(out))
        with self._viewer().open() as view:
            found = overview(view, options)
            if out is not None:
                write_report(Path(out), found, lambda: document_rows(view, options))
        return found
