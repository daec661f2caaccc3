"""`--format`, for the commands whose results go into a library's catalogue."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

import click

from ...documents.records import Analysed, Failure, Identifier, Result
from .output import export_each, printable

format_option = click.option(
    "--format", "form", type=click.Choice(["json", "turtle", "annif"]), help="[default: tables]"
)


def is_export(form: str | None, **rivals: bool) -> bool:
    """Whether a format is neither tables nor JSON. None of the flags `rivals` may then be set."""
    if form in (None, "json"):
        return False
    if flags := [flag for flag, is_set in rivals.items() if is_set]:
        raise click.UsageError(f"--{flags[0]} and --format {form} contradict each other.")
    return True


def export(
    outcomes: Iterator[Analysed[Result] | Failure],
    form: str | None,
    to_turtle: Callable[[Result, str], str],
    to_annif: Callable[[Result], str],
) -> None:
    """Write Turtle or Annif's suggestions. As in Annif, documents get headings only if there are several."""
    if form == "turtle":
        return export_each(outcomes, lambda name, found: to_turtle(found, str(name)))
    first = list(islice(outcomes, 2))

    def suggestions(name: Identifier, found: Result) -> str:
        return (f'Suggestions for "{printable(str(name))}"\n' if first[1:] else "") + to_annif(found)

    export_each(chain(first, outcomes), suggestions)
