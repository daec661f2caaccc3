"""A segmented text's name tokens, and the matches that its segmentation allows."""

import re

import numpy as np

from kbindex import Index
from kbindex.names.flags import Origin, Shape
from kbindex.names.matcher import Matches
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
    OPENS_UNIT,
    POSSESSIVE,
    Tokens,
    tokenise,
)
from kbindex.util.arrays import Array, offsets_of

from .segmentation import Segmentation
from .words import within

_TITLED = int(Origin.TITLE | Origin.QUALIFIED | Origin.OWN)
_CLAUSE_DASH = re.compile("—|_[-–]_|--")
_POSSESSIVE = re.compile(r"['’]s(?![^\W_])|s['’](?![^\W_])")


def tokens_of(segmentation: Segmentation) -> Tokens:
    """Tokens with all their flags."""
    tokens = tokenise(segmentation.mended)
    starts, flags = tokens.starts, tokens.flags

    def mark(places: Array, flag: int) -> None:
        flags[places[places < len(flags)]] |= flag

    if segmentation.dashes:
        mark(starts.searchsorted(segmentation.dashes), OPENS_UNIT | AFTER_DASH)
    breaks = starts.searchsorted(segmentation.breaks)
    breaks = breaks[breaks < len(flags)]
    flags[breaks] = flags[breaks] & ~np.uint16(AFTER_DASH) | OPENS_UNIT
    openers = starts.searchsorted(segmentation.sentences)
    mark(openers, OPENS_SENTENCE)
    mark(_first_words(segmentation, tokens, openers), OPENS_SENTENCE)
    for spans, flag in (
        (segmentation.headlines, IN_HEADLINE),
        (segmentation.addresses, NOT_PROSE),
        (segmentation.possessives, POSSESSIVE),
        (segmentation.clitics, INSIDE_WORD),
        ([(start + 1, end) for start, end in segmentation.whole], INSIDE_WORD),
    ):
        if spans:
            flags[within(starts, spans)] |= flag
    return tokens


def _first_words(segmentation: Segmentation, tokens: Tokens, openers: Array) -> Array:
    """The first word of each sentence, after any quotes, bullet or item number."""
    text, found = segmentation.text, []
    for first in openers.tolist():
        for token in range(first, min(first + 4, len(tokens))):
            following = text[tokens.ends[token] : tokens.ends[token] + 2]
            is_item_number = following in (". ", ") ") and tokens.ends[token] - tokens.starts[token] <= 2
            if text[tokens.starts[token]].isalnum() and not is_item_number:
                found.append(token)
                break
    return np.array(found, np.int64)


def allowed(index: Index, tokens: Tokens, matches: Matches) -> Matches:
    """The matches that neither cross a unit's end nor split a word."""
    flags = np.append(tokens.flags, np.uint16(0))
    firsts = tokens.starts.searchsorted(matches.starts)
    ends = firsts + matches.lengths

    def holds(marked: Array, skip: int = 0) -> Array:
        before = offsets_of(marked)
        held: Array = before[ends] > before[firsts + skip]
        return held

    is_break = flags & (OPENS_UNIT | AFTER_DASH) == OPENS_UNIT
    kept = ~holds(is_break | (flags & OPENS_PARAGRAPH > 0), 1) & ~holds(flags & NOT_PROSE > 0)
    kept &= (flags[firsts] & (INSIDE_WORD | POSSESSIVE) == 0) & (flags[ends] & INSIDE_WORD == 0)
    for doubted, mark in (
        (holds(flags & AFTER_DASH > 0, 1), _CLAUSE_DASH),
        (flags[ends - 1] & POSSESSIVE > 0, _POSSESSIVE),
    ):
        if len(rows := (kept & doubted).nonzero()[0]):
            kept[rows] = _is_part_of_name(index, matches.take(rows), mark)
    if (flags & IN_HEADLINE).any() and (flags & HAS_LOWER).any():
        kept &= ~_shouted_stop_words(index, tokens, matches, firsts)
    return matches.take(kept)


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
    shouted: Array = upper & (flags & IN_HEADLINE > 0) & ~lower[firsts] & ~lower[firsts + 2]
    if shouted.any():
        shouted &= ~np.isin(matches.names, matches.names[upper & ~shouted])
        shouted &= index.terms.of_tokens(tokens).of_token[firsts] < 0
    return shouted
