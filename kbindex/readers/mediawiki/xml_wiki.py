"""What the pages of a dump cannot tell one by one: the wiki's own templates, and which titles exist."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

import numpy as np
import polars as pl

from ...util.arrays import Array, positions
from ...util.threads import in_threads
from ..namespaces import ARTICLE, CATEGORY, TEMPLATE
from ..records import DumpFile, ReadOptions, RecordBatch, RecordKind
from .wikitext_marks import disambiguation_templates, transclusions
from .wikitext_titles import Site
from .wikitext_variants import CHINESE, ChineseTitles
from .xml_pages import page_chunks, pages_in


@dataclass(frozen=True, slots=True)
class WikiKnowledge:
    """What is known of a wiki before its articles are read."""

    templates: list[str] = field(default_factory=list)  # those that make a disambiguation page
    ambiguous: Array = field(default_factory=lambda: np.empty(0, np.uint64))  # sorted hashes of titles
    titles: dict[int, ChineseTitles] = field(default_factory=dict)  # by namespace

    def lists_as_ambiguous(self, titles: pl.Series) -> pl.Series:
        return pl.Series(positions(self.ambiguous, titles.hash().to_numpy()) < len(self.ambiguous))


class WikiShards:
    """The shards of one dump, which are read once beforehand if there is no other way to know enough."""

    def __init__(self, shards: Sequence[Path], name: str | None, page_props: DumpFile | None) -> None:
        self._shards, self._page_props = shards, page_props
        # The English Wikipedia's templates are known by name, and its dump takes longest to unpack.
        self._needs_templates = page_props is None and name != "enwiki"
        self._knowledge: WikiKnowledge | None = None
        self._lock = Lock()

    def knowledge(self, site: Site, options: ReadOptions) -> WikiKnowledge:
        with self._lock:
            if self._knowledge is None:
                self._knowledge = self._learn(site, options.without_progress())
            return self._knowledge

    def release(self) -> None:
        self._knowledge = None

    def _learn(self, site: Site, options: ReadOptions) -> WikiKnowledge:
        known = WikiKnowledge()
        if self._page_props:
            batches = (batch for batch in self._page_props.read(options) if isinstance(batch, RecordBatch))
            listed = [batch.frame["page"] for batch in batches if batch.kind is RecordKind.DISAMBIGUATIONS]
            known = WikiKnowledge(ambiguous=np.sort(pl.concat(listed).hash().to_numpy()))
        titled = [ARTICLE, CATEGORY] * (site.language in CHINESE)
        if not (namespaces := titled + [TEMPLATE] * self._needs_templates):
            return known

        def skim(piece: tuple[Path, bytes]) -> tuple[pl.DataFrame, pl.DataFrame]:
            pages = pages_in(*piece, namespaces)
            return pages.select("page", "namespace"), transclusions(pages.filter(namespace=TEMPLATE), site)

        pieces = ((path, chunk) for path in self._shards for chunk in page_chunks(path, options))
        pages, uses = (pl.concat(frames) for frames in zip(*in_threads(skim, pieces), strict=True))
        name = pl.when(namespace=ARTICLE).then("page").otherwise(pl.col("page").str.replace("^[^:]*:", ""))
        titles = {key: ChineseTitles(pages.filter(namespace=key).select(name).to_series()) for key in titled}
        return replace(known, templates=disambiguation_templates(uses), titles=titles)
