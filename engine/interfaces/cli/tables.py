"""`--out`: a command's results as a flat table.

Put `@out_option` on a command, which then gets `out: Path | None`, checked already. With it, call one of
these in place of printing:

    if out:
        return write_results(out, corpus.clusters(), Cluster, as_json)
    if out:  # `outcomes` are each an `Analysed` or a `Failure`
        return write_documents(out, outcomes, Hit, as_json, partial(SEARCH.row, options))

`results/tables.py` declares the rows. With `--json`, the lines are printed as well.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import click

from kbindex.errors import QueryError

from ...documents.records import Analysed, Failure, Identifier
from ...documents.sources import STANDARD_INPUT
from ...render.tables import check_table_file, write_table
from ...results.flat import FlatTable
from ...results.tables import table_of, table_of_documents
from .options import Command, Decorator
from .output import Failures, console, print_document, print_json, styled

LISTS_READ = "kbindex.lists"  # in click's `meta`: the files from which options took their values
_INPUTS = ("docs", "against", "background", "pairs", "names", "block")

OUT_PARAMETER: Decorator = click.option(
    "--out", metavar="FILE", type=Path, help="Write a table instead: .csv, .xlsx or .parquet."
)


def out_option(command: Command) -> Command:
    @wraps(command)
    def call(out: Path | None, **given: Any) -> None:
        check_out(out)
        command(out=out, **given)

    return OUT_PARAMETER(call)


def check_out(out: Path | None) -> None:
    if out:
        check_table_file(out)
        refuse_inputs(out)


def refuse_inputs(out: Path) -> None:
    """Refuse to write over a file that the running command reads."""
    if not out.exists():
        return
    context = click.get_current_context()
    given = [context.params.get(name) or () for name in _INPUTS]
    sources = [source for some in given for source in ([some] if isinstance(some, str) else some)]
    places = [place.stat() for place in (out, *out.resolve().parents, out.absolute().parent)]
    for source in (*sources, *context.meta.get(LISTS_READ, ())):
        with suppress(OSError, ValueError):  # its reader reports an input that is not there
            found = os.fstat(sys.stdin.fileno()) if source == STANDARD_INPUT else Path(source).stat()
            if any(os.path.samestat(found, place) for place in places):
                raise QueryError(f"{out}: is among this command's inputs; write to another place")


def write_results(
    out: Path,
    results: Iterable[Any],
    kind: type,
    as_json: bool = False,
    row_of: Callable[[Any], object] = lambda result: result,
) -> None:
    """Write results of the class `kind`. Report any `Failure` among them, and then exit."""
    failures = Failures(as_json)

    def sound() -> Iterator[Any]:
        for result in failures.without(results):
            if as_json:
                print_json(row_of(result))
            yield result

    write_flat(out, table_of(sound(), kind))
    failures.exit_if_any()


def write_documents(
    out: Path,
    outcomes: Iterable[Analysed[Any] | Failure],
    kind: type,
    as_json: bool,
    row_of: Callable[[Identifier, Any], object],
) -> None:
    """As `write_results` for documents, whose ids and fields join their rows."""
    failures = Failures(as_json)

    def sound() -> Iterator[tuple[Identifier, Any, Mapping[str, Any]]]:
        for document in failures.without(outcomes):
            if as_json:
                print_document(row_of(document.id, document.result), document.fields)
            yield document.id, document.result, document.fields

    write_flat(out, table_of_documents(sound(), kind))
    failures.exit_if_any()


def write_flat(out: Path, table: FlatTable) -> None:
    """Write any table, and say so on standard error."""
    size = write_table(out, table, str(click.get_current_context().command.name))
    console(stderr=True).print(styled(f"Wrote {size:,} row{'s' * (size != 1)} to {out}."), soft_wrap=True)
