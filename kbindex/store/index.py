"""The read-only index."""

import os
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from ..errors import StoreError, UnknownEntityError
from ..names.flags import Origin
from ..names.titles import CONCEPT_MARK, as_uri, concept_key, escape, resource_prefix, title_of
from ..util.arrays import Array, Padded, PaddedRagged, Ragged, offsets_of
from ..util.locks import cached_property
from ..util.scale import growth_of
from .columns import Columns
from .facts import Facts
from .hierarchy import Classes, Hierarchy
from .inlink_samples import InlinkSamples, entity_keys
from .leases import Lease, lease_current
from .lexicon import Lexicon, Senses
from .manifest import Manifest
from .overlay import Files, Overlay, blocked_names, extra_names
from .sentence_encoder import Encoder
from .tables import open_table

if TYPE_CHECKING:
    from pyoxigraph import Store

    from .terms import TermIndex

COLUMNS, INLINKS, NAMES, GRAPH, PIPELINE = "columns", "inlinks.lmdb", "names.lmdb", "graph", "pipeline"

ENCODER = "encoder"

IndexPath = str | os.PathLike[str] | None


def index_folder(path: IndexPath) -> Path:
    """The folder given, else `$KBINDEX`, else `./kb`."""
    return Path(path or os.environ.get("KBINDEX") or "kb")


class Index:
    """Entities are numbered from 0 in the order of their titles. Nothing is loaded, only mapped.

    `titles` keys users' own concepts by URI, so show an entity with `title` and `uri`. The new entities
    of an overlay come last, and every lookup by entity gives 0 or nothing for them.

    Its files outlast a rebuild for as long as it lives, and a pickled copy opens those same files.
    """

    def __init__(
        self, folder: Path, manifest: Manifest, overlay: Overlay | None = None, data: Path | None = None
    ) -> None:
        self.folder = folder
        self.manifest = manifest
        self.overlay = overlay = overlay or Overlay()
        self.fingerprint = overlay.fingerprint(manifest.fingerprint)
        self._lease = Lease(data or folder / manifest.data)
        self.data = self._lease.data
        for name, stored in manifest.files.items():
            file = self.data / name
            if not file.is_file() or file.stat().st_size != stored.size:
                raise StoreError(f"{file}: missing or of the wrong size; copy or build the index again")
        self.columns = columns = Columns(self.data / COLUMNS)
        self.titles = columns.strings("titles")
        self.indegree = self._by_entity("indegree")
        self.outlinks = PaddedRagged(columns["outlinks-offsets"], columns["outlinks"])
        self.pagerank = self._by_entity("pagerank")  # sums to 1
        self.page_ids = self._by_entity("page-ids")  # 0 where the dumps give none
        self.classes = Classes(columns)
        self.categories = Hierarchy(columns, "categories")
        self.facts = Facts(columns)
        self._names = open_table(self.data / NAMES)
        self.linking_pages = manifest.counts["linking_pages"]  # articles that link out: Milne-Witten's W
        self.growth = growth_of(self.linking_pages)  # divide a count of pages by this before smoothing it
        self._inlinks = open_table(self.data / INLINKS)
        self._redirects = columns.strings("redirects")
        self._redirect_targets = columns["redirect-targets"]
        self._prefix = resource_prefix(manifest.language)
        self._new_keys = list(overlay.concepts)
        self._new_ids = {key: entity for entity, key in enumerate(overlay.concepts, len(self.titles))}

    def __reduce__(self) -> tuple[type[Self], tuple[Path, Manifest, Overlay, Path]]:
        return type(self), (self.folder, self.manifest, self.overlay, self.data)

    def _by_entity(self, column: str) -> Array | Padded:
        return Padded(self.columns[column]) if self.overlay.concepts else self.columns[column]

    @classmethod
    def open(cls, path: IndexPath = None, *, names: Files = (), block: Files = ()) -> Self:
        """Open an index for reading.

        Args:
            path: The index's folder. By default `$KBINDEX`, else `./kb`.
            names: The paths of tables of extra names.
            block: The paths of tables of names or entities never to find.

        Returns:
            The index, whose files are mapped into memory and not loaded.

        Example:
            >>> index = kbindex.Index.open("kb")
            >>> index.uri(index.resolve("Elbe"))
            'http://dbpedia.org/resource/Elbe'
        """
        folder = index_folder(path)
        manifest, lease = lease_current(folder)
        index = cls(folder.absolute(), manifest, None, lease.data)
        if overlay := extra_names(index, names):
            index = cls(index.folder, manifest, overlay, lease.data)
        if blocked := blocked_names(index, block):
            index = cls(index.folder, manifest, replace(overlay, blocked=blocked), lease.data)
        return index

    def __len__(self) -> int:
        return len(self.titles) + len(self._new_keys)

    @cached_property
    def names(self) -> Lexicon:
        """The names by which entities are found in text."""
        if not self.overlay and not self.manifest.counts.get("concepts"):
            return Lexicon(self._names, self.columns)
        from .own_lexicon import OwnLexicon  # loads Numba

        return OwnLexicon(self._names, self.columns, self.overlay, self.manifest.language)

    @cached_property
    def assignable(self) -> Array:
        """By entity, False for a vocabulary's groups and retired concepts: never linked or suggested."""
        assignable = np.ones(len(self), np.bool_)
        if "assignable" in self.columns:
            assignable[: len(self.titles)] = self.columns["assignable"]
        return assignable

    @cached_property
    def _unassignable_by_title(self) -> dict[str, int]:
        """These have no names, but a user may still ask about them."""
        entities = np.flatnonzero(~self.assignable).tolist() if "assignable" in self.columns else []
        return {self.title(entity).casefold(): entity for entity in entities}

    @cached_property
    def terms(self) -> "TermIndex":
        """The terms of the entities' own texts."""
        from .terms import TermIndex  # loads Numba

        return TermIndex(self.columns, self.manifest)

    @cached_property
    def triples(self) -> "Store":
        """The store that SPARQL queries read. It stays open, so that its caches stay warm."""
        from pyoxigraph import Store

        return Store.read_only(str(self.data / GRAPH))

    @cached_property
    def _first_concept(self) -> int:
        return self.titles.starting_with(CONCEPT_MARK).start

    @cached_property
    def _has_concept_keys(self) -> bool:
        return any(
            (
                self._new_ids,
                self.titles.starting_with(CONCEPT_MARK),
                self._redirects.starting_with(CONCEPT_MARK),
            )
        )

    @cached_property
    def encoder(self) -> Encoder | None:
        """The sentence encoder that was copied in, if any. It is loaded when its first text arrives."""
        names = {path.split("/")[1] for path in self.manifest.files if path.startswith(f"{ENCODER}/")}
        return Encoder(self.data / ENCODER / min(names)) if names else None

    @property
    def pipeline(self) -> str | Path:
        """What `spacy.load` takes: `blank:xx`, or the folder of the pipeline that was copied in."""
        name = self.manifest.pipeline
        return name if name.startswith("blank:") else self.data / PIPELINE

    def _key(self, entity: int) -> str:
        past = int(entity) - len(self.titles)
        return self.titles[entity] if past < 0 else self._new_keys[past]

    def title(self, entity: int) -> str:
        """What to show. Users' own concepts may share a title."""
        key = self._key(entity)
        if not key.startswith(CONCEPT_MARK):
            return key
        labels = self.columns.strings("concept-labels")
        return self.overlay.concepts.get(key) or labels[entity - self._first_concept]

    def uri(self, entity: int) -> str:
        """An entity's DBpedia IRI, or the URI that a user gave it."""
        key = self._key(entity)
        return key[1:-1] if key.startswith(CONCEPT_MARK) else self._prefix + escape(key)

    def category_title(self, category: int) -> str:
        """A category that is a user's broader concept has that concept's title."""
        name = self.categories.names[category]
        concept = self.find(name) if name.startswith(CONCEPT_MARK) else None
        return name if concept is None else self.title(concept)

    def inlinks(self, entity: int) -> Array:
        """The distinct articles that link to an entity, sorted; a view that lives as long as the index."""
        return np.frombuffer(self._inlinks.view(int(entity).to_bytes(4, "big")), np.uint32)

    def inlinks_of(self, entities: Array) -> Ragged:
        """The `inlinks` of each entity."""
        values = np.frombuffer(self._inlinks.joined(entity_keys(entities)), np.uint32)
        return Ragged(offsets_of(self.indegree[entities]), values)

    @cached_property
    def _samples(self) -> InlinkSamples:
        return InlinkSamples(self._inlinks, self.columns)

    def first_inlinks(self, entities: Array, limit: int) -> Ragged:
        """Each entity's `limit` inlinks of the lowest hashes, so that a hub costs no more than any other."""
        values = np.frombuffer(self._samples.joined(entities, limit), np.uint32)
        return Ragged(offsets_of(np.minimum(self.indegree[entities], limit)), values)

    def find(self, title: str) -> int | None:
        """The entity with exactly this title, or the one that it redirects to."""
        entity = self.titles.find(title)
        if entity is None and (redirect := self._redirects.find(title)) is not None:
            return int(self._redirect_targets[redirect])
        return self._new_ids.get(title, entity)

    def identify(self, name: str) -> int | None:
        """The entity meant by a title in any usual spelling, a redirect, a URI or URL, or a Wikidata id.

        A page that is titled like an id, such as Q1, comes first; `wd:Q1` always means the id.
        """
        meant = self.identify_all(name)
        if len(meant) > 1:
            uris = ", ".join(map(self.uri, meant[:5]))
            raise UnknownEntityError(f"{name!r} names {len(meant)} concepts; give the URI of one: {uris}")
        return meant[0] if meant else None

    def identify_all(self, name: str) -> list[int]:
        """As `identify`, but a label that several concepts share gives them all."""
        entity = self.find(concept_key(as_uri(name) or name.strip())) if self._has_concept_keys else None
        if entity is not None:
            return [entity]
        title = title_of(name)
        if self.titles.find(title.upper()) is None and (entity := self.facts.with_id(name)) is not None:
            return [entity]
        for spelling in (title, title[:1].upper() + title[1:]):
            if (entity := self.find(spelling)) is not None:
                return [entity]
        senses = self.senses_of(title)
        own = dict.fromkeys(senses.entities[senses.origins & Origin.OWN > 0].tolist())
        if own:
            return [each for each in own if self.title(each).casefold() == title.casefold()] or list(own)
        titled = senses.entities[senses.origins & (Origin.TITLE | Origin.REDIRECT) > 0]
        entity = int(titled[0]) if len(titled) else self._unassignable_by_title.get(title.casefold())
        return [] if entity is None else [entity]

    def resolve(self, name: str) -> int:
        """What `identify` gives, or an error that suggests titles."""
        if (entity := self.identify(name)) is not None:
            return entity
        title = title_of(name)
        close = list(map(self.title, self.senses_of(title).entities[:5])) or self.close_titles(title)
        advice = f"did you mean {', '.join(close)}?" if close else "check the spelling of its Wikipedia title"
        raise UnknownEntityError(f"{name!r} is not an entity of {self.folder}; {advice}")

    def senses_of(self, name: str) -> Senses:
        """What a whole name may mean, in any letter case."""
        name_id = self.names.find(name)
        return self.names.senses(np.array([] if name_id is None else [name_id], np.int64))

    def close_titles(self, title: str) -> list[str]:
        """Up to three titles that this may be a misspelling of, among the best-known that begin like it."""
        title = title[:1].upper() + title[1:]
        nearby: set[str] = set()
        for length in {1, 2, 4, len(title) // 2, len(title) - 1}:
            rows = self.titles.starting_with(title[: max(length, 1)])
            best = np.argsort(self.columns["indegree"][rows.start : rows.stop], kind="stable")[-500:]
            nearby.update(self.title(rows.start + row) for row in best.tolist())
        return get_close_matches(title, nearby, n=3, cutoff=0.7)
