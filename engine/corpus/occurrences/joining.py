"""Join the variants of a name across documents. A short name joins a fuller one only if no other fits."""

from collections.abc import Callable

import numpy as np

from kbindex.util.arrays import Array, run_starts

from ...linking import NO_ENTITY
from ...linking.types import ORGANISATION, PERSON, PLACE, WORK
from .forms import ACRONYM, CAPITALS, COMPANY, LONG_ACRONYM, SEVERAL_WORDS, SHORTENINGS
from .keys import KeySet
from .recording import FAMILIAR, KINDS, SPELT_INITIALS

USUAL_SHARE = 0.8  # of the linked uses of a spelling, which makes an entity its usual sense in the corpus
LEAST_TYPED = 0.3  # share of a name's uses. The context gives no type for many
_NONE = -1


def commonest_kinds(owners: Array, kinds: Array, weights: Array, size: int) -> Array:
    """For each owner, the type that most of its typed forms have, or 0 if too few of its forms have it."""
    best, most = np.zeros(size, np.uint8), LEAST_TYPED * np.bincount(owners, weights, size)
    for kind in (PERSON, PLACE, ORGANISATION, WORK):
        own = np.flatnonzero(kinds == kind)
        votes = np.bincount(owners[own], weights[own], size)
        best[votes > most] = kind
        np.maximum(most, votes, out=most)
    return best


def inverted_names(column: Callable[[str], Array], uses: Array) -> Array:
    """The halves of pairs such as "Smith, John", where some document has that person the other way round."""
    inverted = column("inverted")
    halves = np.flatnonzero(inverted)
    if not len(halves):
        return halves
    people = np.flatnonzero((column("flags") & KINDS == PERSON) & (uses > 0))
    pairs = KeySet(inverted[halves])
    is_known = np.zeros(len(pairs) + 1, np.bool_)
    is_known[pairs.find(column(SHORTENINGS[1])[people])] = True
    return np.asarray(halves[is_known[pairs.find(inverted[halves])]])


class Joiner:
    """Numbers the entities, and after them the distinct spellings of unknown names. Each is a node.

    `column` gives a column of the forms, and `uses` the number of documents with each form.
    """

    def __init__(self, column: Callable[[str], Array], uses: Array) -> None:
        self._column, self._uses, self._flags = column, uses, column("flags")
        entities = column("entity")
        self._linked, unknown = np.flatnonzero(entities != NO_ENTITY), np.flatnonzero(entities == NO_ENTITY)
        self.nodes = np.zeros(len(uses), np.int32)  # of each form
        linked, self._whole = entities[self._linked], column("whole")
        is_linked = np.zeros(int(linked.max(initial=0)) + 1, np.bool_)
        is_linked[linked] = True
        self.entities, self.nodes[self._linked] = np.flatnonzero(is_linked), is_linked.cumsum()[linked] - 1
        self.spellings = KeySet(self._whole[unknown])
        self._first = len(self.entities)
        self.nodes[unknown] = self._first + self.spellings.find(self._whole[unknown])
        size = self._first + len(self.spellings)
        self.heads = np.arange(size, dtype=np.int32)  # the node that each has joined, or itself
        self._kinds = commonest_kinds(self.nodes, self._flags & KINDS, uses, size)
        self._node_uses = np.bincount(self.nodes, uses, size)
        self._node_flags = np.zeros(size, np.uint16)
        np.bitwise_or.at(self._node_flags, self.nodes, self._flags)

        written = column("written")
        self._join_entities(unknown, written)
        for shortening in SHORTENINGS:
            self._join_people(shortening)
        self._join_short_names(written)

    def _join_entities(self, unknown: Array, written: Array) -> None:
        """A spelling that the corpus mostly links to one entity. One word is too weak for a person."""
        whole, linked = self._whole, self._linked[written[self._linked] > 0]
        titled = linked[(self._flags[linked] & SEVERAL_WORDS > 0) & (whole[linked] != written[linked])]
        # Each spelling looks for itself, and a company's for its core too.
        companies = unknown[self._flags[unknown] & COMPANY > 0]
        cores = self._column("core")[companies]
        forms, keys = np.concatenate((linked, titled)), np.concatenate((written[linked], whole[titled]))
        sought = (self.spellings.find(keys) >= 0) | (KeySet(cores).find(keys) >= 0)
        keys, senses, uses = _usual(keys[sought], self.nodes[forms[sought]], self._uses[forms[sought]])
        at, places = np.full(len(self.spellings), _NONE), self.spellings.find(keys)
        at[self.nodes[companies] - self._first] = KeySet(keys).find(cores)
        at[places[places >= 0]] = np.flatnonzero(places >= 0)
        found = np.flatnonzero(at >= 0)
        nodes, senses, uses = found + self._first, senses[at[found]], uses[at[found]]
        own, theirs, flags = self._kinds[nodes], self._kinds[senses], self._node_flags[nodes]
        agrees = (own == theirs) | (own == 0) | (theirs == 0)
        short, long = (
            np.isin(keys[at[found]], written[self._flags & each > 0])
            for each in (ACRONYM, LONG_ACRONYM | SPELT_INITIALS)
        )
        is_acronym, lead = long | (short & (flags & CAPITALS > 0)), uses - self._node_uses[nodes]
        is_usual = (theirs != PERSON) & (is_acronym | (agrees & (lead >= 0)))
        # Where the entity has namesakes, the linker may have been right to leave the name alone.
        is_same = (flags & self._node_flags[senses] & FAMILIAR == 0) | (lead > 0)
        fits = np.select([flags & COMPANY > 0, flags & SEVERAL_WORDS > 0], [agrees, is_same], is_usual)
        self.heads[nodes[fits]] = senses[fits]

    def _join_people(self, shortening: str) -> None:
        """A name that is written as this shortening joins the only person who has it."""
        keys = self._column(shortening)
        people = np.flatnonzero(keys)
        keys, nodes = keys[people], self.nodes[people]
        is_short = (keys == self._whole[people]) & (nodes >= self._first)
        nodes, keys = nodes[~is_short], keys[~is_short]
        # Without initials, a name of no known type might be the World Junior Championship.
        takes = (self._kinds[nodes] == PERSON) | (shortening in SHORTENINGS[2:])
        seekers, heads = self._only_bearers(keys, nodes, takes)
        fits = (self._node_flags[seekers] & SEVERAL_WORDS > 0) & (self._kinds[seekers] <= PERSON)
        self._join(seekers[fits], heads[fits])

    def _join_short_names(self, written: Array) -> None:
        """Surnames, companies without their suffixes, and the short forms and acronyms that a text gives.

        A given name or a link's wording takes in no name, but does make it ambiguous.
        """
        surnames, kinds = self._column("surname"), self._kinds[self.nodes]
        is_unknown, people = self.nodes >= self._first, np.flatnonzero(surnames)
        companies = np.flatnonzero(is_unknown & (self._flags & COMPANY > 0))
        short = np.flatnonzero((written > 0) & (~is_unknown | (written != self._whole)))
        bearers = (
            (surnames[people], people, kinds[people] == PERSON),
            (self._column("given")[people], people, np.zeros(len(people), np.bool_)),
            (self._column("core")[companies], companies, np.ones(len(companies), np.bool_)),
            (written[short], short, is_unknown[short] & (kinds[short] != PERSON)),
        )
        keys, forms, takes = map(np.concatenate, zip(*bearers, strict=True))
        seekers, heads = self._only_bearers(keys, self.nodes[forms], takes)
        own, theirs, flags = self._kinds[seekers], self._kinds[heads], self._node_flags[seekers]
        fits = (own == theirs) | (own == 0) | (theirs == 0)
        # A word with other senses, such as Church, must be used as the fuller name is, and no more often.
        is_likely = (own == theirs) & (self._node_uses[seekers] <= self._node_uses[heads])
        fits &= (flags & FAMILIAR == 0) | is_likely | ((flags & CAPITALS > 0) & (theirs != PERSON))
        self._join(seekers[fits], heads[fits])

    def _only_bearers(self, keys: Array, nodes: Array, takes: Array) -> tuple[Array, Array]:
        """The unjoined spellings that are the key of just one other group, which takes them, and its head."""
        at = self.spellings.find(keys)
        found = np.flatnonzero(at >= 0)
        seekers, heads, takes = at[found] + self._first, self.heads[nodes[found]], takes[found]
        free = (self.heads[seekers] == seekers) & (heads != seekers)
        seekers, heads, takes = seekers[free], heads[free], takes[free]
        chosen = np.full(len(self.heads), _NONE, np.int32)
        chosen[seekers[takes]] = heads[takes]
        chosen[seekers[chosen[seekers] != heads]] = _NONE
        seekers = np.flatnonzero(chosen != _NONE)
        seekers = seekers[chosen[chosen[seekers]] == _NONE]  # its bearer must stay the head
        return seekers, chosen[seekers]

    def _join(self, nodes: Array, heads: Array) -> None:
        self.heads[nodes] = heads
        self.heads = self.heads[self.heads]


def _usual(keys: Array, nodes: Array, uses: Array) -> tuple[Array, Array, Array]:
    """The sorted keys that have a usual node, with that node and its uses of the key."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    pairs = numbers << 32 | nodes
    order = pairs.argsort()
    starts = np.flatnonzero(run_starts(pairs[order]))
    firsts, pair_uses = order[starts], np.add.reduceat(uses[order], starts)
    usual = pair_uses >= USUAL_SHARE * np.bincount(numbers, uses)[numbers[firsts]]
    return distinct[numbers[firsts[usual]]], nodes[firsts[usual]], pair_uses[usual]
