"""The read-only index."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Self

import numpy as np

from ..arrays import Array, Ragged, offsets_of
from ..errors import StoreError, UnknownEntityError
from ..names.flags import Origin
from ..titles import escape, resource_prefix, title_of
from .columns import Columns
from .hierarchy import Classes, Hierarchy
from .lexicon import Lexicon
from .manifest import Manifest
from .tables import open_table

COLUMNS, INLINKS, NAMES, GRAPH, PIPELINE = "columns", "inlinks.lmdb", "names.lmdb", "graph", "pipeline"

IndexPath = str | os.PathLike[str] | None


def index_folder(path: IndexPath) -> Path:
    """The folder given, else `$KBINDEX`, else `./kb`."""
    return Path(path or os.environ.get("KBINDEX") or "kb")


def entity_keys(entities: Array) -> list[bytes]:
    return entities.astype(">u4").view("V4").tolist()  # type: ignore[no-any-return]


class Index:
    """Entities are numbered from 0 in the order of their titles. Nothing is loaded, only mapped."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self.data = folder / manifest.data
        self.columns = columns = Columns(self.data / COLUMNS)
        self.titles = columns.strings("titles")
        self.indegree: Array = columns["indegree"]
        self.outlinks: Ragged = columns.ragged("outlinks")
        self.pagerank: Array = columns["pagerank"]  # sums to 1
        self.page_ids: Array = columns["page-ids"]  # 0 where the dumps give none
        self.classes = Classes(columns)
        self.categories = Hierarchy(columns, "categories")
        self.names = Lexicon(open_table(self.data / NAMES), columns)
        self.linking_pages = manifest.counts["linking_pages"]  # articles that link out: Milne-Witten's W
        self._inlinks = open_table(self.data / INLINKS)
        self._redirects = columns.strings("redirects")
        self._redirect_targets = columns["redirect-targets"]
        self._prefix = resource_prefix(manifest.language)

    @classmethod
    def open(cls, path: IndexPath = None) -> Self:
        folder = index_folder(path)
        manifest = Manifest.read(folder)
        for name, stored in manifest.files.items():
            file = folder / manifest.data / name
            if not file.is_file() or file.stat().st_size != stored.size:
                raise StoreError(f"{file}: missing or of the wrong size; copy or build the index again")
        return cls(folder.absolute(), manifest)

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def pipeline(self) -> str | Path:
        """What `spacy.load` takes: `blank:xx`, or the folder of the pipeline that was copied in."""
        name = self.manifest.pipeline
        return name if name.startswith("blank:") else self.data / PIPELINE

    def title(self, entity: int) -> str:
        return self.titles[entity]

    def uri(self, entity: int) -> str:
        return self._prefix + escape(self.titles[entity])

    def inlinks(self, entity: int) -> Array:
        """The distinct articles that link to an entity, sorted; a view that lives as long as the index."""
        return np.frombuffer(self._inlinks.view(int(entity).to_bytes(4, "big")), np.uint32)

    def inlinks_of(self, entities: Array) -> Ragged:
        values = np.frombuffer(self._inlinks.joined(entity_keys(entities)), np.uint32)
        return Ragged(offsets_of(self.indegree[entities]), values)

    def find(self, title: str) -> int | None:
        """The entity with exactly this title, or the one that it redirects to."""
        entity = self.titles.find(title)
        if entity is None and (redirect := self._redirects.find(title)) is not None:
            return int(self._redirect_targets[redirect])
        return entity

    def resolve(self, name: str) -> int:
        """The entity meant by a title in any usual spelling, a redirect, or a DBpedia or Wikipedia URL."""
        title = title_of(name)
        for spelling in (title, title[:1].upper() + title[1:]):
            if (entity := self.find(spelling)) is not None:
                return entity
        name_id = self.names.find(title)
        senses = self.names.senses(np.array([] if name_id is None else [name_id], np.int64))
        titled = senses.entities[senses.origins & (Origin.TITLE | Origin.REDIRECT) > 0]
        if len(titled):
            return int(titled[0])
        close = [self.title(entity) for entity in senses.entities[:5]] or self._close_titles(title)
        advice = f"did you mean {', '.join(close)}?" if close else "check the spelling of its Wikipedia title"
        raise UnknownEntityError(f"{name!r} is not an entity of {self.folder}; {advice}")

    def _close_titles(self, title: str) -> list[str]:
        """Look for a misspelt title among the best-known ones that begin the same way."""
        title = title[:1].upper() + title[1:]
        nearby: set[str] = set()
        for length in {1, 2, 4, len(title) // 2, len(title) - 1}:
            rows = self.titles.starting_with(title[: max(length, 1)])
            best = np.argsort(self.indegree[rows.start : rows.stop], kind="stable")[-500:]
            nearby.update(self.title(rows.start + row) for row in best.tolist())
        return get_close_matches(title, nearby, n=3, cutoff=0.7)
