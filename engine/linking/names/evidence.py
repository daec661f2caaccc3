"""What the index and the rest of the document know of each word and phrase that may be a name."""

from typing import NamedTuple

import numpy as np

from kbindex.names.characters import code_points
from kbindex.names.flags import Origin, Shape
from kbindex.names.tokens import (
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    IN_HEADLINE,
    INSIDE_WORD,
    LATER_UPPER,
    NOT_PROSE,
    OPENS_PARAGRAPH,
    OPENS_SENTENCE,
    OPENS_UNIT,
    extend_hash,
)
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ...text.joined import JoinedTexts
from ..types import PLACE, class_kinds
from .cues import CUE_BITS, HEAD, OF, SUFFIX, find_cues
from .given_names import TitleColumns, is_given_name, judged_words

# A token's marks are its cues and these.
(
    CAPITAL,  # it has one, or the text is all in one case
    ACRONYM,
    LETTER,  # a single one
    LETTER_S,
    NUMBER,
    YEAR,
    STOP_WORD,
    OPENER,  # of a sentence, so that its capital says nothing
    UNCASED,  # in a headline or a text in one case
    APART,  # no name runs into it from the token before
    TOUCHES,  # the token before
    INSIDE,  # a word or number, as the end of "don't" is
    HYPHENED,  # to the token before
    SEEN_CAPITALISED,  # somewhere in the document where that says something
    SEEN_LOWER,
    SEEN_PAIR,  # with the token before, elsewhere in the document
    SEEN_REVERSED,  # before the token two back, as the John of "Smith, John" may be
    PROPER,  # the index has it mostly with a capital
    RARE,  # no text of the index has it
    GIVEN_NAME,
    NATIONALITY,
    NAME_WORD,  # this and the next three are set by `mark_words`
    BOUND,  # to the token before, by a name that the index has
    DATE,
    IS_TITLE,
    FOREIGN,  # the text is not English, so that titles are not known and capitals alone join nothing
    CAPITAL_NOUN,  # every noun of the language has a capital
    OPENS_LINE,
    PLACE_TITLE,  # the title of a place, which a nationality is not
    FEW_TEXTS,  # the index has so few that everyday words are `RARE` too
    CAMEL_CASE,  # as products are: iPhone
    CODE_LIKE,  # spelt as no person or place is: HepG2, mRNA, MPs
    LEAD_WORD,  # an everyday word in capitals that opens a sentence, as a run-in heading does
) = (1 << bit for bit in range(CUE_BITS, CUE_BITS + 33))

_CAPITALISE_NOUNS = ("de", "lb")

_LOWER, _INITIAL, _MIXED, _UPPER = map(int, Shape)
_TITLE, _TITLED = int(Origin.TITLE), int(Origin.TITLE | Origin.REDIRECT)
_SENSES_READ = 4
_ENOUGH_TEXTS = 5000
_COMMON_SHARE = 0.001  # of the texts
_SHORTEST_LEAD_WORD = 5  # letters. Many shorter acronyms spell a word
_LEAST_SHOUTED_WORDS = 3
_CAPITALS_OUTNUMBER = 3  # times the anchors in lower case
# A word that texts never have in lower case keeps about its prior there. An everyday word falls far below.
_LOWER_PRIOR, _LEAST_SHARE_OF_PRIOR, _LEAST_LOWER_PROBABILITY = 0.15, 0.3, 0.03
_LEAST_UNCASED_PROBABILITY = 0.2
_ADJECTIVE_ENDINGS = tuple(
    ord(a) << 8 | ord(b) for a, b in ("an", "sh", "se", "ch", "li", "qi", "ni", "ek", "ss")
)


class Text(NamedTuple):
    """The tokens of one or several texts, and the capitalised names that the index has, longest first."""

    marks: Array
    hashes: Array
    initials: Array  # the first letter of each token, folded
    is_common: Array  # whether many of the index's texts have its term, or it is a stop word
    offsets: Array  # token `i` begins the known names `offsets[i]:offsets[i + 1]`
    known_ends: Array  # counted from the start of their own text
    known_kinds: Array  # of the likeliest sense
    known_anchors: Array  # how many pages link with the name in capitals


class _Phrases(NamedTuple):
    firsts: Array
    lengths: Array
    ends: Array  # as `Text.known_ends`
    lower_case: Array  # link probabilities
    capitalised: Array
    offsets: Array  # into the senses
    entities: Array
    links: Array
    origins: Array
    spellings: Array


def read_texts(batch: JoinedTexts) -> Text:
    """Mark the tokens of all the texts."""
    index, tokens, matches, terms = batch.index, batch.tokens, batch.matches, batch.terms
    codes, language, bounds = code_points(batch.text), index.manifest.language, batch.token_bounds
    marks = find_cues(tokens, language)
    if language != "en":
        marks |= FOREIGN | CAPITAL_NOUN * (language in _CAPITALISE_NOUNS)
    if index.terms.texts < _ENOUGH_TEXTS:
        marks |= FEW_TEXTS
    _mark_spelling(bounds, marks, tokens.flags, tokens.starts, tokens.ends, codes, terms.of_token, terms.ids)

    firsts = tokens.starts.searchsorted(matches.starts)
    rows = (marks[firsts] & CAPITAL).nonzero()[0]
    names, firsts, lengths = matches.names[rows], firsts[rows], matches.lengths[rows]
    senses = index.names.senses(names, _SENSES_READ)
    phrases = _Phrases(
        firsts,
        lengths,
        firsts + lengths - batch.text_firsts[firsts],
        index.names.link_probability(names, np.full(len(rows), _LOWER)),
        index.names.link_probability(names, np.where(lengths > 1, _MIXED, _INITIAL)),
        senses.offsets,
        senses.entities.astype(np.int64),
        senses.links,
        senses.origins,
        senses.spellings,
    )
    titles, classes = index.columns.ragged("titles"), index.classes.of_entity
    columns = TitleColumns(titles.offsets, titles.values, classes.offsets, classes.values, class_kinds(index))
    known = _known_names(marks, phrases, columns)
    is_common = _are_common(terms.of_token, terms.ids, index.terms.frequency, index.terms.texts)
    text = Text(marks, tokens.hashes, tokens.folded[tokens.positions[:-1] + 1], is_common, *known)
    _mark_lead_words(bounds, text, tokens.flags, tokens.starts, tokens.ends)
    _mark_repeats(bounds, marks, tokens.hashes)
    _mark_people(bounds, text, tokens.starts, tokens.ends, codes, columns, judged_words(index))
    return text


@kernel
def one_text(texts: Text, first: int, end: int) -> Text:
    """That which has these tokens. The rules for names see only one text at a time."""
    marks, hashes, initials, is_common, offsets, ends, kinds, anchors = texts
    own = slice(first, end)
    return Text(
        marks[own], hashes[own], initials[own], is_common[own], offsets[first : end + 1], ends, kinds, anchors
    )


@leaf
def marks_at(marks: Array, token: int) -> int:
    """Beyond the text there is only a gap."""
    return int(marks[token]) if 0 <= token < len(marks) else APART


@leaf
def known_row(text: Text, first: int, end: int) -> int:
    """The known name of just these tokens, or -1."""
    for row in range(text.offsets[first], text.offsets[first + 1]):
        if text.known_ends[row] == end:
            return row
    return -1


@leaf
def known_kind(text: Text, first: int, end: int) -> int:
    row = known_row(text, first, end)
    return int(text.known_kinds[row]) if row >= 0 else 0


@leaf
def _is_in_one_case(flags: Array, first: int, end: int) -> bool:
    seen = words = 0
    for token in range(first, end):
        seen, words = seen | flags[token], words + (flags[token] & HAS_LETTER > 0)
    shouts = not seen & HAS_LOWER and words >= _LEAST_SHOUTED_WORDS
    return (seen & HAS_LOWER > 0 and not seen & (FIRST_UPPER | LATER_UPPER)) or shouts


@leaf
def _mark_spelling(
    bounds: Array,
    marks: Array,
    flags: Array,
    starts: Array,
    ends: Array,
    codes: Array,
    terms: Array,
    term_ids: Array,
) -> None:
    text, first, one_case = 0, 0, False
    for token in range(len(marks)):
        while token == bounds[text]:
            text, first, one_case = text + 1, token, _is_in_one_case(flags, token, bounds[text + 1])
        bits, start, size = flags[token], starts[token], ends[token] - starts[token]
        mark = UNCASED if one_case or bits & IN_HEADLINE else 0
        if bits & NOT_PROSE:
            marks[token] = APART
            continue
        if ord("0") <= codes[start] <= ord("9"):
            century = (codes[start] - 48) * 10 + codes[start + 1] - 48 if size == 4 else 0
            mark |= NUMBER | YEAR * (15 <= century <= 20 and not bits & HAS_LETTER)
        elif bits & HAS_LETTER:
            mark |= CAPITAL * (one_case or bits & (FIRST_UPPER | LATER_UPPER) > 0)
            mark |= ACRONYM * (bits & (LATER_UPPER | HAS_LOWER) == LATER_UPPER and not mark & UNCASED)
            mark |= CAMEL_CASE * (bits & (LATER_UPPER | HAS_LOWER) == LATER_UPPER | HAS_LOWER)
            mark |= CODE_LIKE * (mark & CAPITAL > 0 and _is_code(codes, start, start + size, mark))
            mark |= LETTER * (size == 1) | LETTER_S * (size == 1 and codes[start] | 32 == ord("s"))
            mark |= STOP_WORD if terms[token] < 0 else RARE * (term_ids[terms[token]] < 0)
            mark |= OPENER * ((token == first or bits & OPENS_SENTENCE > 0) and not bits & LATER_UPPER)
        mark |= APART * (token == first or bits & (OPENS_UNIT | OPENS_PARAGRAPH) > 0)
        if token > first:
            gap = start - ends[token - 1]
            mark |= OPENS_LINE * (codes[start - 1] == 0x0A)
            mark |= TOUCHES * (gap == 0) | HYPHENED * (
                gap == 1 and codes[start - 1] in (0x2D, 0x2010, 0x2013)
            )
        marks[token] |= mark | INSIDE * (bits & INSIDE_WORD > 0)


@leaf
def _is_code(codes: Array, start: int, end: int, mark: int) -> bool:
    """Whether a word has a digit, or among small letters a capital that none follows, as McLeod has not."""
    for at in range(start, end):
        if ord("0") <= codes[at] <= ord("9"):
            return True
        is_capital = mark & CAMEL_CASE and ord("A") <= codes[at] <= ord("Z")
        if is_capital and (at + 1 == end or codes[at + 1] < ord("a")):
            return True
    return False


@kernel
def _are_common(terms: Array, term_ids: Array, frequency: Array, texts: int) -> Array:
    is_common, least = np.ones(len(terms), np.bool_), max(_COMMON_SHARE * texts, 1)
    for token, term in enumerate(terms):
        if term >= 0:
            is_common[token] = term_ids[term] >= 0 and frequency[term_ids[term]] >= least
    return is_common


@leaf
def _mark_lead_words(bounds: Array, texts: Text, flags: Array, starts: Array, ends: Array) -> None:
    """In "METHODS We asked", the capitals of neither word say anything."""
    marks = texts.marks
    for number in range(len(bounds) - 1):
        first, follows = bounds[number], False
        for token in range(first, bounds[number + 1]):
            mark = marks[token]
            if not follows and not mark & ACRONYM:
                continue
            opens, size = token == first or flags[token] & OPENS_SENTENCE > 0, ends[token] - starts[token]
            is_placed = size > 2 or mark & OF > 0 if follows else opens and size >= _SHORTEST_LEAD_WORD
            is_everyday = texts.is_common[token] and not mark & (PROPER | CODE_LIKE | FOREIGN)
            row = texts.offsets[token]
            opens_name = row < texts.offsets[token + 1] and first + texts.known_ends[row] > token + 1
            is_lead = bool(mark & ACRONYM and is_placed and is_everyday and not opens_name)
            if is_lead:
                marks[token] = mark & ~ACRONYM | OPENER | LEAD_WORD
            elif follows and mark & CAPITAL and not mark & (ACRONYM | CAMEL_CASE | SUFFIX | HEAD):
                marks[token] |= OPENER
            follows = is_lead


@kernel
def _mark_repeats(bounds: Array, all_marks: Array, all_hashes: Array) -> None:
    for text in range(len(bounds) - 1):
        own = slice(bounds[text], bounds[text + 1])
        marks, hashes = all_marks[own], all_hashes[own]
        seen = {np.uint64(0): 0}  # the marks of a capitalised word, or the count of a pair that it begins
        for token in range(len(marks)):
            if marks[token] & CAPITAL:
                seen[hashes[token]] = 0
        for token in range(len(marks)):
            mark, word = marks[token], hashes[token]
            if mark & UNCASED or word not in seen:
                continue
            seen[word] |= (0 if mark & OPENER else SEEN_CAPITALISED) if mark & CAPITAL else SEEN_LOWER
            if mark & CAPITAL and marks_at(marks, token + 1) & (CAPITAL | NUMBER):
                pair = extend_hash(word, hashes[token + 1])
                seen[pair] = seen[pair] + 1 if pair in seen else 1
        for token in range(len(marks)):
            mark, word = marks[token], hashes[token]
            if mark & CAPITAL:
                marks[token] |= seen[word]
                if token > 1 and extend_hash(word, hashes[token - 2]) in seen:
                    marks[token] |= SEEN_REVERSED
            if token > 0 and mark & (CAPITAL | NUMBER):
                pair = extend_hash(hashes[token - 1], word)
                if pair in seen and seen[pair] > (0 if mark & UNCASED else 1):
                    marks[token] |= SEEN_PAIR


@kernel
def _known_names(marks: Array, phrases: _Phrases, titles: TitleColumns) -> tuple[Array, Array, Array, Array]:
    """Keep the matches that are proper names, and mark such words."""
    offsets, found, count = (
        np.zeros(len(marks) + 1, np.int64),
        np.zeros((3, len(phrases.firsts)), np.int64),
        0,
    )
    for at, first in enumerate(phrases.firsts):
        low, high = phrases.offsets[at], phrases.offsets[at + 1]
        is_word, lower, upper, kind, spelt = phrases.lengths[at] == 1, 0, 0, 0, False
        for row in range(low, high):
            links = phrases.links[row]
            lower += links[_LOWER] + (0 if is_word else links[_INITIAL])
            upper += links[_MIXED] + links[_UPPER] + (links[_INITIAL] if is_word else 0)
            spelt |= phrases.origins[row] & _TITLED > 0 and phrases.spellings[row] >> _MIXED > 0
        if low < high and phrases.entities[low] + 1 < len(titles.class_offsets):
            entity = phrases.entities[low]
            for row in range(titles.class_offsets[entity], titles.class_offsets[entity + 1]):
                kind |= titles.class_kinds[titles.classes[row]]
        proper = upper >= _CAPITALS_OUTNUMBER * lower and (upper > 0 or kind > 0 or spelt)
        probability = phrases.capitalised[at]
        if is_word:
            proper &= phrases.lower_case[at] >= _LEAST_SHARE_OF_PRIOR * min(_LOWER_PRIOR, probability)
            proper &= not marks[first] & STOP_WORD and (kind > 0 or not marks[first] & CAPITAL_NOUN)
            proper &= phrases.lower_case[at] >= _LEAST_LOWER_PROBABILITY or kind > 0
            is_title = kind & PLACE > 0 and phrases.origins[low] & _TITLE > 0
            marks[first] |= PROPER * proper | PLACE_TITLE * is_title
            proper |= marks[first] & ACRONYM > 0
        elif marks[first] & UNCASED:
            proper &= probability >= _LEAST_UNCASED_PROBABILITY and (upper > 1 or kind > 0)
            proper &= phrases.lower_case[at] >= _LOWER_PRIOR
        else:
            proper |= upper > 1 and upper >= lower
        if proper:
            found[0, count], found[1, count], found[2, count] = phrases.ends[at], kind, upper
            offsets[first + 1] += 1
            count += 1
    for token in range(len(marks)):
        offsets[token + 1] += offsets[token]
    return offsets, found[0], found[1], found[2]


@kernel
def _mark_people(
    bounds: Array, texts: Text, starts: Array, ends: Array, codes: Array, titles: TitleColumns, judged: Array
) -> None:
    """Mark given names and nationalities."""
    spelling = np.empty(64, np.uint8)
    for number in range(len(bounds) - 1):
        text, given = one_text(texts, bounds[number], bounds[number + 1]), {np.uint64(0): False}
        for token, mark in enumerate(text.marks):
            if not mark & CAPITAL or mark & (LETTER | ACRONYM) or (mark & STOP_WORD and mark & UNCASED):
                continue
            word, start, end = (
                text.hashes[token],
                starts[bounds[number] + token],
                ends[bounds[number] + token],
            )
            if word not in given:
                given[word] = is_given_name(codes[start:end], titles, spelling, judged)
            if given[word]:
                text.marks[token] |= GIVEN_NAME
            elif mark & PROPER and end - start > 4 and not known_kind(text, token, token + 1) & ~PLACE:
                ending = (codes[end - 2] | 32) << 8 | codes[end - 1] | 32
                if ending in _ADJECTIVE_ENDINGS and not mark & PLACE_TITLE:
                    text.marks[token] |= NATIONALITY
