"""A segmented text's name tokens, and the matches that its segmentation allows."""

import re

import numpy as np

from kbindex import Index
from kbindex.names.characters import code_points
from kbindex.names.flags import Origin, Shape
from kbindex.names.matcher import Matches
from kbindex.names.terms import NO_TERM
from kbindex.names.tokens import (
    AFTER_DASH,
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    IN_HEADLINE,
    INSIDE_WORD,
    LATER_UPPER,
    NOT_PROSE,
    OPENS_PARAGRAPH,
    OPENS_SENTENCE,
    OPENS_TEXT,
    OPENS_UNIT,
    POSSESSIVE,
    Tokens,
    tokenise,
)
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from .segmentation import Segmentation

_ONE_TOKEN = OPENS_TEXT | OPENS_UNIT | OPENS_SENTENCE  # these flag only the first token of a span
_FIRST_WORD_WITHIN = 4  # tokens of a sentence's start
_TITLED = int(Origin.TITLE | Origin.QUALIFIED | Origin.OWN)
_CLAUSE_DASH = re.compile("—|_[-–]_|--")
_POSSESSIVE = re.compile(r"['’]s(?![^\W_])|s['’](?![^\W_])")


def tokens_of(*segmentations: Segmentation, gap: str = "") -> Tokens:
    """The tokens, with all their flags, of a text or of several that `gap` joins."""
    tokens = tokenise(gap.join([each.mended for each in segmentations]))
    rows: list[int] = []
    origin = 0
    for each in segmentations:
        size = len(each.text)
        for places, flag in (
            ([0], OPENS_TEXT),
            (each.dashes, OPENS_UNIT | AFTER_DASH),
            (each.breaks, OPENS_UNIT),
            (each.sentences, OPENS_SENTENCE),
        ):
            for place in places:
                rows += origin + place, origin + size, flag
        for spans, skipped, flag in (
            (each.headlines, 0, IN_HEADLINE),
            (each.addresses, 0, NOT_PROSE),
            (each.possessives, 0, POSSESSIVE),
            (each.clitics, 0, INSIDE_WORD),
            (each.whole, 1, INSIDE_WORD),
        ):
            for start, end in spans:
                rows += origin + start + skipped, origin + end, flag
        origin += size + len(gap)
    codes = code_points(gap.join([each.text for each in segmentations]))
    is_word = np.strings.isalnum(codes[tokens.starts].view("U1"))
    flagged = np.array(rows, np.int64).reshape(-1, 3)
    firsts = tokens.starts.searchsorted(flagged[:, 0])
    _add_flags(flagged, firsts, tokens.starts, tokens.ends, tokens.flags, is_word, codes)
    return tokens


@leaf
def _add_flags(
    spans: Array, firsts: Array, starts: Array, ends: Array, flags: Array, is_word: Array, codes: Array
) -> None:
    """A span is a row of its start, end and flag. A sentence's first word is flagged too."""
    for span in range(len(spans)):
        first, end, flag = firsts[span], spans[span, 1], spans[span, 2]
        most = _FIRST_WORD_WITHIN if flag == OPENS_SENTENCE else 1 if flag & _ONE_TOKEN else len(flags)
        for token in range(first, min(first + most, len(flags))):
            if starts[token] >= end:
                break
            if flag == OPENS_UNIT:
                flags[token] &= ~AFTER_DASH
            if token == first or flag != OPENS_SENTENCE:
                flags[token] |= flag
            if flag == OPENS_SENTENCE and is_word[token]:  # after any quotes, bullet or item number
                after = ends[token]
                is_numbered = after + 1 < end and codes[after] in (ord("."), ord(")"))
                if not (is_numbered and codes[after + 1] == ord(" ") and after - starts[token] <= 2):
                    flags[token] |= flag
                    break


def allowed(index: Index, tokens: Tokens, matches: Matches) -> Matches:
    """The matches that neither cross a unit's end nor split a word."""
    firsts = tokens.starts.searchsorted(matches.starts)
    kept, over_dash, possessive, in_headline = _fitting(tokens.flags, firsts, matches.lengths)
    for doubted, mark in ((over_dash, _CLAUSE_DASH), (possessive, _POSSESSIVE)):
        if len(rows := (kept & doubted).nonzero()[0]):
            kept[rows] = _is_part_of_name(index, matches.take(rows), mark)
    if in_headline.any():
        kept &= ~_shouted_stop_words(index, tokens, matches, firsts)
    return matches.take(kept)


@kernel
def _fitting(flags: Array, firsts: Array, lengths: Array) -> Array:
    """Masks of the matches that fit, run over a dash, are possessive, and are in a headline."""
    masks = np.empty((4, len(firsts)), np.bool_)
    for at in range(len(firsts)):
        first, end, over_dash = firsts[at], firsts[at] + lengths[at], False
        fits = not flags[first] & (INSIDE_WORD | POSSESSIVE | NOT_PROSE)
        for token in range(first + 1, end):
            over_dash |= flags[token] & AFTER_DASH > 0
            fits &= flags[token] & (OPENS_UNIT | AFTER_DASH) != OPENS_UNIT
            fits &= not flags[token] & (OPENS_PARAGRAPH | NOT_PROSE)
        masks[0, at], masks[1, at] = fits and not (end < len(flags) and flags[end] & INSIDE_WORD), over_dash
        masks[2, at], masks[3, at] = flags[end - 1] & POSSESSIVE > 0, flags[first] & IN_HEADLINE > 0
    return masks


def _is_part_of_name(index: Index, matches: Matches, mark: re.Pattern[str]) -> Array:
    """Whether a title has the mark too: McDonald's is a name, but "Germany's" is only a link's wording."""
    names, which = np.unique(matches.names, return_inverse=True)
    senses = index.names.senses(names, 3)
    marked = [bool(mark.search(index.title(entity))) for entity in senses.entities.tolist()]
    found = np.bincount(senses.owners(), marked, len(names)) > 0
    if mark is _POSSESSIVE:
        found |= np.bincount(senses.owners(), senses.origins & _TITLED, len(names)) > 0
    # How a user's alias was punctuated is not stored, so over a dash it needs capitals to show for it.
    is_own = index.names.is_own(matches.names, matches.shapes)
    is_part: Array = found[which] | (is_own & ((matches.shapes >= Shape.MIXED) | (mark is _POSSESSIVE)))
    return is_part


def _shouted_stop_words(index: Index, tokens: Tokens, matches: Matches, firsts: Array) -> Array:
    """US and WHO in a headline in capitals are plain words, unless the text has them in capitals too."""
    case = FIRST_UPPER | LATER_UPPER | HAS_LOWER | HAS_LETTER
    flags = tokens.flags[firsts]
    upper = (matches.lengths == 1) & (flags & case == case - HAS_LOWER)
    # An acronym in a title-case line has neighbours with small letters.
    lower = np.pad(tokens.flags & (HAS_LOWER | IN_HEADLINE) == HAS_LOWER | IN_HEADLINE, 1)
    opens = np.append(tokens.flags & OPENS_TEXT > 0, True)
    beside_lower = (lower[firsts] & ~opens[firsts]) | (lower[firsts + 2] & ~opens[firsts + 1])
    shouted: Array = upper & (flags & IN_HEADLINE > 0) & ~beside_lower
    if shouted.any():
        texts = opens[:-1].cumsum()
        uses = texts[firsts] << 32 | matches.names
        shouted &= ~np.isin(uses, uses[upper & ~shouted])
        shouted &= np.bincount(texts, tokens.flags & HAS_LOWER)[texts[firsts]] > 0
        shouted &= index.terms.keys_of(tokens)[firsts] == NO_TERM
    return shouted
