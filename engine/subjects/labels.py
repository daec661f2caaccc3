"""The labels of an index's own concepts, and where a text has them in any inflection."""

import re
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.names.terms import TermKeys
from kbindex.names.titles import CONCEPT_MARK
from kbindex.names.tokens import (
    HAS_LETTER,
    HAS_LOWER,
    INSIDE_WORD,
    LATER_UPPER,
    OPENS_PARAGRAPH,
    OPENS_SENTENCE,
    OPENS_UNIT,
    Tokens,
    tokenise_many,
)
from kbindex.util.arrays import Array, Ragged, offsets_of, run_starts, spans

_QUALIFIER = re.compile(r"(?<=\S) \([^()]*\)$")
_LONGEST = 10  # tokens of a label that is looked for
_ENDING = 2  # letters by which an inflection may be longer or shorter; more suggests a derived word
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BREAKS = OPENS_PARAGRAPH | OPENS_SENTENCE | OPENS_UNIT


@dataclass(frozen=True, slots=True)
class LabelMatches:
    """The places where a text names entities, as parallel arrays."""

    entities: Array
    starts: Array
    ends: Array
    words: Array
    certainty: Array  # that the words mean this entity
    preferred: Array  # how good a name for it they are
    faithful: Array  # they are its label or an inflection, and do not merely share its stems
    nested: Array  # they are part of a longer label

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [each.name for each in fields(self)]
        return type(self)(*(np.append(getattr(self, name), getattr(other, name)) for name in names))


class Labels:
    """A label matches if its stems occur in order. Its content words alone may also occur in any order."""

    def __init__(self, index: Index) -> None:
        self.concepts = index.titles.starting_with(CONCEPT_MARK)
        self.stems_of = TermKeys(index.manifest.language, (), cache_bits=17)
        self._stop_words = np.unique(tokenise_many(list(index.columns.strings("stop-words")))[0].hashes)
        texts, self._entities, self._preferred = _labels_of(index, self.concepts)
        tokens, bounds = tokenise_many([_QUALIFIER.sub("", text) for text in texts])
        stems = self.stems_of(tokens)
        is_content = self._is_content(tokens, stems)
        firsts, self._lengths = bounds[:-1], np.diff(bounds)
        owners = np.arange(len(texts)).repeat(self._lengths)

        def total(values: Array) -> Array:
            sums: Array = np.diff(_running(values)[bounds])
            return sums

        self._letters = total(tokens.ends - tokens.starts)
        self._is_acronym = (total(tokens.flags & HAS_LOWER) == 0) & (total(tokens.flags & LATER_UPPER) > 0)
        self._written = total(tokens.hashes)
        ordered = total(_symbols(tokens, stems) * _powers(np.arange(len(tokens)) - firsts[owners]))
        self._ordered = _Table(ordered, (self._lengths > 0) & (self._lengths <= _LONGEST))
        # "Vitamin A" and "back pain" would lose their sense with their stop words.
        edges = np.append(is_content, False)
        is_free = (total(is_content) > 1) & edges[firsts] & edges[bounds[1:] - 1]
        self._unordered = _Table(total(stems * is_content), is_free)

        # Rows are sorted by entity, with a preferred label first.
        main = run_starts(self._entities)[owners] & is_content
        counts = np.bincount(self._entities[owners[main]] - self.concepts.start, minlength=len(self.concepts))
        self.words = Ragged(offsets_of(counts), stems[main])  # the content stems of each concept's label
        # Longer words tend to be more specific, and a word that many labels share is a field of its own.
        letters = (tokens.ends - tokens.starts)[main]
        self.letters = np.bincount(self.words.rows(), letters, len(self.concepts))
        _, which, shared = np.unique(self.words.values, return_inverse=True, return_counts=True)
        self.sharing = np.bincount(self.words.rows(), np.log(shared)[which], len(self.concepts))

    def _is_content(self, tokens: Tokens, stems: Array) -> Array:
        is_content: Array = stems > 0
        if len(self._stop_words):
            nearest = self._stop_words.take(self._stop_words.searchsorted(tokens.hashes), mode="clip")
            is_content &= nearest != tokens.hashes
        return is_content

    def find(self, tokens: Tokens, stems: Array) -> LabelMatches:
        is_content = self._is_content(tokens, stems)
        units = np.cumsum(tokens.flags & _BREAKS > 0)
        strict = self._in_order(_symbols(tokens, stems), units)
        loose = self._in_any_order(stems, is_content, units + np.cumsum(stems == 0))
        labels, firsts, ends = (np.append(a, b) for a, b in zip(strict, loose, strict=True))
        in_order = np.arange(len(labels)) < len(strict[0])

        def total(values: Array) -> Array:
            running = _running(values)
            sums: Array = running[ends] - running[firsts]
            return sums

        is_exact = total(tokens.hashes) == self._written[labels]
        in_capitals = total(tokens.flags & HAS_LOWER) == 0
        kept = np.where(self._is_acronym[labels], is_exact & in_capitals, total(is_content) > 0)
        kept |= is_exact & (ends - firsts > 1)
        kept &= (tokens.flags[firsts] & INSIDE_WORD == 0) & (total(tokens.flags & HAS_LETTER) > 0)
        change = np.abs(total(tokens.ends - tokens.starts).astype(int) - self._letters[labels].astype(int))
        faithful = in_order * np.where(is_exact, 1, np.maximum(1 - change / (_ENDING + 1), 0) * (change > 0))

        # One occurrence for each concept and place, by its best label.
        entities, preferred = self._entities[labels], self._preferred[labels]
        rows = np.lexsort((~preferred, 1 - faithful, entities, -ends, firsts))
        rows = rows[kept[rows]]
        opens = run_starts(firsts[rows]) | run_starts(ends[rows])
        distinct = opens | run_starts(entities[rows])
        rows, opens = rows[distinct], opens[distinct]
        places = np.cumsum(opens) - 1
        reach = ends[rows][opens]
        nested = np.append(0, np.maximum.accumulate(reach))[:-1] >= reach
        return LabelMatches(
            entities[rows],
            tokens.starts[firsts[rows]],
            tokens.ends[ends[rows] - 1],
            (ends - firsts)[rows],
            1 / np.bincount(places)[places],
            preferred[rows],
            faithful[rows],
            nested[places],
        )

    def _in_order(self, symbols: Array, units: Array) -> tuple[Array, Array, Array]:
        """Each match's label, first token and end."""
        window = np.arange(len(symbols))[:, None] + np.arange(min(_LONGEST, len(symbols)))
        keys = np.cumsum(symbols.take(window, mode="clip") * _POWERS[: window.shape[1]], axis=1)
        firsts, extra = (np.append(units, -1).take(window, mode="clip") == units[:, None]).nonzero()
        found, labels = self._ordered.find(keys[firsts, extra])
        return labels, firsts[found], (firsts + extra + 1)[found]

    def _in_any_order(self, stems: Array, is_content: Array, units: Array) -> tuple[Array, Array, Array]:
        """As in "management of the forests". Two stop words may stand among up to four others."""
        content = is_content.nonzero()[0]
        window = np.arange(len(content))[:, None] + np.arange(4)
        places = content.take(window, mode="clip")
        fits = (window < len(content)) & (units[places] == units[content, None])
        fits &= places - content[:, None] <= np.arange(4) + 2
        firsts, extra = fits.nonzero()
        found, labels = self._unordered.find(np.cumsum(stems[places], axis=1)[firsts, extra])
        return labels, content[firsts[found]], places[firsts, extra][found] + 1


class _Table:
    """Labels by their keys, which several may share."""

    def __init__(self, keys: Array, kept: Array) -> None:
        self._labels = kept.nonzero()[0][np.argsort(keys[kept], kind="stable")]
        self._keys = keys[self._labels]
        self._may_hold = np.zeros(1 << 20, np.bool_)  # spares most keys the search
        self._may_hold[self._keys >> np.uint64(44)] = True

    def find(self, keys: Array) -> tuple[Array, Array]:
        """For each hit, the position of its key and its label."""
        tried = self._may_hold[keys >> np.uint64(44)].nonzero()[0]
        firsts = self._keys.searchsorted(keys[tried])
        counts = self._keys.searchsorted(keys[tried], "right") - firsts
        return tried.repeat(counts), self._labels[spans(firsts, counts)[1]]


def _labels_of(index: Index, concepts: range) -> tuple[list[str], Array, Array]:
    """The text, the entity and the rank of each label. An index of format 1 has only the titles."""
    columns = index.columns
    if "own-labels" in columns:
        entities, preferred = columns["own-label-entities"], columns["own-label-preferred"]
        texts = columns.strings("own-labels").take(np.arange(len(entities)))
    else:
        entities, preferred = np.array(concepts, np.int64), np.ones(len(concepts), np.bool_)
        texts = [index.title(entity).replace("_", " ") for entity in concepts]
    texts += [name for name, _ in index.overlay.names]
    entities = np.append(entities, np.array([entity for _, entity in index.overlay.names], np.int64))
    preferred = np.append(preferred, np.zeros(len(index.overlay.names), np.bool_))
    rows = np.lexsort((~preferred, entities))
    rows = rows[(entities[rows] >= concepts.start) & (entities[rows] < concepts.stop)]
    return [texts[row] for row in rows.tolist()], entities[rows], preferred[rows]


def _symbols(tokens: Tokens, stems: Array) -> Array:
    """Punctuation has no stem, and stands for itself."""
    return np.where(stems > 0, stems, tokens.hashes)


def _running(values: Array) -> Array:
    """Sums from 0 on, which wrap around."""
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, dtype=np.uint64, out=sums[1:])
    return sums


def _powers(exponents: Array) -> Array:
    powers: Array = _MIXER ** exponents.astype(np.uint64)
    return powers


_POWERS = _powers(np.arange(_LONGEST))
