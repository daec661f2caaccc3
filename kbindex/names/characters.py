"""What each character is to the tokeniser, and what it folds to."""

import re
import unicodedata

import numpy as np

from ..util.arrays import Array

# Kinds. A suffix joins the word before it, as in C++ and C#; a mark joins any token before it.
WORD, SINGLE, SUFFIX, MARK, SPACE, NEWLINE, IGNORED = range(1, 8)
KIND_MASK, IS_UPPER, IS_LOWER, IS_LETTER = 7, 8, 16, 32
LONGEST_FOLD = 4

_QUOTES = dict.fromkeys("‘’‚‛ʼʻ′`´‹›", "'") | dict.fromkeys("“”„‟″«»", '"')
_UNSPACED_SCRIPT = re.compile("CJK|HIRAGANA|KATAKANA|THAI|LAO |KHMER|MYANMAR|TIBETAN")

# A row for each code point: its kind and case, then what it folds to. Rows are filled when first
# met, since describing all of Unicode takes a second.
TABLE = np.zeros((0x110000, 1 + LONGEST_FOLD), np.uint32)


def _fold(character: str) -> str:
    if character in _QUOTES:
        return _QUOTES[character]
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = folded.replace("i\u0307", "i").replace(" ", "")
    return folded if 0 < len(folded) <= LONGEST_FOLD else character


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in "\n\u2029":
        return NEWLINE
    if category[0] == "Z" or category in ("Cc", "Cs", "Pd", "Pc") or character in "\u2212\u200b":
        return SPACE
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return IGNORED
    if category[0] == "M":
        return MARK
    if _fold(character) in ("+", "#"):
        return SUFFIX
    if category[0] in "LN" and character not in _QUOTES:
        return SINGLE if _UNSPACED_SCRIPT.search(unicodedata.name(character, "")) else WORD
    return SINGLE


def _describe(code: int) -> None:
    character = chr(code)
    folded = [ord(part) for part in _fold(character)]
    TABLE[code, 1 : 1 + len(folded)] = folded
    # Written last: other threads take a row with a kind for complete.
    TABLE[code, 0] = (
        _kind(character)
        | IS_UPPER * character.isupper()
        | IS_LOWER * character.islower()
        | IS_LETTER * character.isalpha()
    )


def code_points(text: str) -> Array:
    """The code points of a text, each with its row in `TABLE` filled."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    if not text.isascii():
        wide = codes[codes > 127]
        for code in set(wide[TABLE[wide, 0] == 0].tolist()):
            _describe(code)
    return codes


for _code in range(128):
    _describe(_code)
