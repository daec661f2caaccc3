"""A short cut for the lines of which the large files are made: one predicate, and nothing to decode.

Two thirds of such a line never change. Dropping that before Polars sees it halves the cost of parsing.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from ...util.arrays import Array
from ...util.jit import leaf
from .ntriples import cut

_NEWLINE, _TAB, _SPACE, _STOP, _OPEN, _CLOSE = b"\n\t .<>"
# The bytes that stand for themselves. Latin letters, which take two, are checked apart.
_IN_TITLE = np.array([0x20 < byte < 0x7F and chr(byte) not in "<>%\\?" for byte in range(256)])
_IN_GRAPH = tuple(b"%?")
_IN_TEXT = np.array([byte >= 0x20 and chr(byte) not in '"\\' for byte in range(256)])


class _FixedParts(NamedTuple):
    """The bytes that every plain line has before its subject, before its object, and after that."""

    opening: Array
    middle: Array
    closing: Array


@dataclass(frozen=True, slots=True)
class PlainLines:
    """Lines of the form opening, title, middle, title or text, closing; then a graph or not, and a stop."""

    fixed: _FixedParts
    in_object: Array

    @classmethod
    def of(cls, prefix: str, predicate: str, language: str | None) -> Self:
        """With a language, the objects are text in it."""
        before, after = ('"', f'"@{language}') if language else (f"<{prefix}", ">")
        parts = (f"<{prefix}", f"> <{predicate}> {before}", after)
        fixed = _FixedParts(*(np.frombuffer(part.encode(), np.uint8) for part in parts))
        return cls(fixed, _IN_TEXT if language else _IN_TITLE)

    def split(self, chunk: bytes) -> tuple[pl.DataFrame, bytes]:
        """The subjects and objects of the plain lines, and all other lines as they stand."""
        plain, others = np.empty((2, len(chunk)), np.uint8)
        source = np.frombuffer(chunk, np.uint8)
        used, left = _split(source, self.fixed, _IN_TITLE, self.in_object, plain, others)
        return cut(plain[:used].data, "\t", "subject", "object"), others[:left].tobytes()


@leaf
def _past(source: Array, at: int, expected: Array) -> int:
    """Where the expected bytes end, or -1. In all these steps, -1 means no match and is passed on."""
    if at < 0 or at + len(expected) > len(source):
        return -1
    there, differences = source[at : at + len(expected)], 0
    for offset in range(len(expected)):
        differences |= there[offset] ^ expected[offset]
    return -1 if differences else at + len(expected)


@leaf
def _past_run(source: Array, start: int, allowed: Array) -> int:
    if start < 0:
        return -1
    at = start
    while at + 1 < len(source):
        if allowed[source[at]]:
            at += 1
        elif 0xC3 <= source[at] <= 0xC9 and source[at + 1] & 0xC0 == 0x80:
            at += 2
        else:
            break
    return at if at > start else -1


@leaf
def _past_end(source: Array, at: int, in_iri: Array) -> int:
    if at >= 0 and at + 2 < len(source) and source[at] == _SPACE and source[at + 1] == _OPEN:
        at += 2
        while at < len(source) and (in_iri[source[at]] or source[at] > 0x7F or source[at] in _IN_GRAPH):
            at += 1
        at = at + 1 if at < len(source) and source[at] == _CLOSE else -1
    whole = at >= 0 and at + 2 < len(source) and source[at] == _SPACE and source[at + 1] == _STOP
    return at + 3 if whole and source[at + 2] == _NEWLINE else -1


@leaf
def _copy(part: Array, to: Array, at: int) -> int:
    there = to[at:]
    for offset in range(len(part)):
        there[offset] = part[offset]
    return at + len(part)


@leaf
def _split(
    source: Array, fixed: _FixedParts, in_title: Array, in_object: Array, plain: Array, others: Array
) -> tuple[int, int]:
    line = used = left = 0
    while line < len(source):
        subject = _past(source, line, fixed.opening)
        subject_end = _past_run(source, subject, in_title)
        value = _past(source, subject_end, fixed.middle)
        value_end = _past_run(source, value, in_object)
        end = _past_end(source, _past(source, value_end, fixed.closing), in_title)
        if end >= 0:
            used = _copy(source[subject : subject_end + 1], plain, used)
            plain[used - 1] = _TAB
            used = _copy(source[value : value_end + 1], plain, used)
            plain[used - 1] = _NEWLINE
        else:
            end = line + 1
            while end < len(source) and source[end - 1] != _NEWLINE:
                end += 1
            left = _copy(source[line:end], others, left)
        line = end
    return used, left
