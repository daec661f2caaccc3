"""Whether a hyphen at the end of a line belongs to the word, or was put there to break it."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from functools import cache
from itertools import pairwise

from kbindex.util.locks import cached_property

BROKEN = re.compile(r"(?<=[\w.])[-‐\xad]$")
_WORD = re.compile(r"\w+(?:[-‐]\w+)*")
_HEAD = re.compile(r"([-‐]?)(\w*)$")
_TAIL = re.compile(r"(\w*)([-‐]?)")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw"}
# The word list has these, though after a break they are nearly always the end of a longer word.
_ENDINGS = {
    "ing",
    "ings",
    "ion",
    "ions",
    "ness",
    "less",
    "able",
    "ability",
    "ism",
    "ate",
    "ted",
    "ship",
    "ally",
}
_NAME_ENDINGS = {"man", "men", "son", "ton", "town", "ham", "ford", "field", "land", "wood", "berg", "burg"}


class Hyphens:
    """Judges by the document's own spelling, then by capitals and digits, then by a list of English words."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines

    @cached_property
    def _spellings(self) -> Counter[str]:
        """How often each word, and each pair of words with a hyphen, stands within a line."""
        counts = Counter(_WORD.findall("\n".join(self._lines).lower()))
        for compound, count in [each for each in counts.items() if not each[0].isalnum()]:
            parts = re.split("[-‐]", compound)
            for head, tail in pairwise(parts):
                counts[f"{head} {tail}"] += count
        return counts

    def joint(self, line: str, following: str) -> str:
        """What takes the place of the hyphen that ends `line`."""
        start, end = _HEAD.search(line[-60:-1]), _TAIL.match(following)
        assert start and end
        (earlier, head), (tail, later) = start.groups(), end.groups()
        if line[-1] == "\xad":
            return ""
        if not head or not tail:
            return "" if later else "-"  # some languages repeat the hyphen on the next line
        whole = (head + tail).lower()
        solid, hyphenated = self._spellings[whole], self._spellings[f"{head} {tail}".lower()]
        if solid != hyphenated:
            return "" if solid > hyphenated else "-"
        if tail in _CONJUNCTIONS and not later and whole not in _english():
            return "- "  # pre- and post-war
        if len(head) == 1 or not whole.isalpha():
            return "-"
        if not (head.isupper() and tail.isupper()) and (tail[0].isupper() or head.isupper()):
            return "" if head == "Mc" else "-"
        return "-" if self._is_compound(head, tail.lower(), bool(earlier or later)) else ""

    @staticmethod
    def _is_compound(head: str, tail: str, has_other_hyphens: bool) -> bool:
        words = _english()
        whole = head.lower() + tail
        if any(spelling in words for spelling in (whole, _american(whole))) or tail in _ENDINGS:
            return False
        if head[0].isupper() and tail in _NAME_ENDINGS:
            return False
        if tail not in words and _american(tail) not in words:
            return False
        if head.lower() in words:
            # Many syllables, of any language, are also short English words.
            return has_other_hyphens or (min(len(head), len(tail)) >= 3 and len(whole) >= 8)
        return head[0].isupper() and len(tail) >= 5 and tail.endswith("ed")  # a name and a participle


def _american(word: str) -> str:
    return re.sub(r"(?<=[iy])s(?=e|ing|ation)", "z", word).replace("our", "or")


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker("en").word_frequency.dictionary
