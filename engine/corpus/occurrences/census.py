"""All that a corpus mentions, numbered, and the counts of it in any documents."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbindex.util.arrays import Array, offsets_of, positions
from kbindex.util.jit import leaf

from ...linking import NO_ENTITY
from ..search.segments import Segment
from .joining import Joiner, commonest_kinds
from .recording import KINDS, NAME, Form


class Tally(NamedTuple):
    """Counts in some documents."""

    size: int  # the number of those documents
    documents: Array  # by referent
    mentions: Array  # by referent
    form_mentions: Array


class Census:
    """A referent is an entity or an unknown name, with all its variants. The entities come first.

    Forms are numbered through all segments. Those that no live document has belong to the last referent,
    which so has no documents; nor has an unknown name that joined another.
    """

    def __init__(self, segments: list[Segment], live: Array) -> None:
        self._segments, self._live = segments, live
        self._bounds = offsets_of([len(segment.forms) for segment in segments])
        size = int(self._bounds[-1])
        uses = self._tally(live, np.arange(size, dtype=np.int32), size).documents
        used = slice(None) if uses.all() else np.flatnonzero(uses)
        joiner = Joiner(lambda name: self.column(name)[used], uses[used])
        self.entities, self._spellings, self._heads = joiner.entities, joiner.spellings, joiner.heads
        self.size = len(joiner.heads) + 1
        self.referents = np.full(size, self.size - 1, np.int32)  # of each form
        self.referents[used] = joiner.heads[joiner.nodes]
        self.lines = self.column("line")  # the same for a form in any segment
        is_joined = (self.referents < len(self.entities)) & (self.column("entity") == NO_ENTITY)
        self.joined = self.entities[
            np.unique(self.referents[is_joined])
        ]  # the entities with unlinked variants
        self.whole = self.tally(live)
        flags, mentions = self.column("flags"), self.whole.form_mentions
        self.kinds = commonest_kinds(self.referents, flags & KINDS, uses, self.size)
        as_name = np.bincount(self.referents, mentions * (flags & NAME > 0), self.size)
        self.is_name: Array = 2 * as_name >= self.whole.mentions

    def column(self, name: str) -> Array:
        columns = [segment.forms.columns[name] for segment in self._segments]
        return np.concatenate(columns) if columns else np.zeros(0, np.uint16)

    def form(self, number: int) -> Form:
        at = int(self._bounds.searchsorted(number, "right")) - 1
        return self._segments[at].forms.form(number - int(self._bounds[at]))

    def of_entities(self, entities: Array) -> Array:
        """The referents of those entities that the corpus mentions."""
        found = positions(self.entities, entities)
        return np.asarray(found[found < len(self.entities)])

    def of_spelling(self, key: int) -> int | None:
        """The referent of an unknown name, by the hash of its whole spelling."""
        (at,) = positions(self._spellings, np.array([key], np.uint64))
        return int(self._heads[len(self.entities) + at]) if at < len(self._spellings) else None

    def tally(self, rows: Array) -> Tally:
        """Count in a mask of live rows."""
        return self._tally(rows, self.referents, self.size)

    def mentioning(self, referents: Array) -> tuple[Array, Array]:
        """Pairs of a live row and a place in `referents`. A pair comes once for each form."""
        places = np.full(self.size, -1, np.int32)
        places[referents] = np.arange(len(referents))
        rows, found = [np.zeros(0, np.uint32)], [places[:0]]
        for segment, forms in self._spans():
            used, own = segment.forms.used, places[self.referents[forms]]
            entries = np.flatnonzero((own >= 0)[used.values])
            rows.append(segment.rows[used.offsets.searchsorted(entries, "right") - 1])
            found.append(own[used.values[entries]])
        is_live = self._live[np.concatenate(rows)]
        return np.concatenate(rows)[is_live], np.concatenate(found)[is_live]

    def rows_of(self, referents: Array) -> Array:
        """A mask of the live rows that mention any of them."""
        mask = np.zeros_like(self._live)
        mask[self.mentioning(referents)[0]] = True
        return mask

    def _spans(self) -> Iterator[tuple[Segment, slice]]:
        return zip(self._segments, map(slice, self._bounds[:-1], self._bounds[1:]), strict=True)

    def _tally(self, rows: Array, referents: Array, size: int) -> Tally:
        counts, by_form = np.zeros((size, 3), np.uint32), np.zeros(len(referents), np.uint32)
        for segment, forms in self._spans():
            used = segment.forms.used
            lists = segment.rows, used.offsets, used.values, segment.forms.counts
            if len(used.values):
                _count(*lists, rows, referents[forms], counts, by_form[forms])
        documents, mentions = counts.T[:2].astype(np.int64)
        return Tally(int(np.count_nonzero(rows)), documents, mentions, by_form)


@leaf
def _count(
    rows: Array,
    offsets: Array,
    forms: Array,
    times: Array,
    allowed: Array,
    referents: Array,
    counts: Array,
    by_form: Array,
) -> None:
    """`counts` has each referent's documents, mentions and latest row side by side, for the cache's sake."""
    for at in range(len(rows)):
        if allowed[rows[at]]:
            for entry in range(offsets[at], offsets[at + 1]):
                referent = referents[forms[entry]]
                counts[referent, 0] += counts[referent, 2] != rows[at]
                counts[referent, 1] += times[entry]
                counts[referent, 2] = rows[at]
                by_form[forms[entry]] += times[entry]
