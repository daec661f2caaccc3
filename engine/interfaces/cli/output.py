"""Printing. What users and dumps supply is shown as text, never as markup or terminal escapes."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...documents.records import Analysed, Failure, Identifier, Result
from ...results.json_lines import json_line, with_fields
from .progress import erase_progress

SOME_FAILED = 3

Cell = str | int | float | Text | None

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")  # as kbindex/errors.py describes
_FLAGS = {"path": "--index", "folder": "--corpus", "texts": "--text"}
_ROWS_AT_ONCE = 500
_WIDTH_OF_A_PIPE = 240


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def console(*, stderr: bool = False) -> Console:
    erase_progress(sys.stderr if stderr else sys.stdout)
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _WIDTH_OF_A_PIPE
    return _Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """One line, in which control characters are spelt out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], _BREAKS.sub(" ", text))


def with_flags(message: str) -> str:
    """A printable message, in which each Python argument is spelt as the command's option."""

    def as_flag(found: re.Match[str]) -> str:
        name, value = found[1], found[2].strip("'\"")
        flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
        return flag if value in ("", "True") else f"{flag} {value}"

    return printable(_ARGUMENT.sub(as_flag, message))


def styled(value: Cell, style: str = "") -> Text:
    """A number in its usual form, or a string made `printable`."""
    if isinstance(value, Text):
        return value
    if isinstance(value, float):
        return Text(f"{value:.3f}", style)
    return Text(f"{value:,}" if isinstance(value, int) else printable(value or ""), style)


def say(*parts: Cell) -> None:
    console().print(Text.assemble(*map(styled, parts)), soft_wrap=True)


def warn(message: str) -> None:
    console(stderr=True).print(styled(with_flags(message), "yellow"), soft_wrap=True)


def table(columns: Sequence[str], rows: Sequence[Sequence[Cell]], *, header: bool = True) -> Table:
    """Numbers stand to the right, and nothing is cut short."""
    grid = Table(box=box.SIMPLE_HEAD, show_header=header, show_edge=False, pad_edge=False, header_style="dim")
    for position, name in enumerate(columns):
        numeric = bool(rows) and isinstance(rows[0][position], int | float)
        grid.add_column(
            styled(name), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for row in rows:
        grid.add_row(*map(styled, row))
    return grid


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[Cell]], empty: str = "Nothing found."
) -> None:
    """A long table comes in pages, so that it starts at once and is never held whole."""
    rows = iter(rows)
    page = list(islice(rows, _ROWS_AT_ONCE))
    if not page:
        say(styled(empty, "dim"))
    while page:
        console().print(table(columns, page))
        page = list(islice(rows, _ROWS_AT_ONCE))


def print_facts(facts: Iterable[tuple[str, Cell]]) -> None:
    console().print(table(("", ""), [(styled(name, "dim"), fact) for name, fact in facts], header=False))


def print_text(text: str) -> None:
    click.echo("\n".join(map(printable, text.splitlines())))


def print_json(result: Any) -> None:
    write(json_line(result))


def print_document(row: object, fields: Mapping[str, Any]) -> None:
    write(with_fields(json_line(row), fields))


def write(line: str) -> None:
    erase_progress(sys.stdout)
    sys.stdout.write(line)


class Failures:
    """Reports failures as they pass, and remembers them for the exit status."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._count = 0

    def without(self, outcomes: Iterable[Result | Failure]) -> Iterable[Result]:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                self.report(outcome)
            else:
                yield outcome

    def report(self, failure: Failure) -> None:
        self._count += 1
        if self._as_json:
            print_json(replace(failure, error=with_flags(failure.error)))
        else:
            warn(f"{failure.id}: {failure.error}")

    def exit_if_any(self) -> None:
        if self._count:
            warn(f"Finished, but {self._count:,} failed.")
            raise click.exceptions.Exit(SOME_FAILED)


def for_each(
    outcomes: Iterable[Analysed[Result] | Failure],
    as_json: bool,
    emit: Callable[[Identifier, Result], object],
) -> None:
    """Emit each document's result and report each failure, then exit if there was any."""
    failures = Failures(as_json)
    for document in failures.without(outcomes):
        emit(document.id, document.result)
    failures.exit_if_any()


def print_each(
    outcomes: Iterable[Analysed[Result] | Failure],
    as_json: bool,
    row_of: Callable[[Identifier, Result], object],
    show: Callable[[Result], None],
) -> None:
    """Each document's result: as a line of JSON, or shown under its id."""
    failures = Failures(as_json)
    for document in failures.without(outcomes):
        if as_json:
            print_document(row_of(document.id, document.result), document.fields)
        else:
            say(styled(str(document.id), "bold cyan"))
            show(document.result)
            say()
    failures.exit_if_any()


def export_each(
    outcomes: Iterable[Analysed[Result] | Failure], text_of: Callable[[Identifier, Result], str]
) -> None:
    """Each result in a format of its own, which is UTF-8 whatever the locale."""
    for_each(outcomes, False, lambda name, result: sys.stdout.buffer.write(text_of(name, result).encode()))
