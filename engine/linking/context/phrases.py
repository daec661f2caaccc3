"""The phrases that the context linker considers, each with the names under which it may be read."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbindex.names.flags import Shape
from kbindex.names.matcher import Matches
from kbindex.names.tokens import FIRST_UPPER, HAS_LETTER, LATER_UPPER, shape_of
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ...text.document import Document
from ..spans import MatchColumns, columns_of
from .cues import BRACKET, IN, OPENS_SENTENCE, QUOTE, SUFFIX, THE, TITLE, find_cues

LEAST_LINK_PROBABILITY = 0.01

# A phrase's case is its `Shape`, or this where its capitals say nothing.
UNCASED = len(Shape)
LOWER, INITIAL, MIXED, UPPER = map(int, Shape)

# Readings: as written, a given span reworded, or an earlier name that the phrase shortens or abbreviates.
EXACT, REWORDED, SHORTENED, ABBREVIATED = range(4)

PHRASE = np.dtype(
    [
        *((field, np.int64) for field in ("start", "end", "first_token", "end_token", "case")),
        ("link_probability", np.float64),
        ("outer_probability", np.float64),  # that of the likeliest phrase around this one
        ("neighbours", np.int64),  # capitalised words beside it, which suggest a longer name
        ("cues", np.int64),  # of the token before it, and a `TITLE` or `SUFFIX` at its edge
        ("partial_name", np.bool_),  # it ended a longer name that the index lacks
        *((field, np.bool_) for field in ("own", "given", "stop_edge")),
    ],
    align=True,
)
READING = np.dtype([(field, np.int64) for field in ("phrase", "name", "shape", "kind")])

_NEARBY = 16  # earlier phrases among which those around a phrase are sought
_LEAST_NAME_PROBABILITY = 0.2  # stands in for capitals where a text has none


class _TokenColumns(NamedTuple):
    starts: Array
    ends: Array
    flags: Array
    hashes: Array
    terms: Array  # negative for a stop word or a mark
    cues: Array


class _LinkProbabilities(NamedTuple):
    as_written: Array
    lower_case: Array
    capitalised: Array


@dataclass(frozen=True, slots=True)
class Phrases:
    """In text order, the longest first. Readings are in the order of their phrases."""

    rows: Array  # `PHRASE`
    readings: Array  # `READING`
    completions: dict[int, Array]  # by phrase: entities whose titles begin with it

    def between(self, first: int, end: int) -> "Phrases":
        if end - first == len(self.rows):
            return self
        # NumPy would copy the whole column for each search.
        low, high = (bisect_left(self.readings["phrase"], phrase) for phrase in (first, end))
        readings = self.readings[low:high].copy()
        readings["phrase"] -= first
        completions = {at - first: self.completions[at] for at in range(first, end) if at in self.completions}
        return Phrases(self.rows[first:end], readings, completions)


def find_phrases(document: Document, matches: Matches, is_given: Array | None = None) -> Phrases:
    """Keep the matches that may be links, and add later short forms. A given match may have name -1."""
    names, tokens = document.index.names, document.tokens
    if is_given is None:
        matches = Matches(*_with_bare_words(columns_of(matches), tokens.starts, tokens.ends, tokens.flags))
        is_given = np.zeros(len(matches), np.bool_)
    known = np.maximum(matches.names, 0)
    capitalised = np.where(matches.lengths > 1, MIXED, INITIAL)
    probabilities = _LinkProbabilities(
        names.link_probability(known, matches.shapes),
        names.link_probability(known, np.full(len(known), LOWER)),
        names.link_probability(known, capitalised),
    )
    cues, one_case = find_cues(tokens)
    rows, readings = _phrases(
        columns_of(matches),
        names.is_own(known, matches.shapes),
        is_given,
        probabilities,
        _TokenColumns(
            tokens.starts, tokens.ends, tokens.flags, tokens.hashes, document.content_terms.of_token, cues
        ),
        one_case,
    )
    return Phrases(rows, readings, {})


@kernel
def _with_bare_words(matches: MatchColumns, starts: Array, ends: Array, flags: Array) -> Array:
    """Add, with name -1, each word that is no name: it may be short for an earlier one."""
    names, match_starts, match_ends, lengths, shapes = matches
    found = np.zeros((5, len(names) + len(starts)), np.int64)
    count = match = 0
    for token in range(len(starts)):
        before = count
        while match < len(names) and match_starts[match] == starts[token]:
            found[0, count], found[1, count], found[2, count] = names[match], starts[token], match_ends[match]
            found[3, count], found[4, count] = lengths[match], shapes[match]
            count, match = count + 1, match + 1
        if flags[token] & HAS_LETTER and (count == before or found[3, count - 1] > 1):
            found[0, count], found[1, count], found[2, count] = -1, starts[token], ends[token]
            count += 1
    return found[:, :count].copy()


@kernel
def _phrases(
    matches: MatchColumns,
    own: Array,
    is_given: Array,
    probabilities: _LinkProbabilities,
    tokens: _TokenColumns,
    one_case: bool,
) -> tuple[Array, Array]:
    names, starts, ends = matches.names, matches.starts, matches.ends
    as_written, in_lower_case, capitalised = probabilities
    token_starts, token_ends, flags, hashes, terms, cues = tokens
    rows, readings = np.zeros(len(names), PHRASE), np.zeros(2 * len(names), READING)
    earlier = {np.uint64(0): (0, 0, 0)}  # a word -> the longer name that it stands for, its shape, and how
    count = read = first = reach = 0
    for match, name in enumerate(names):
        while first < len(flags) - 1 and token_ends[first] <= starts[match]:
            first += 1
        end = first + 1
        while end < len(flags) and token_starts[end] < ends[match]:
            end += 1
        shape, is_own = shape_of(flags, first, end), own[match] and name >= 0
        case = UNCASED if one_case or (shape == INITIAL and cues[first] & OPENS_SENTENCE) else shape
        uncased = np.sqrt(in_lower_case[match] * capitalised[match])
        probability = (uncased if case == UNCASED and not is_own else as_written[match]) * (name >= 0)

        longer, last = (-1, 0, EXACT), end - 1
        word = _short_form(tokens, first, end, starts[match], ends[match]) if is_given[match] else last
        is_word = word >= 0 and (first == last or is_given[match])
        if is_word and (one_case or shape != LOWER) and (end > reach or is_given[match]) and not is_own:
            longer = earlier[hashes[word]] if hashes[word] in earlier else longer  # noqa: SIM401
        longer_name, _, longer_kind = longer
        if end > reach and not one_case and _ends_longer_name(tokens, last) and longer_name < 0:
            earlier[hashes[last]] = (-1, 0, SHORTENED)
        usual = probability >= LEAST_LINK_PROBABILITY and ends[match] - starts[match] > 1
        usual = usual and _has_word(tokens, first, end, case)
        usual = usual and not _has_spare_word(matches, match, tokens, first, case)
        if not (is_given[match] or is_own or longer_name >= 0 or usual):
            continue

        row = rows[count]
        row["start"], row["end"] = starts[match], ends[match]
        row["first_token"], row["end_token"] = first, end
        row["case"], row["link_probability"] = case, probability
        row["own"], row["given"] = is_own, is_given[match]
        row["partial_name"] = longer_name < 0 and longer_kind == SHORTENED
        _note_surroundings(rows, count, tokens)
        read = _add_reading(readings, read, count, (name, shape, EXACT))
        read = _add_reading(readings, read, count, longer)
        count += 1
        if name >= 0 and first < last and end > reach:
            is_name = probability >= _LEAST_NAME_PROBABILITY if one_case else shape == MIXED
            for word in (first, last):
                if is_name and terms[word] >= 0 and (one_case or flags[word] & FIRST_UPPER):
                    earlier[hashes[word]], reach = (name, shape, SHORTENED), end
            if _defines_acronym(tokens, first, end):
                earlier[hashes[end + 1]], reach = (name, shape, ABBREVIATED), end
    return rows[:count], readings[:read]


@leaf
def _short_form(tokens: _TokenColumns, first: int, end: int, start: int, stop: int) -> int:
    """The one word of a given span that is not a title or a possessive, or -1."""
    starts, ends, cues = tokens.starts, tokens.ends, tokens.cues
    if starts[first] != start or ends[end - 1] != stop:
        return -1
    is_possessive = end - first > 2 and cues[end - 2] & QUOTE > 0 and ends[end - 1] - starts[end - 1] == 1
    word = end - 3 if is_possessive else end - 1
    return word if word == first or cues[word - 1] & TITLE else -1


@leaf
def _has_word(tokens: _TokenColumns, first: int, end: int, case: int) -> bool:
    """Stop words alone are a name only by their capitals, as in WHO."""
    flags, terms = tokens.flags, tokens.terms
    found = False
    for token in range(first, end):
        found |= flags[token] & HAS_LETTER > 0 and (terms[token] >= 0 or MIXED <= case <= UPPER)
    return found


@leaf
def _has_spare_word(matches: MatchColumns, match: int, tokens: _TokenColumns, first: int, case: int) -> bool:
    """Whether a match is a stop word and then a name, as "the UN" is and "The Hague" is not."""
    names, starts, ends = matches.names, matches.starts, matches.ends
    flags, terms, cues = tokens.flags, tokens.terms, tokens.cues
    if terms[first] >= 0 or first + 1 == len(terms):
        return False
    before_acronym = flags[first + 1] & LATER_UPPER > 0 and case != UNCASED
    if (
        flags[first] & FIRST_UPPER
        and case != UNCASED
        and not (before_acronym and cues[first] & OPENS_SENTENCE)
    ):
        return False
    for other in range(match + 1, len(names)):
        if starts[other] > tokens.starts[first + 1]:
            break
        if names[other] >= 0 and ends[other] == ends[match] and starts[other] > starts[match]:
            return True
    return False


@leaf
def _ends_longer_name(tokens: _TokenColumns, word: int) -> bool:
    flags, terms, cues = tokens.flags, tokens.terms, tokens.cues
    if word == 0 or terms[word - 1] < 0 or cues[word - 1] & TITLE:
        return False
    return bool(flags[word] & flags[word - 1] & FIRST_UPPER and not cues[word] & OPENS_SENTENCE)


@leaf
def _defines_acronym(tokens: _TokenColumns, first: int, end: int) -> bool:
    """Whether the words are followed by a bracket and a word in capitals, with about a letter for each."""
    flags = tokens.flags
    if end + 2 >= len(flags) or not tokens.cues[end] & BRACKET:
        return False
    words = 0
    for token in range(first, end):
        words += tokens.terms[token] >= 0
    spare = tokens.ends[end + 1] - tokens.starts[end + 1] - words
    return bool(flags[end + 1] & LATER_UPPER and not flags[end + 2] & HAS_LETTER and -1 <= spare <= 1)


@leaf
def _add_reading(readings: Array, at: int, phrase: int, reading: tuple[int, int, int]) -> int:
    name, shape, kind = reading
    if name < 0:
        return at
    row = readings[at]
    row["phrase"], row["name"], row["shape"], row["kind"] = phrase, name, shape, kind
    return at + 1


@leaf
def _note_surroundings(rows: Array, at: int, tokens: _TokenColumns) -> None:
    flags, terms, cues = tokens.flags, tokens.terms, tokens.cues
    row = rows[at]
    first, end = row["first_token"], row["end_token"]
    row["stop_edge"] = row["case"] != UPPER and (terms[first] < 0 or terms[end - 1] < 0)  # US is not "us"
    row["cues"] = cues[first - 1] & (THE | IN | TITLE) if first > 0 else 0
    if end - first > 1:
        row["cues"] |= cues[first] & TITLE | cues[end - 1] & SUFFIX
    if end < len(cues) and flags[end] & FIRST_UPPER:
        row["cues"] |= cues[end] & SUFFIX
    if INITIAL <= row["case"] <= UPPER:
        for token in (first - 1, end):
            if (
                0 <= token < len(cues)
                and terms[token] >= 0
                and not cues[token] & (OPENS_SENTENCE | TITLE | SUFFIX)
            ):
                row["neighbours"] += flags[token] & FIRST_UPPER > 0
    for before in range(max(at - _NEARBY, 0), at):
        if rows[before]["end"] >= row["end"]:
            row["outer_probability"] = max(row["outer_probability"], rows[before]["link_probability"])
