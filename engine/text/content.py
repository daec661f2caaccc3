"""What a text is compared by, without what makes unrelated texts look alike.

Markup and the stop words of another language say nothing of a subject. And to the knowledge base all
tables of numbers look the same, as do all texts in a language that it lacks, so of those it reads only names.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from kbindex import Index
from kbindex.names.terms import NO_TERM, Terms
from kbindex.names.tokens import FIRST_UPPER, HAS_LETTER, INSIDE_WORD, Tokens
from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from .languages import other_language, stop_hashes
from .segmentation import Span
from .terms import token_keys
from .words import within

_HINT_OF_MARKUP = re.compile(r"""</[A-Za-z][\w:-]{0,30}>|["'\w] ?/>|=["'][^<>]{0,200}>|<(?:br|p|li)>""")
_MARKUP = re.compile(
    r"""<(script|style)\b[^<>]{0,500}+>[^<]*+
      | <[!?][^<>]{0,2000}+>
      | </?[a-z][\w:-]*+(?:\s[^<>=]{0,100}+=[^<>]{0,2000}+|\s*+/?)>
      | &\#?\w{2,8};""",
    re.VERBOSE | re.IGNORECASE,
)
_LEAST_FIGURES = 8  # in a table, where they also outnumber the words
_SHORT_FIGURE = 2  # significant digits
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class Content:
    """The terms of a text. One that the knowledge base should not read has the id -1."""

    terms: Terms
    language: str | None  # if it is not the index's
    readable: Array | None  # a mask of the tokens that the knowledge base should read, unless all are


def markup_in(text: str) -> list[Span]:
    """The tags, scripts and character references of HTML or XML that was given as plain text."""
    if "<" not in text or not _HINT_OF_MARKUP.search(text):
        return []
    return [match.span() for match in _MARKUP.finditer(text)]


def content_of(index: Index, tokens: Tokens, terms: Terms, markup: list[Span]) -> Content:
    """`terms` are all those of the tokens."""
    is_term = terms.of_token >= 0
    keys = token_keys(terms)
    readable, prose = None, tokens
    if markup:
        readable = ~within(tokens.starts, markup)
        keys *= readable
        prose = replace(tokens, flags=tokens.flags * readable)
    if language := other_language(prose, is_term, index.manifest.language):
        keys[np.isin(tokens.hashes, stop_hashes(language))] = NO_TERM
    is_word = prose.flags & HAS_LETTER > 0
    is_figure = (keys != NO_TERM) & ~is_word
    digits = tokens.ends - tokens.starts
    is_joined = _join_numbers(tokens.flags, tokens.folded, tokens.positions, keys, is_figure, digits)
    if language:
        readable = (keys != NO_TERM) & (tokens.flags & FIRST_UPPER > 0)
    elif np.count_nonzero(is_figure) >= max(int(np.count_nonzero(is_word)), _LEAST_FIGURES):
        readable = is_word
        # Any two tables share short figures by chance, so those count only with the figure before them.
        figures = (is_figure & (keys != NO_TERM)).nonzero()[0]
        keys[figures] += np.roll(keys[figures], 1) * _MIXER * (digits[figures] <= _SHORT_FIGURE)
    if readable is not None or is_joined:
        terms = index.terms.of_keys(keys)
    if readable is not None:
        terms = replace(terms, ids=np.where(np.isin(terms.keys, keys[readable]), terms.ids, -1))
    return Content(terms or index.terms.of_every_token(tokens), language, readable)


@leaf
def _join_numbers(
    flags: Array, folded: Array, positions: Array, keys: Array, is_figure: Array, digits: Array
) -> bool:
    """Make one term of 0.25 or 12,500, which would else share 0 or 500 with others. Tells if any was."""
    joined = False
    for token in range(len(keys) - 1, 1, -1):
        if is_figure[token] and is_figure[token - 2] and flags[token] & flags[token - 1] & INSIDE_WORD:
            keys[token - 2], keys[token] = (keys[token - 2] * _MIXER + keys[token]) * _MIXER, NO_TERM
            digits[token - 2] += digits[token] - (folded[positions[token - 2] + 1] == ord("0"))
            joined = True
    return joined
