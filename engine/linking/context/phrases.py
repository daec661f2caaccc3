"""The phrases that the context linker considers, each with the names under which it may be read."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbindex.names.matcher import Matches
from kbindex.names.tokens import FIRST_UPPER, HAS_LETTER, OPENS_SENTENCE, shape_of
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ...text.joined import JoinedTexts
from ..names import joined_names
from ..spans import MatchColumns, columns_of
from . import phrase_rules as rules
from .cues import IN, SEEN_IN_LOWER_CASE, SUFFIX, THE, TITLE, VERB_ENDING, find_cues
from .phrase_rules import INITIAL, LOWER, MIXED, UNCASED, UPPER, NameColumns, TokenColumns

LEAST_LINK_PROBABILITY = 0.01

# Readings: as written, reworded, or an earlier name that the phrase shortens or abbreviates.
EXACT, REWORDED, SHORTENED, ABBREVIATED = range(4)

PHRASE = np.dtype(
    [
        *((field, np.int64) for field in ("text", "start", "end", "words", "case")),
        *((field, np.int64) for field in ("first_token", "end_token")),  # counted from the start of its text
        *((field, np.float64) for field in ("link_probability", "lower_case_probability")),
        ("outer_probability", np.float64),  # that of the likeliest phrase around this one
        ("neighbours", np.int64),  # capitalised words beside it, which suggest a longer name
        ("cues", np.int64),  # of the token before it, and a `TITLE` or `SUFFIX` at its edge
        ("usage", np.int64),  # the same for all phrases that use a name in the same way; or -1
        ("repeats", np.int64),  # how many do
        ("partial_name", np.bool_),  # it is short for a longer name that the index lacks
        ("reworded", np.bool_),  # a whole name that the index may know in another form
        *(
            (field, np.bool_)
            for field in ("own", "given", "whole_name", "opens_sentence", "seen_in_lower_case")
        ),
    ],
    align=True,
)
READING = np.dtype([(field, np.int64) for field in ("phrase", "name", "shape", "kind")])

_OTHER_FORM_PROBABILITY = 0.4  # the least for a name that the index may have in another form
_NEARBY = 16  # earlier phrases among which those around a phrase are sought
_LEAST_NAME_PROBABILITY = 0.2  # stands in for capitals where a text has none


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


def find_phrases(batch: JoinedTexts, matches: Matches, is_given: Array | None = None) -> Phrases:
    """Keep the matches that may be links, and add later short forms. A given match may have name -1."""
    names, tokens = batch.index.names, batch.tokens
    whole = rules.name_columns(batch.once(joined_names))
    if is_given is None:
        matches = Matches(
            *_with_unknown(
                columns_of(matches), tokens.starts, tokens.ends, tokens.flags, batch.text_firsts, whole
            )
        )
        is_given = np.zeros(len(matches), np.bool_)
    known = np.maximum(matches.names, 0)
    capitalised = np.where(matches.lengths > 1, MIXED, INITIAL)
    probabilities = _LinkProbabilities(
        names.link_probability(known, matches.shapes),
        names.link_probability(known, np.full(len(known), LOWER)),
        names.link_probability(known, capitalised),
    )
    cues, one_case = find_cues(tokens, batch.token_bounds)
    rows, readings = _gather(
        batch.token_bounds,
        batch.bounds_in(matches.starts),
        columns_of(matches),
        names.is_own(known, matches.shapes),
        is_given,
        probabilities,
        TokenColumns(
            tokens.starts,
            tokens.ends,
            tokens.flags,
            tokens.hashes,
            batch.terms.of_token,
            cues,
            tokens.folded[tokens.positions[:-1] + 1],
        ),
        whole,
        one_case,
    )
    return Phrases(rows, readings, {})


@kernel
def _with_unknown(
    matches: MatchColumns, starts: Array, ends: Array, flags: Array, text_firsts: Array, whole: NameColumns
) -> Array:
    """Add, with name -1, each whole name and other word that the index lacks: it may stand for one it has."""
    names, match_starts, match_ends, lengths, shapes = matches
    found = np.zeros((5, len(names) + len(starts)), np.int64)
    count = match = 0
    for token in range(len(starts)):
        name, first = whole.of_token[token], text_firsts[token]
        end = ends[token if name < 0 else first + whole.core_ends[name] - 1]
        wanted = flags[token] & HAS_LETTER > 0 if name < 0 else first + whole.core_firsts[name] == token
        while wanted or (match < len(names) and match_starts[match] <= starts[token]):
            here = match < len(names) and match_starts[match] <= starts[token]
            if here and (not wanted or match_ends[match] >= end):
                found[0, count], found[1, count] = names[match], match_starts[match]
                found[2, count], found[3, count], found[4, count] = (
                    match_ends[match],
                    lengths[match],
                    shapes[match],
                )
                wanted, match = wanted and match_ends[match] > end, match + 1
            else:
                found[0, count], found[1, count], found[2, count], wanted = -1, starts[token], end, False
            count += 1
    return found[:, :count].copy()


@kernel
def _gather(
    token_bounds: Array,
    match_bounds: Array,
    matches: MatchColumns,
    own: Array,
    is_given: Array,
    probabilities: _LinkProbabilities,
    all_tokens: TokenColumns,
    all_names: NameColumns,
    in_one_case: Array,
) -> tuple[Array, Array]:
    names, starts, ends = matches.names, matches.starts, matches.ends
    as_written, in_lower_case, capitalised = probabilities
    rows, readings = np.zeros(len(names), PHRASE), np.zeros(2 * len(names), READING)
    # A word -> the longer name that it stands for, its shape, and how: for what the groups of names miss.
    earlier = {np.uint64(0): (-1, 0, EXACT)}
    # The index's name for each whole name, and its shape. The last row is for none.
    spelt = np.full((len(all_names.groups) + 1, 2), -1)
    text, count, read = -1, 0, 0
    for match, name in enumerate(names):
        while match == match_bounds[text + 1]:
            text, first, reach = text + 1, 0, 0
            own_tokens, one_case = slice(token_bounds[text], token_bounds[text + 1]), in_one_case[text]
            tokens, whole = rules.in_one_text(all_tokens, all_names, own_tokens)
            _, token_ends, flags, hashes, terms, _, _ = tokens
            earlier.clear()
        first, end = rules.tokens_under(tokens, first, starts[match], ends[match])
        shape, is_own, given = shape_of(flags, first, end), own[match] and name >= 0, is_given[match]
        if not (given or is_own) and rules.is_piece(whole, first, end):
            continue
        case = UNCASED if one_case else rules.case_of(tokens, first, end, shape)
        probability = as_written[match] if case == shape or is_own else capitalised[match]
        if case == UNCASED and not is_own:
            probability = np.sqrt(in_lower_case[match] * capitalised[match])
        probability *= name >= 0

        within = rules.name_within(whole, first, end)
        is_core = within >= 0 and whole.core_firsts[within] == first and whole.core_ends[within] == end
        is_short = within >= 0 and whole.groups[within] != within and (is_core or given) and not is_own
        word = rules.short_form(tokens, first, end, starts[match], ends[match])
        full = whole.groups[within] if is_short else -1
        longer = (spelt[full, 0], spelt[full, 1], SHORTENED)
        is_word = word >= 0 and (one_case or shape != LOWER) and (given or (end > reach and first == word))
        if is_word and not is_own and hashes[word] in earlier:
            other = earlier[hashes[word]]
            if other[2] == ABBREVIATED or (not is_short and (one_case or given)):
                longer = other
        has_suffix = is_core and whole.suffix_ends[within] > end
        reworded = not given and not is_own and (has_suffix or (is_core and name < 0 and end > first + 1))
        usual = probability >= LEAST_LINK_PROBABILITY and ends[match] - starts[match] > 1
        usual = (
            usual and rules.has_word(tokens, first, end, case) and not (case == LOWER and terms[end - 1] < 0)
        )
        usual = usual and not rules.has_spare_word(matches, match, tokens, first, case)
        if within >= 0 and name >= 0 and (is_core or (usual and spelt[within, 0] < 0)):
            spelt[within, 0], spelt[within, 1] = name, shape
        if not (given or is_own or longer[0] >= 0 or usual or reworded):
            continue

        row = rows[count]
        row["text"], row["start"], row["end"] = text, starts[match], ends[match]
        row["first_token"], row["end_token"] = first, end
        row["case"], row["own"], row["given"], row["reworded"] = case, is_own, given, reworded
        row["link_probability"] = max(probability, _OTHER_FORM_PROBABILITY * (reworded or longer[0] >= 0))
        row["lower_case_probability"] = in_lower_case[match] * (name >= 0)
        row["whole_name"], row["partial_name"] = is_core, is_short and longer[0] < 0
        row["cues"] = SUFFIX * has_suffix | TITLE * (is_core and whole.titled[within])
        if has_suffix and reworded:
            row["end_token"] = whole.suffix_ends[within]
            row["end"] = token_ends[row["end_token"] - 1]
        _note_context(rows, count, tokens)
        affixes = (row["cues"] & TITLE > 0) + 2 * (row["cues"] & SUFFIX > 0)
        usage = (name + 1) << 34 | (longer[0] + 1) << 6 | case << 3 | affixes << 1 | given
        row["usage"] = usage if max(name, longer[0]) >= 0 else -1
        read = _add_reading(readings, read, count, (name, shape, EXACT))
        read = _add_reading(readings, read, count, longer)
        count += 1
        if name >= 0 and first < end - 1 and end > reach:
            is_name = probability >= _LEAST_NAME_PROBABILITY if one_case else shape == MIXED
            if is_name and terms[end - 1] >= 0 and (one_case or flags[end - 1] & FIRST_UPPER):
                earlier[hashes[end - 1]], reach = (name, shape, SHORTENED), end
            if rules.defines_acronym(tokens, first, end):
                earlier[hashes[end + 1]], reach = (name, shape, ABBREVIATED), end
    _count_repeats(rows[:count])
    return rows[:count], readings[:read]


@kernel
def _count_repeats(rows: Array) -> None:
    counts = {(np.int64(0), np.int64(-1)): 0}
    for at in range(len(rows)):
        key = rows[at]["text"], rows[at]["usage"]
        counts[key] = counts.get(key, 0) + 1 if rows[at]["usage"] >= 0 else 1
    for at in range(len(rows)):
        rows[at]["repeats"] = counts[rows[at]["text"], rows[at]["usage"]]


@leaf
def _add_reading(readings: Array, at: int, phrase: int, reading: tuple[int, int, int]) -> int:
    name, shape, kind = reading
    if name < 0:
        return at
    row = readings[at]
    row["phrase"], row["name"], row["shape"], row["kind"] = phrase, name, shape, kind
    return at + 1


@leaf
def _note_context(rows: Array, at: int, tokens: TokenColumns) -> None:
    flags, terms, cues = tokens.flags, tokens.terms, tokens.cues
    row = rows[at]
    first, end = row["first_token"], row["end_token"]
    row["words"] = rules.without_possessive(tokens, first, end) - first
    row["opens_sentence"] = flags[first] & OPENS_SENTENCE > 0
    row["seen_in_lower_case"] = row["case"] != LOWER and cues[first] & cues[end - 1] & SEEN_IN_LOWER_CASE > 0
    row["cues"] |= cues[end - 1] & VERB_ENDING | (cues[first - 1] & (THE | IN | TITLE) if first > 0 else 0)
    if end - first > 1:
        row["cues"] |= cues[first] & TITLE | cues[end - 1] & SUFFIX
    if end < len(cues) and flags[end] & FIRST_UPPER:
        row["cues"] |= cues[end] & SUFFIX
    if INITIAL <= row["case"] <= UPPER:
        for token in (first - 1, end):
            if 0 <= token < len(cues) and terms[token] >= 0 and not cues[token] & (TITLE | SUFFIX):
                row["neighbours"] += flags[token] & (FIRST_UPPER | OPENS_SENTENCE) == FIRST_UPPER
    for before in range(max(at - _NEARBY, 0), at):
        if rows[before]["end"] >= row["end"]:
            row["outer_probability"] = max(row["outer_probability"], rows[before]["link_probability"])
