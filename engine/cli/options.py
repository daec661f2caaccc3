"""Options that several commands share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

import click

from ..documents import Failure, Record, read_documents
from ..documents.meter import Meter
from ..documents.sources import FORMATS, STANDARD_INPUT
from ..engine import Engine
from ..linking import DEFAULT_LINKER, LINKERS, PAPER_LINKER
from .progress import with_progress

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

index_option = click.option("--index", metavar="DIR", help="The index.  [default: $KBINDEX, else ./kb]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
workers_option = click.option(
    "--workers", metavar="N", type=click.IntRange(min=1), help="[default: all cores, if the input is large]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler instead."
)
names_option = click.option(
    "--names", metavar="FILE", multiple=True, help="A table of extra names. May be repeated."
)
block_option = click.option(
    "--block", metavar="FILE", multiple=True, help="A table of names or entities never to find."
)
linker_option = click.option(
    "--linker", type=click.Choice(LINKERS), help=f"[default: {PAPER_LINKER}; for salience, {DEFAULT_LINKER}]"
)


@dataclass(frozen=True, slots=True)
class Documents:
    """The documents named on a command line, and how to read them."""

    docs: tuple[str, ...]
    texts: tuple[str, ...]
    lines: bool
    id_field: str | None
    text_field: str
    input_format: str | None
    encoding: str | None
    workers: int | None
    scheduler: str | None
    names: tuple[str, ...]
    block: tuple[str, ...]

    def engine(self, index: str | None) -> Engine:
        return Engine.open(index, names=self.names, block=self.block)

    def read(self, given_spans: bool = False) -> Iterator[Record | Failure]:
        if not self.docs and not self.texts:
            raise click.UsageError(
                'No documents. Give files, folders, - for standard input, or --text "...".'
            )
        return self.read_from(self.docs, self.texts, given_spans)

    def read_from(
        self, sources: Sequence[str], texts: Sequence[str] = (), given_spans: bool = False
    ) -> Iterator[Record | Failure]:
        meter = Meter()
        records = read_documents(
            sources,
            texts,
            lines=self.lines,
            id_field=self.id_field,
            text_field=self.text_field,
            given_spans=given_spans,
            input_format=self.input_format,
            encoding=self.encoding,
            meter=meter,
        )
        return with_progress(records, "documents", lambda count: meter.share())

    def check_standard_input(self, *others: str) -> None:
        if [*self.docs, *others].count(STANDARD_INPUT) > 1:
            raise click.UsageError("Standard input can be read only once; save it to a file first.")


def gathered(name: str, group: type, *parameters: Decorator) -> Decorator:
    """Add some parameters to a command, which gets them as one argument: the dataclass `group`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**options: Any) -> None:
            options[name] = group(**{field.name: options.pop(field.name) for field in fields(group)})
            command(**options)

        for parameter in reversed(parameters):
            parameter(call)
        return call

    return decorate


def _known_encoding(ctx: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode("utf-8" if name is None else name)
    except (LookupError, UnicodeError) as error:
        raise click.BadParameter(f"{name!r} is no text encoding; try utf-16 or cp1252.") from error
    return name


document_options = gathered(
    "documents",
    Documents,
    click.argument("docs", nargs=-1),
    click.option("--text", "texts", multiple=True, help="A document given here. May be repeated."),
    click.option("--lines", is_flag=True, help="Take each line of plain text as a document."),
    click.option("--id-field", metavar="NAME", help="The field or column with a row's id.  [default: id]"),
    click.option(
        "--text-field", metavar="NAME", default="text", help="The one with its text.  [default: text]"
    ),
    click.option("--input-format", type=click.Choice(FORMATS), help="[default: by each file's suffix]"),
    click.option("--encoding", metavar="NAME", callback=_known_encoding, help="[default: detected]"),
    workers_option,
    scheduler_option,
    names_option,
    block_option,
)
