"""Wikis that show one text in several scripts, as the Chinese one does."""

from functools import cache
from typing import Any

import numpy as np
import polars as pl

from ...util.arrays import positions

CHINESE = frozenset({"zh", "gan", "wuu"})
_CONVERTING = CHINESE | {"zh-yue", "zh-classical", "sr", "sh", "kk", "ku", "uz", "tg", "crh", "iu", "ban"}
_PLAIN = r"[^{}]|\{\{[^{}]*\}\}"
_UNSEEN_RULE = rf"-\{{\s*[HTDN-][A-Z; ]*\|(?:{_PLAIN})*\}}-"
_FLAGS = r"(?:[A-Za-z; -]*\|)?"
_VARIANT = r"\s*(?:zh|gan|wuu|yue|sr|sh|kk|ku|uz|tg|crh|ike|ban)(?:-[A-Za-z-]+)?\s*:\s*"
_CHOICE = rf"-\{{{_FLAGS}{_VARIANT}((?:[^{{}};]|\{{\{{[^{{}}]*\}}\}})*)(?:{_PLAIN})*\}}-"
_UNCONVERTED = rf"-\{{{_FLAGS}((?:{_PLAIN})*)\}}-"


def without_conversion_rules(wikitext: pl.Series, language: str | None) -> pl.Series:
    """`-{text}-` shows its text, `-{zh-cn:one;zh-tw:other}-` the first, and a rule for the page nothing."""
    if language not in _CONVERTING:
        return wikitext
    shown = wikitext.str.replace_all(_UNSEEN_RULE, "").str.replace_all(_CHOICE, "$1")
    return shown.str.replace_all(_UNCONVERTED, "$1")


class ChineseTitles:
    """A link may be in simplified characters and its page's title in traditional ones, or the reverse."""

    def __init__(self, titles: pl.Series) -> None:
        titles = titles.sort()
        self._exact = np.sort(titles.hash().to_numpy())
        hashes = _simplified(titles).hash().to_numpy()
        self._hashes, first = np.unique(hashes, return_index=True)
        self._titles = titles.gather(first).extend_constant(None, 1)

    def meant_by(self, targets: pl.Series) -> pl.Series:
        """Each target as it is if that page exists, or else the title that differs only in script."""
        exists = positions(self._exact, targets.hash().to_numpy()) < len(self._exact)
        missing = (targets.is_not_null() & pl.Series(~exists)).arg_true()
        written = targets.gather(missing)
        found = self._titles.gather(positions(self._hashes, _simplified(written).hash().to_numpy()))
        return targets.clone().scatter(missing, found.fill_null(written))


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _simplified(titles: pl.Series) -> pl.Series:
    return pl.Series(list(map(_converter().convert, titles)), dtype=pl.String)
