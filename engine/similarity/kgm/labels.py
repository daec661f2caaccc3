"""The classes that label a keyphrase, and the comparison of groups of labels."""

import re
from collections.abc import Callable

import numpy as np

from kbindex.store.hierarchy import THING, Classes
from kbindex.util.arrays import Array, Ragged, distinct_places

from ...relatedness.caching import cached_on_owner

_WORD = re.compile(r"\w+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def classes_named(classes: Classes, phrase: str, match: str) -> list[int]:
    """The classes whose name holds the phrase or is held by it, as a substring or as whole words."""
    words = _WORD.findall(phrase.casefold())
    phrase, names = " ".join(words), _spelled(classes)
    if match != "words":
        return [number for number, name in names.items() if name in phrase or phrase in name]
    by_word, phrase = _by_word(classes), f" {phrase} "
    likely = sorted({number for word in words for number in by_word.get(word, ())})
    return [number for number in likely if (name := f" {names[number]} ") in phrase or phrase in name]


@cached_on_owner
def _spelled(classes: Classes) -> dict[int, str]:
    names = enumerate(classes.names)
    return {number: _CAMEL_HUMP.sub(" ", name).casefold() for number, name in names if name != THING}


@cached_on_owner
def _by_word(classes: Classes) -> dict[str, list[int]]:
    holders: dict[str, list[int]] = {}
    for number, name in _spelled(classes).items():
        for word in name.split():
            holders.setdefault(word, []).append(number)
    return holders


def distinct(groups: Ragged) -> tuple[Array, Ragged]:
    """The distinct labels, and the groups as positions among them."""
    labels, positions = distinct_places(groups.values.astype(np.int64))
    return labels, Ragged(groups.offsets, positions)


def groupwise(pairwise: Array, rows: Ragged, columns: Ragged) -> Array:
    """Eq. 3 and 4: for each two groups, the best score of a label of one with a label of the other."""
    return _best_rows(_best_rows(pairwise, rows).T, columns).T


def compare_groups(measure: Callable[[Array, Array], Array], left: Ragged, right: Ragged) -> Array:
    """`groupwise`, under a measure that gives a matrix for two lists of labels."""
    (rows, row_groups), (columns, column_groups) = distinct(left), distinct(right)
    return groupwise(measure(rows, columns), row_groups, column_groups)


def _best_rows(matrix: Array, groups: Ragged) -> Array:
    best = np.zeros((len(groups), matrix.shape[1]))
    filled = groups.lengths() > 0
    if matrix.size:
        best[filled] = np.maximum.reduceat(matrix[groups.values], groups.offsets[:-1][filled])
    return best
