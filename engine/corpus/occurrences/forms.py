"""The mentions in a segment: its distinct forms with their keys, and for each document the forms it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex.store.columns import Columns, ColumnWriter, Strings
from kbindex.util.arrays import Array, Ragged, offsets_of

from ...linking import NO_ENTITY
from ...linking.types import PERSON
from .recording import KINDS, NAME, Form, counted_lines
from .spelling import hash_of, prefix_of, spelling_of

SEVERAL_WORDS, CAPITALS, COMPANY = 128, 256, 512  # of the name, beside the flags of `recording`
ACRONYM, LONG_ACRONYM = 1024, 2048  # of what was written. Some papers print a long one as a word: Nafta
SHORTENINGS = tuple(f"shortening{at}" for at in range(4))
# Hashes of the line, of the spellings of the name and of what was written, and of a person's name's parts.
# The last two are the name's and its last word's first bytes. A key that does not apply is 0.
_KEYS = (
    "line",
    "whole",
    "core",
    "written",
    "inverted",
    "given",
    "surname",
    *SHORTENINGS,
    "opening",
    "ending",
)
_COLUMNS = {"entity": np.int32, "flags": np.uint16, **dict.fromkeys(_KEYS, np.uint64)}


@dataclass(frozen=True, slots=True)
class FormTable:
    used: Ragged  # for each document, the numbers of its forms
    counts: Array  # beside `used.values`
    lines: Ragged  # of each form, in UTF-8
    columns: dict[str, Array]  # by form

    @classmethod
    def of(cls, documents: Sequence[bytes]) -> Self:
        """From what `recorded` gave for each document."""
        numbers: dict[str, int] = {}
        counted = list(map(counted_lines, documents))
        used = Ragged.of([[numbers.setdefault(line, len(numbers)) for _, line in own] for own in counted])
        counts = np.array([int(count) for own in counted for count, _ in own], np.uint32)
        rows = np.array(list(map(_columns_of, numbers)), list(_COLUMNS.items()))
        utf8 = [line.encode() for line in numbers]
        lines = Ragged(offsets_of(list(map(len, utf8))), np.frombuffer(b"".join(utf8), np.uint8))
        return cls(used, counts, lines, {name: rows[name] for name in _COLUMNS})

    @classmethod
    def open(cls, columns: Columns, size: int) -> Self:
        """Raises `ValueError` or `KeyError` if a file is cut short or missing."""
        if not any(name in columns for name in ("used-offsets", "forms")):  # version 0.2.0 wrote none
            empty = cls.of([])
            return cls(
                Ragged(np.zeros(size + 1, np.int64), empty.used.values),
                empty.counts,
                empty.lines,
                empty.columns,
            )
        used, counts, lines = columns.ragged("used"), columns["used-counts"], columns.ragged("forms")
        by_form = {name: columns[f"form-{name}"] for name in _COLUMNS}
        if not (
            len(used) == size
            and len(used.values) == len(counts) == used.offsets[-1]
            and all(len(column) == len(lines) for column in by_form.values())
            and len(lines.values) == lines.offsets[-1]
        ):
            raise ValueError("the mentions are cut short")
        return cls(used, counts, lines, by_form)

    def __len__(self) -> int:
        return len(self.lines)

    def uses(self, kept: Array) -> Array:
        """For each form, how many documents in a mask have it."""
        return np.bincount(
            self.used.values if kept.all() else self.used.values[kept.repeat(self.used.lengths())],
            minlength=len(self),
        )

    def form(self, number: int) -> Form:
        return Form.of(Strings(self.lines)[number])


def write_forms(writer: ColumnWriter, sources: Sequence[tuple[FormTable, Array]]) -> None:
    """Write the documents in a mask of each table as one table, with no form that only the others have."""
    tables, kept = zip(*sources, strict=True)
    entries = [mask.repeat(table.used.lengths()) for table, mask in sources]
    bounds = offsets_of(list(map(len, tables)))
    is_used = np.zeros(bounds[-1], np.bool_)
    for table, start, mask in zip(tables, bounds, entries, strict=False):
        is_used[start:][table.used.values[mask]] = True
    used = np.flatnonzero(is_used)
    hashes = np.concatenate([table.columns["line"] for table in tables])
    _, firsts, twins = np.unique(hashes[used], return_index=True, return_inverse=True)
    is_first, numbers = np.zeros_like(is_used), np.zeros(len(is_used), np.uint32)
    is_first[used[firsts]] = True
    numbers[used] = (is_first.cumsum() - 1)[used[firsts]][twins]
    for at, table in enumerate(tables):
        own, lengths = slice(*bounds[at : at + 2]), table.lines.lengths()
        writer.append_lengths("used", table.used.lengths()[kept[at]])
        writer.append("used", numbers[own][table.used.values[entries[at]]])
        writer.append("used-counts", table.counts[entries[at]])
        writer.append_lengths("forms", lengths[is_first[own]])
        writer.append("forms", table.lines.values[is_first[own].repeat(lengths)])
        for name, column in table.columns.items():
            writer.append(f"form-{name}", column[is_first[own]])


def _columns_of(line: str) -> tuple[int, ...]:
    entity, flags, written, name, inverted = Form.of(line)
    letters = written.replace(".", "")
    is_acronym = letters.isupper() and letters.isalpha()
    if not flags & NAME:  # a concept takes part in joins only as an acronym
        key = hash_of(spelling_of(written).whole) if is_acronym else 0
        return entity, flags | ACRONYM * is_acronym, hash_of(line), 0, 0, key, *(0,) * 9
    spelling = spelling_of(name)
    words, kind = spelling.words, flags & KINDS
    flags |= SEVERAL_WORDS * (len(words) > 1) | CAPITALS * name.isupper() | COMPANY * spelling.is_company
    if is_acronym and letters.lower() not in spelling.core:
        flags |= ACRONYM | LONG_ACRONYM * (len(letters) > 3)
    spellings = spelling.whole, spelling.core, (spelling if written == name else spelling_of(written)).whole
    parts = [0] * 6
    if spelling.may_be_personal and (kind == PERSON or (not kind and entity == NO_ENTITY)):
        parts = list(map(hash_of, (words[0], words[-1], *spelling.shortenings())))
    return (
        entity,
        flags,
        hash_of(line),
        *map(hash_of, spellings),
        hash_of(spelling_of(inverted).whole) if inverted else 0,
        *parts,
        prefix_of(spelling.core),
        prefix_of(words[-1]),
    )
