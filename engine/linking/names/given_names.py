"""A word is a given name if the titles that begin with it are mostly those of people."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.names.tokens import extend_hash
from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ...relatedness.caching import cached_on_owner
from ..types import PERSON

_MOST_READ = 256  # titles, spread evenly over those that begin with the word
_LEAST_SHARE = 0.01  # of those, with a class or not: one boxer among hundreds of storms proves nothing
_SLOTS, _IS_GIVEN = np.uint64(1 << 16), np.uint64(1)


class TitleColumns(NamedTuple):
    """The sorted titles of an index in UTF-8, and the classes of their entities."""

    offsets: Array
    utf8: Array
    class_offsets: Array
    classes: Array
    class_kinds: Array


@cached_on_owner
def judged_words(index: Index) -> Array:
    """Recent answers: a word's hash, with the answer as its last bit. Threads may share them."""
    return np.zeros(_SLOTS, np.uint64)


@leaf
def is_given_name(word: Array, titles: TitleColumns, spelling: Array, judged: Array) -> bool:
    """`word` is code points, `spelling` is room for them as bytes, and `judged` is from `judged_words`."""
    size, key = _spell(word, spelling), np.uint64(0)
    if size == 0:
        return False
    for at in range(size):
        key = extend_hash(key, np.uint64(spelling[at]))
    answer = judged[key % _SLOTS]
    if answer | _IS_GIVEN != key | _IS_GIVEN:
        answer = key & ~_IS_GIVEN | np.uint64(_mostly_people(titles, spelling, size))
        judged[key % _SLOTS] = answer
    return bool(answer & _IS_GIVEN)


@leaf
def _mostly_people(titles: TitleColumns, spelling: Array, size: int) -> bool:
    spelling[size] = ord("_")
    first = _first_from(titles, spelling, size + 1)
    spelling[size] += 1
    end = min(_first_from(titles, spelling, size + 1), len(titles.class_offsets) - 1)
    people = others = 0
    step = (end - first) // _MOST_READ + 1
    for entity in range(first, end, max(step, 1)):
        low, high = titles.class_offsets[entity], titles.class_offsets[entity + 1]
        if low < high and titles.utf8[titles.offsets[entity] + size + 1] != ord("("):
            is_person = titles.class_kinds[titles.classes[low]] & PERSON > 0
            people, others = people + is_person, others + (not is_person)
    return people > 1.5 * others and people * step > _LEAST_SHARE * (end - first)


@leaf
def _spell(word: Array, spelling: Array) -> int:
    """Write the word as a title would begin, and give its size; 0 if it is too long or in a far script."""
    size = 0
    for code in word:
        if code >= 0x800 or size + 3 > len(spelling):
            return 0
        if code >= 0x80:
            spelling[size], spelling[size + 1] = 0xC0 | code >> 6, 0x80 | code & 0x3F
            size += 2
        else:
            spelling[size] = code | 32 if size else code & 0x5F
            size += 1
    return size


@leaf
def _first_from(titles: TitleColumns, spelling: Array, size: int) -> int:
    """The first title that does not sort before these bytes."""
    low, high = 0, len(titles.offsets) - 1
    while low < high:
        middle = (low + high) // 2
        start, length = int(titles.offsets[middle]), int(titles.offsets[middle + 1] - titles.offsets[middle])
        same = 0
        while same < size and same < length and titles.utf8[start + same] == spelling[same]:
            same += 1
        if same < size and (same == length or titles.utf8[start + same] < spelling[same]):
            low = middle + 1
        else:
            high = middle
    return low
