"""The lexicon of an index with users' own names, built in or laid over it.

A name that a user gave has no links to speak for it. So wherever a text writes it as the user would,
it has only the user's senses, and is likely to be a link.
"""

import re
from collections import defaultdict
from dataclasses import fields
from itertools import chain, pairwise

import numpy as np

from ..names.flags import Origin, Shape
from ..names.inflections import COLUMNS, Inflections
from ..names.matcher import Matches
from ..names.table import QUALIFIED_LABEL
from ..names.titles import CONCEPT_MARK
from ..names.tokens import OPENS_SENTENCE, OPENS_TEXT, Tokens, shapes_of, tokenise, tokenise_many
from ..util.arrays import Array, Ragged, offsets_of, spans
from .columns import Columns
from .lexicon import Lexicon, Senses, whole_name
from .overlay import Overlay
from .tables import Table

OWN_LINK_PROBABILITY = 0.5

_EXTRA = int(Origin.OWN | Origin.EXTRA)


class OwnLexicon(Lexicon):
    """Extra names that the index lacks are numbered on from its own."""

    def __init__(self, table: Table, columns: Columns, overlay: Overlay, language: str) -> None:
        super().__init__(table, columns)
        self._stored = Lexicon(table, columns)
        self._concepts = columns.strings("titles").starting_with(CONCEPT_MARK)
        self._unassignable = np.flatnonzero(~columns["assignable"] if "assignable" in columns else False)
        self._new: dict[str, list[str]] = defaultdict(list)  # by their longest word
        blocked = [(name, entity) for name, entity in overlay.blocked if name]
        given = [(name, entity, Origin.TITLE) for name, entity in overlay.names]
        given += [
            (bare[1], entity, Origin.QUALIFIED)
            for name, entity in overlay.names
            if (bare := re.match(QUALIFIED_LABEL, name))
        ]
        texts = [name for name, _, _ in given] + [name for name, _ in blocked]
        tokens, bounds = tokenise_many([" ".join(text.split()) for text in texts])
        names, shapes = self._number(tokens, bounds)

        spellings: dict[tuple[int, int], int] = defaultdict(int)
        origins: dict[tuple[int, int], int] = defaultdict(lambda: _EXTRA)
        for name, shape, (_, entity, origin) in zip(names, shapes, given, strict=False):
            spellings[name, entity] |= 1 << shape
            origins[name, entity] |= origin
        extra = sorted(((*pair, spellings[pair], origins[pair]) for pair in origins), key=lambda row: row[0])
        self._extra_names, self._extra_entities, self._extra_spellings, self._extra_origins = (
            np.array(extra, np.int64).reshape(-1, 4).T.copy()
        )
        pairs = list(zip(names[len(given) :], (entity for _, entity in blocked), strict=True))
        self._blocked_names = frozenset(name for name, entity in pairs if entity is None)
        self._blocked_pairs = frozenset(pair for pair in pairs if pair[1] is not None)
        self._blocked_entities = frozenset(entity for name, entity in overlay.blocked if not name)
        self._blocks = bool(overlay.blocked)
        self._stop_words = tokenise_many(list(columns.strings("stop-words")))[0].hashes
        self._language = language
        self._named_in_blocks = np.array([name for name, _ in pairs], np.int64)
        labels = np.array(names[: len(given)], np.int64)
        tables = [Inflections.of(tokens, bounds[: len(given) + 1], labels, language)]
        if COLUMNS[0] in columns:
            tables.append(Inflections(*(columns[name] for name in COLUMNS)))
        self._inflections = [table for table in tables if len(table.keys)]

    def _number(self, tokens: Tokens, bounds: Array) -> tuple[list[int], list[int]]:
        """The id and the `Shape` of each text. One without tokens gets an id that nothing matches."""
        text, found = tokens.normalised(), self._stored.match(tokens)
        firsts = tokens.starts.searchsorted(found.starts)
        places = zip(firsts.tolist(), (firsts + found.lengths).tolist(), strict=True)
        stored = dict(zip(places, found.names.tolist(), strict=True))
        new: dict[str, int] = {}
        names = []
        for first, end in pairwise(bounds.tolist()):
            name = stored.get((first, end))
            if name is None:
                words = text[tokens.positions[first] + 1 : tokens.positions[end]]
                name = new.setdefault(words, len(self._stored) + len(new))
            names.append(name)
        for words, name in new.items():
            if words:
                self._new[max(words.split(" "), key=len)].append(f"{words}\t{name}\t")
        shapes, filled = np.zeros(len(names), np.uint8), np.diff(bounds) > 0
        shapes[filled] = shapes_of(tokens.flags, bounds[:-1][filled], bounds[1:][filled])
        return names, shapes.tolist()

    def _candidates(self, tokens: Tokens) -> str:
        words = filter(self._new.__contains__, set(tokens.normalised().split(" ")))
        return super()._candidates(tokens) + "".join(chain(*map(self._new.__getitem__, words)))

    def match(self, tokens: Tokens) -> Matches:
        """Names that are left with no sense are not found."""
        matches = super().match(tokens)
        for inflections in self._inflections if len(tokens) else ():
            matches = self._joined(matches, inflections.match(tokens, self._language, self._stop_words))
        matches = matches.take(np.diff(self.senses_as_written(matches.names, matches.shapes).offsets) > 0)
        return matches.take(~self._is_function_word(matches, tokens))

    def _joined(self, exact: Matches, inflected: Matches) -> Matches:
        """An inflected label takes the place of a name of the dumps, other than an acronym.

        It never takes the place of another label, or of a blocked name.
        """
        is_firm = self.is_own(exact.names, exact.shapes) | np.isin(exact.names, self._named_in_blocks)
        is_firm |= (exact.shapes >= Shape.MIXED) & (exact.lengths == 1)
        parts = exact.take(is_firm), inflected.take(self.is_own(inflected.names, inflected.shapes)), exact
        every = Matches(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Matches)))
        places = (every.starts.astype(np.int64) << 16) - every.lengths
        return every.take(np.unique(places, return_index=True)[1])

    def _is_function_word(self, matches: Matches, tokens: Tokens) -> Array:
        """Whether a user's name, such as Will, is only a stop word here: "it will rain", "Will it rain?"."""
        firsts = tokens.starts.searchsorted(matches.starts)
        is_stop = np.append(np.isin(tokens.hashes, self._stop_words), False)
        doubtful = is_stop[firsts] & (matches.lengths == 1) & (matches.shapes <= Shape.INITIAL)
        if not doubtful.any():
            return np.zeros(len(matches), np.bool_)
        capital, opens = matches.shapes == Shape.INITIAL, tokens.flags[firsts] & OPENS_SENTENCE > 0
        texts = np.cumsum(tokens.flags & OPENS_TEXT > 0)
        uses = texts[firsts] << 32 | matches.names
        is_last = np.diff(texts, append=-1)[firsts] != 0
        is_name = capital & (np.isin(uses, uses[capital & ~opens]) | ~is_stop[firsts + 1] | is_last)
        is_name |= np.bincount(texts)[texts[firsts]] == 1
        mask: Array = doubtful & ~is_name & self.is_own(matches.names, matches.shapes)
        return mask

    def senses(self, names: Array, limit: int | None = None) -> Senses:
        known = np.flatnonzero(names < len(self._stored))
        stored = self._stored.senses(names[known])
        starts = self._extra_names.searchsorted(names)
        counts = self._extra_names.searchsorted(names, "right") - starts
        extra = Ragged(*spans(starts, counts))
        rows = extra.values
        owners = np.concatenate((extra.rows(), known[stored.owners()]))
        order = owners.argsort(kind="stable")

        def joined(first: Array, rest: Array) -> Array:
            return np.concatenate((first.astype(rest.dtype), rest))[order]

        senses = Senses(
            offsets_of(np.bincount(owners, minlength=len(names))),
            joined(self._extra_entities[rows], stored.entities),
            joined(np.zeros((len(rows), len(Shape))), stored.links),
            joined(self._extra_origins[rows], stored.origins),
            joined(self._extra_spellings[rows], stored.spellings),
        )
        if self._blocks:
            pairs = zip(names[senses.owners()].tolist(), senses.entities.tolist(), strict=True)
            senses = senses.filter(~np.fromiter(map(self._is_blocked, pairs), np.bool_))
        return senses.first(limit)

    def _is_blocked(self, pair: tuple[int | None, int]) -> bool:
        name, entity = pair
        return name in self._blocked_names or entity in self._blocked_entities or pair in self._blocked_pairs

    def unblocked(self, text: str, entities: Array) -> Array:
        entities = entities[~np.isin(entities, self._unassignable)]
        if not self._blocks:
            return entities
        tokens = tokenise(text)
        name = whole_name(super().match(tokens), tokens)
        return entities[[not self._is_blocked((name, entity)) for entity in entities.tolist()]]

    def senses_as_written(self, names: Array, shapes: Array, limit: int | None = None) -> Senses:
        senses = self.senses(names)
        owners, origins = senses.owners(), senses.origins
        own, shape = origins & Origin.OWN > 0, shapes[owners].astype(np.uint8)
        if not own.any():
            return senses.first(limit)
        # "IT" is not "it", and "Apple" leaves "apple" to any other sense.
        shared = np.bincount(owners, ~own, len(names))[owners] > 0
        is_acronym = senses.spellings == 1 << Shape.UPPER
        loosely = ~is_acronym & ~(shared & (shape == Shape.LOWER))
        fits = own & ((senses.spellings >> shape & 1 > 0) | loosely)
        # Extra names beat preferred labels, then aliases, labels without their qualifiers, and the dumps.
        kinds = [origins & origin > 0 for origin in (Origin.TITLE, Origin.REDIRECT)]
        ranks = fits * (np.select(kinds, [3, 2], 1) + (origins & Origin.EXTRA))
        is_concept = (senses.entities >= self._concepts.start) & (senses.entities < self._concepts.stop)
        only_own = is_concept | (origins & Origin.EXTRA > 0) | (is_acronym & (origins & Origin.ANCHOR == 0))
        ranks[own & ~fits & only_own] = -1
        best = np.zeros(len(names), np.int64)
        np.maximum.at(best, owners, ranks)
        origins[~fits] &= ~np.uint8(Origin.OWN)
        kept = ranks == best[owners]
        # A label without its qualifier acts as an alias, or lists its concepts if it has several.
        rivals = np.bincount(owners, kept, len(names))[owners] > 1
        bare = fits & ~kinds[0] & ~kinds[1]
        origins[bare] |= np.where(rivals[bare], Origin.DISAMBIGUATION, Origin.REDIRECT).astype(origins.dtype)
        return senses.filter(kept).first(limit)

    def is_own(self, names: Array, shapes: Array) -> Array:
        senses = self.senses_as_written(names, shapes)
        own = np.bincount(senses.owners(), senses.origins & Origin.OWN, len(names)) > 0
        is_stop_word = (shapes == Shape.LOWER) & (self._stored_probability(names, shapes) == 0)
        mask: Array = own & ~is_stop_word
        return mask

    def _stored_probability(self, names: Array, shapes: Array) -> Array:
        probability, known = np.full(len(names), OWN_LINK_PROBABILITY), names < len(self._stored)
        probability[known] = self._stored.link_probability(names[known], shapes[known])
        return probability

    def link_probability(self, names: Array, shapes: Array) -> Array:
        least = OWN_LINK_PROBABILITY * self.is_own(names, shapes)
        probability: Array = np.maximum(self._stored_probability(names, shapes), least)
        return probability

    def frequency(self, names: Array) -> Array:
        frequency, known = np.zeros(len(names), np.uint32), names < len(self._stored)
        frequency[known] = self._stored.frequency(names[known])
        return frequency
