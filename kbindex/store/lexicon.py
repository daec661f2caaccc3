"""The names of an index, with their senses and counts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..names.flags import Shape
from ..util.arrays import Array, offsets_of, run_starts, spans
from ..util.locks import cached_property
from .columns import Columns
from .recent import Recent
from .tables import Table

if TYPE_CHECKING:
    from ..names.matcher import Matches
    from ..names.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Senses:
    """What some names can mean: name `i` has rows `offsets[i]:offsets[i + 1]`, the likeliest first."""

    offsets: Array
    entities: Array
    links: Array  # (rows, shapes): how many pages link to the entity with the name in each `Shape`
    origins: Array  # `Origin` flags
    spellings: Array  # bit `Shape` is set if a title, redirect or disambiguation page is so written

    def owners(self) -> Array:
        """For each row, the position of its name among those asked for."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def first(self, limit: int | None) -> "Senses":
        """The same names, with at most `limit` rows each."""
        if limit is None:
            return self
        return self.filter(np.arange(len(self.entities)) - self.offsets[self.owners()] < limit)

    def filter(self, kept: Array) -> "Senses":
        """The same names, with only the rows in a mask."""
        offsets = offsets_of(kept)[self.offsets]
        return Senses(
            offsets, self.entities[kept], self.links[kept], self.origins[kept], self.spellings[kept]
        )


def whole_name(matches: "Matches", tokens: "Tokens") -> int | None:
    """The name that takes up all the tokens, if any of their matches does."""
    return int(matches.names[0]) if len(matches) and matches.lengths[0] == len(tokens) else None


class Lexicon:
    """Finds names in text, and says what they can mean. Names are known by their ids."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self._table = table
        self._senses = columns.ragged("senses")
        self._links = columns["sense-links"].reshape(-1, len(Shape))
        self._origins = columns["sense-origins"]
        self._spellings = columns["sense-spellings"]
        self._link_probability = columns["link-probability"].reshape(-1, len(Shape))
        self._frequency = columns["name-frequency"]

    @cached_property
    def _names_by_key(self) -> Recent:
        """The names under each key."""
        from ..names.keys import key_bytes

        table = self._table
        return Recent(lambda keys: table.copies(key_bytes(keys)))

    def __len__(self) -> int:
        return len(self._senses)

    def match(self, tokens: "Tokens") -> "Matches":
        """Every occurrence of a name among the tokens of a text."""
        # Imported here, so that queries about entities alone never load Numba.
        from ..names.matcher import find_names

        return find_names(tokens, self._candidates(tokens))

    def _candidates(self, tokens: "Tokens") -> str:
        from ..names.keys import token_and_pair_keys

        keys = np.sort(token_and_pair_keys(tokens.hashes), axis=None)
        return self._names_by_key.joined(keys[run_starts(keys)]).decode()

    def find(self, name: str) -> int | None:
        """The id of a name, in any letter case."""
        from ..names.tokens import tokenise

        tokens = tokenise(name)
        return whole_name(self.match(tokens), tokens)

    def senses(self, names: Array, limit: int | None = None) -> Senses:
        """The senses of each name, at most `limit` of them."""
        starts = self._senses.offsets[names]
        counts = self._senses.offsets[1:][names] - starts
        offsets, rows = spans(starts, counts if limit is None else np.minimum(counts, limit))
        links = self._links.take(rows, axis=0)  # several times as fast as indexing
        return Senses(offsets, self._senses.values[rows], links, self._origins[rows], self._spellings[rows])

    def senses_as_written(self, names: Array, shapes: Array, limit: int | None = None) -> Senses:
        """The senses that a linker may choose from, where each name is written in the given `Shape`."""
        return self.senses(names, limit)

    def is_own(self, names: Array, shapes: Array) -> Array:
        """Whether a user gave each name, so that no limit on length or wording should drop it."""
        return np.zeros(len(names), np.bool_)

    def unblocked(self, text: str, entities: Array) -> Array:
        """Those of some entities that a user has not blocked, outright or for this wording."""
        return entities

    def link_probability(self, names: Array, shapes: Array) -> Array:
        """How likely each name is to be a link where it is written in the given `Shape`."""
        return self._link_probability[names, shapes].astype(np.float64)

    def frequency(self, names: Array) -> Array:
        """In how many of the knowledge base's texts each name occurs; `counts["texts"]` is their number."""
        return self._frequency[names]
