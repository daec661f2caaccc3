"""All that a corpus mentions, numbered, and the counts of it in any documents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from kbindex.util.arrays import Array, offsets_of, positions
from kbindex.util.jit import leaf

from ...linking import NO_ENTITY
from ...linking.types import PERSON
from .forms import SEVERAL_WORDS, FormTable
from .joining import Joiner, commonest_kinds, inverted_names
from .recording import KINDS, NAME, SECOND_HALF, Form


class Filed(Protocol):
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
        "joined",
        "documents",
        "mentions",
        "form_mentions",
        "kinds",
        "is_name",
    )

    def __init__(
        self, segments: Sequence[Filed], live: Array, arrays: dict[str, Array] | None = None
    ) -> None:
        self._segments, self._live = segments, live
        self._bounds = offsets_of([len(segment.forms) for segment in segments])
        self._inverted = np.zeros(0, np.int64)  # the forms that stand for the whole of "Smith, John"
        self.arrays = arrays = arrays or self._taken()
        self._inverted, self.entities = arrays["inverted"], arrays["entities"]
        self.referents = arrays["referents"]  # of each form
        self.joined = arrays["joined"]  # the entities that have unlinked variants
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
        is_joined = (referents < len(entities)) & (self.column("entity") == NO_ENTITY)
        _, documents, mentions, form_mentions = self.tally(self._live)
        as_name = np.bincount(referents, form_mentions * (flags & NAME > 0), self.size)
        return {
            "inverted": self._inverted,
            "entities": entities,
            "spellings": joiner.spellings.keys,
            "heads": joiner.heads,
            "referents": referents,
            "joined": entities[np.unique(referents[is_joined])],
            "documents": documents,
            "mentions": mentions,
            "form_mentions": form_mentions,
            "kinds": commonest_kinds(referents, flags & KINDS, uses, self.size),
            "is_name": 2 * as_name >= mentions,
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

    def _spans(self) -> Iterator[tuple[Filed, slice]]:
        return zip(self._segments, map(slice, self._bounds[:-1], self._bounds[1:]), strict=True)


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
