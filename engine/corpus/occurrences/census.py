"""All that a corpus mentions, numbered, and the counts of it in any documents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from kbindex.util.arrays import Array, Ragged, offsets_of, positions
from kbindex.util.jit import leaf

from ...linking import NO_ENTITY
from ...linking.types import PERSON
from .forms import SEVERAL_WORDS, FormTable
from .joining import Joiner, commonest_kinds, inverted_names
from .recording import KINDS, NAME, SECOND_HALF, Form


class SegmentForms(Protocol):
    """What a census needs of a segment."""

    @property
    def rows(self) -> Array: ...
    @property
    def forms(self) -> FormTable: ...


class Tally(NamedTuple):
    """Counts in some documents."""

    size: int  # the number of those documents
    documents: Array  # by referent
    mentions: Array  # by referent
    form_mentions: Array


class Census:
    """A referent is an entity or an unknown name, with all its variants. The entities come first.

    Forms are numbered through all segments. Those that count for nothing, as when no live document has them,
    belong to the last referent. That has no documents, and nor has an unknown name that joined another.
    """

    ARRAYS = (
        "inverted",
        "entities",
        "spellings",
        "heads",
        "referents",
        "documents",
        "mentions",
        "form_mentions",
        "kinds",
        "is_name",
        "uses",
        "unlinked_offsets",
        "unlinked_rows",
    )

    def __init__(
        self, segments: Sequence[SegmentForms], live: Array, arrays: dict[str, Array] | None = None
    ) -> None:
        self._segments, self._live = segments, live
        self._bounds = offsets_of([len(segment.forms) for segment in segments])
        self._inverted = np.zeros(0, np.int64)  # the forms that stand for the whole of "Smith, John"
        self.arrays = arrays = arrays or self._taken()
        self._inverted, self.entities = arrays["inverted"], arrays["entities"]
        self.referents = arrays["referents"]  # of each form
        self._unlinked = Ragged(arrays["unlinked_offsets"], arrays["unlinked_rows"])
        self.kinds, self.is_name = arrays["kinds"], arrays["is_name"]  # by referent
        self.size = len(self.kinds)
        self.whole = Tally(int(np.count_nonzero(live)), *(arrays[name] for name in Tally._fields[1:]))
        self.lines = self.column("line")  # the same for a form in any segment

    def _taken(self) -> dict[str, Array]:
        by_segment = (segment.forms.uses(self._live[segment.rows]) for segment in self._segments)
        uses = np.concatenate([np.zeros(0, np.int64), *by_segment])
        halves = inverted_names(self.column, uses)
        is_second = self.column("flags")[halves] & SECOND_HALF > 0
        self._inverted, uses[halves[is_second]] = halves[~is_second], 0
        used = slice(None) if uses.all() else np.flatnonzero(uses)
        joiner = Joiner(lambda name: self.column(name)[used], uses[used])
        self.size, entities, flags = len(joiner.heads) + 1, joiner.entities, self.column("flags")
        self.referents = referents = np.full(len(uses), self.size - 1, np.int32)
        referents[used] = joiner.heads[joiner.nodes]
        unlinked = self._rows_by(np.where(self.column("entity") == NO_ENTITY, referents, -1), uses, self.size)
        _, documents, mentions, form_mentions = self.tally(self._live)
        as_name = np.bincount(referents, form_mentions * (flags & NAME > 0), self.size)
        return {
            "inverted": self._inverted,
            "entities": entities,
            "spellings": joiner.spellings.keys,
            "heads": joiner.heads,
            "referents": referents,
            "documents": documents,
            "mentions": mentions,
            "form_mentions": form_mentions,
            "kinds": commonest_kinds(referents, flags & KINDS, uses, self.size),
            "is_name": 2 * as_name >= mentions,
            "uses": uses,
            "unlinked_offsets": unlinked.offsets,
            "unlinked_rows": unlinked.values,
        }

    def column(self, name: str) -> Array:
        columns = [segment.forms.columns[name] for segment in self._segments]
        column: Array = np.concatenate(columns) if columns else np.zeros(0, np.uint16)
        if len(self._inverted) and name not in ("entity", "inverted", "line", "opening", "ending"):
            is_spelling = name in ("whole", "core", "written")
            flags = (NAME | PERSON | SEVERAL_WORDS) * (name == "flags")
            column[self._inverted] = self.column("inverted")[self._inverted] if is_spelling else flags
        return column

    def form(self, number: int) -> Form:
        at = int(self._bounds.searchsorted(number, "right")) - 1
        form = self._segments[at].forms.form(number - int(self._bounds[at]))
        if form.inverted and number in self._inverted:
            return form._replace(written=form.inverted, name=form.inverted)
        return form

    def of_entities(self, entities: Array) -> Array:
        """The referents of those entities that the corpus mentions."""
        found = positions(self.entities, entities)
        return np.asarray(found[found < len(self.entities)])

    def of_spelling(self, key: int) -> int | None:
        """The referent of an unknown name, by the hash of its whole spelling."""
        spellings = self.arrays["spellings"]
        (at,) = positions(spellings, np.array([key], np.uint64))
        return int(self.arrays["heads"][len(self.entities) + at]) if at < len(spellings) else None

    def tally(self, rows: Array) -> Tally:
        """Count in a mask of live rows."""
        allowed = rows.copy()
        counts, by_form = np.zeros((self.size, 3), np.uint32), np.zeros(len(self.referents), np.uint32)
        for segment, forms in self._spans():
            used = segment.forms.used
            if len(used.values):
                lists = segment.rows, used.offsets, used.values, segment.forms.counts
                # Copies are writable even if their sources are not, so that one compiled kernel serves.
                _count(*lists, allowed, self.referents[forms].copy(), counts, by_form[forms])
        counts[-1] = 0
        documents, mentions = (counts[:, at].astype(np.int64) for at in (0, 1))
        return Tally(int(np.count_nonzero(rows)), documents, mentions, by_form)

    def mentioning(self, referents: Array) -> tuple[Array, Array]:
        """Pairs of a live row and a place in `referents`. A pair comes once for each form."""
        places = np.full(self.size, -1, np.int32)
        places[referents] = np.arange(len(referents))
        found = self._rows_by(places[self.referents], self.arrays["uses"], len(referents))
        return found.values, found.rows()

    def unlinked_rows(self, referents: Array) -> Array:
        """A mask of the live rows that mention any of them in a form that the linker gave no entity."""
        mask = np.zeros_like(self._live)
        mask[self._unlinked.take(referents).values] = True
        return mask

    def _rows_by(self, groups: Array, uses: Array, size: int) -> Ragged:
        """The live rows that have the forms of each group. The group -1 is none."""
        groups = np.where(uses > 0, groups, -1).astype(np.int32)
        offsets = offsets_of(np.bincount(groups + 1, uses, size + 1)[1:])
        nexts, found, live = offsets.copy(), np.zeros(offsets[-1], np.uint32), self._live.copy()
        for segment, forms in self._spans():
            if len((used := segment.forms.used).values):
                _collect(segment.rows, used.offsets, used.values, live, groups[forms], nexts, found)
        return Ragged(offsets, found)

    def _spans(self) -> Iterator[tuple[SegmentForms, slice]]:
        return zip(self._segments, map(slice, self._bounds[:-1], self._bounds[1:]), strict=True)


@leaf
def _collect(
    rows: Array, offsets: Array, forms: Array, live: Array, groups: Array, nexts: Array, found: Array
) -> None:
    """A counting sort. `nexts` has the place of each group's next row."""
    for at in range(len(rows)):
        if live[rows[at]]:
            for entry in range(np.uint64(offsets[at]), np.uint64(offsets[at + 1])):
                group = groups[forms[entry]]
                if group >= 0 and nexts[group] < len(found):
                    found[nexts[group]] = rows[at]
                    nexts[group] += 1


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
            for entry in range(np.uint64(offsets[at]), np.uint64(offsets[at + 1])):
                referent = np.uint32(referents[forms[entry]])
                counts[referent, 0] += counts[referent, 2] != rows[at]
                counts[referent, 1] += times[entry]
                counts[referent, 2] = rows[at]
                by_form[forms[entry]] += times[entry]
