"""The phrases that the context linker considers, each with the names under which it may be read."""

from dataclasses import dataclass

import numpy as np

from kbindex.arrays import Array
from kbindex.jit import kernel, leaf
from kbindex.names.flags import Shape
from kbindex.names.matcher import Matches
from kbindex.names.tokens import (
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    LATER_UPPER,
    OPENS_PARAGRAPH,
    shape_of,
    tokenise,
)

from ..text.document import Document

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
        *((field, np.bool_) for field in ("own", "given", "stop_edge", "after_in", "after_the")),
    ],
    align=True,
)
READING = np.dtype([(field, np.int64) for field in ("phrase", "name", "shape", "kind")])

_CUES = tokenise("( the in at near . ! ? : \" '").hashes
_BRACKET, _THE, _PLACE_CUES, _STOPS, _QUOTES = 0, 1, 2, 5, 9  # where each kind begins in `_CUES`
_LEAST_SHOUTED_WORDS = 3
_LEAST_NAME_PROBABILITY = 0.2  # stands in for capitals where a text has none


@dataclass(frozen=True, slots=True)
class Phrases:
    """In text order, the longest first. Readings are in the order of their phrases."""

    rows: Array  # `PHRASE`
    readings: Array  # `READING`
    completions: dict[int, Array]  # by phrase: entities whose titles begin with it

    def between(self, first: int, end: int) -> "Phrases":
        if end - first == len(self.rows):
            return self
        # A search of the field's view would copy the whole column each time.
        low, high = _readings_from(self.readings, first), _readings_from(self.readings, end)
        readings = self.readings[low:high].copy()
        readings["phrase"] -= first
        completions = {at - first: self.completions[at] for at in range(first, end) if at in self.completions}
        return Phrases(self.rows[first:end], readings, completions)


@kernel
def _readings_from(readings: Array, phrase: int) -> int:
    low, high = 0, len(readings)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if readings[middle]["phrase"] < phrase else (low, middle)
    return low


def find_phrases(document: Document, matches: Matches, is_given: Array | None = None) -> Phrases:
    """Keep the matches that may be links, and add later short forms. A given match may have name -1."""
    names, tokens = document.index.names, document.tokens
    if is_given is None:
        matches = Matches(*_with_bare_words(_columns(matches), tokens.starts, tokens.ends, tokens.traits))
        is_given = np.zeros(len(matches), np.bool_)
    known = np.maximum(matches.names, 0)
    capitalised = np.where(matches.lengths > 1, MIXED, INITIAL)
    probabilities = (
        names.link_probability(known, matches.shapes),
        names.link_probability(known, np.zeros_like(capitalised)),
        names.link_probability(known, capitalised),
    )
    rows, readings = _phrases(
        (matches.names, matches.starts, matches.ends, names.is_own(known, matches.shapes), is_given),
        probabilities,
        (tokens.starts, tokens.ends, tokens.traits, tokens.hashes, document.terms.of_token),
        _CUES,
    )
    return Phrases(rows, readings, {})


def _columns(matches: Matches) -> tuple[Array, ...]:
    return matches.names, matches.starts, matches.ends, matches.lengths, matches.shapes


@kernel
def _with_bare_words(matches: tuple[Array, ...], starts: Array, ends: Array, traits: Array) -> Array:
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
        if traits[token] & HAS_LETTER and (count == before or found[3, count - 1] > 1):
            found[0, count], found[1, count], found[2, count] = -1, starts[token], ends[token]
            count += 1
    return found[:, :count].copy()


@kernel
def _cases(traits: Array, hashes: Array, cues: Array) -> tuple[bool, Array]:
    """Whether the text is all in one case, and which of its tokens open a sentence."""
    opens, opening, seen, words = np.zeros(len(traits), np.bool_), True, 0, 0
    for token in range(len(traits)):
        opens[token] = opening or traits[token] & OPENS_PARAGRAPH > 0
        seen, words = seen | traits[token], words + (traits[token] & HAS_LETTER > 0)
        opening = opens[token] and _is_among(hashes[token], cues, _QUOTES, len(cues))
        opening |= _is_among(hashes[token], cues, _STOPS, _QUOTES)
        if opening and token > 0 and not traits[token - 1] & HAS_LOWER and traits[token - 1] & FIRST_UPPER:
            opening = traits[token - 1] & LATER_UPPER > 0  # the full stop of an initial ends nothing
    shouts = not seen & HAS_LOWER and words >= _LEAST_SHOUTED_WORDS
    return shouts or not seen & (FIRST_UPPER | LATER_UPPER), opens


@leaf
def _is_among(word: np.uint64, cues: Array, first: int, end: int) -> bool:
    found = False
    for cue in range(first, end):
        found |= word == cues[cue]
    return found


@kernel
def _phrases(
    matches: tuple[Array, ...], probabilities: tuple[Array, ...], tokens: tuple[Array, ...], cues: Array
) -> tuple[Array, Array]:
    names, starts, ends, own, is_given = matches
    as_written, in_lower_case, capitalised = probabilities
    token_starts, token_ends, traits, hashes, terms = tokens
    one_case, opens = _cases(traits, hashes, cues)
    rows = np.zeros(len(names), PHRASE)
    readings = np.zeros(2 * len(names), READING)
    earlier = {np.uint64(0): (0, 0, 0)}  # a word -> the longer name that it stands for, its shape, and how
    count = read = first = reach = 0
    for match in range(len(names)):
        while first < len(traits) - 1 and token_ends[first] <= starts[match]:
            first += 1
        end = first + 1
        while end < len(traits) and token_starts[end] < ends[match]:
            end += 1
        shape = shape_of(traits, first, end)
        case = UNCASED if one_case or (shape == INITIAL and opens[first]) else shape
        probability = as_written[match]
        if case == UNCASED and not own[match]:
            probability = np.sqrt(in_lower_case[match] * capitalised[match])
        if names[match] < 0:
            probability = 0.0
        is_short = end == first + 1 and (one_case or shape != LOWER) and hashes[first] in earlier
        is_short &= end > reach or is_given[match]
        usual = probability >= LEAST_LINK_PROBABILITY and ends[match] - starts[match] > 1
        is_own = own[match] and names[match] >= 0
        if not (is_given[match] or is_own or is_short or (usual and _has_word(tokens, first, end, case))):
            continue

        row = rows[count]
        row["start"], row["end"], row["first_token"], row["end_token"] = (
            starts[match],
            ends[match],
            first,
            end,
        )
        row["case"], row["link_probability"] = case, probability
        row["own"], row["given"] = is_own, is_given[match]
        _note_surroundings(rows, count, tokens, opens, cues)
        if names[match] >= 0:
            read = _add_reading(readings, read, count, (names[match], shape, EXACT))
        if is_short and not is_own:
            read = _add_reading(readings, read, count, earlier[hashes[first]])
        is_name = probability >= _LEAST_NAME_PROBABILITY if one_case else shape == MIXED
        if is_name and names[match] >= 0 and end > max(first + 1, reach):
            reach = end
            for word in (first, end - 1):
                if terms[word] >= 0 and (one_case or traits[word] & FIRST_UPPER):
                    earlier[hashes[word]] = (names[match], shape, SHORTENED)
        if names[match] >= 0 and _defines_acronym(tokens, first, end, cues) and end >= reach:
            reach = end
            earlier[hashes[end + 1]] = (names[match], shape, ABBREVIATED)
        count += 1
    return rows[:count], readings[:read]


@leaf
def _has_word(tokens: tuple[Array, ...], first: int, end: int, case: int) -> bool:
    """Stop words alone are a name only by their capitals, as in WHO."""
    traits, terms = tokens[2], tokens[4]
    found = False
    for token in range(first, end):
        found |= traits[token] & HAS_LETTER > 0 and (terms[token] >= 0 or MIXED <= case <= UPPER)
    return found


@leaf
def _defines_acronym(tokens: tuple[Array, ...], first: int, end: int, cues: Array) -> bool:
    """Whether several words are followed by a bracket and a word in capitals that is long enough for them."""
    starts, ends, traits, hashes, terms = tokens
    if end - first < 2 or end + 2 >= len(traits) or hashes[end] != cues[_BRACKET]:
        return False
    words = 0
    for token in range(first, end):
        words += terms[token] >= 0
    spare = ends[end + 1] - starts[end + 1] - words
    return bool(traits[end + 1] & LATER_UPPER and not traits[end + 2] & HAS_LETTER and -1 <= spare <= 1)


@leaf
def _add_reading(readings: Array, at: int, phrase: int, reading: tuple[int, int, int]) -> int:
    row = readings[at]
    row["phrase"], row["name"], row["shape"], row["kind"] = phrase, reading[0], reading[1], reading[2]
    return at + 1


@leaf
def _note_surroundings(rows: Array, at: int, tokens: tuple[Array, ...], opens: Array, cues: Array) -> None:
    traits, hashes, terms = tokens[2], tokens[3], tokens[4]
    row = rows[at]
    first, end = row["first_token"], row["end_token"]
    row["stop_edge"] = terms[first] < 0 or terms[end - 1] < 0
    if first > 0:
        row["after_the"] = hashes[first - 1] == cues[_THE]
        row["after_in"] = _is_among(hashes[first - 1], cues, _PLACE_CUES, _STOPS)
    if INITIAL <= row["case"] <= UPPER:
        for token in (first - 1, end):
            if 0 <= token < len(traits) and terms[token] >= 0 and not opens[token]:
                row["neighbours"] += traits[token] & FIRST_UPPER > 0
    for before in range(max(at - 16, 0), at):
        if rows[before]["end"] >= row["end"]:
            row["outer_probability"] = max(row["outer_probability"], rows[before]["link_probability"])
