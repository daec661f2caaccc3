"""The argument DOCS, and the options for reading it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ...documents.meter import Meter
from ...documents.sources import FORMATS, STANDARD_INPUT, DocumentStream, read_documents
from ...options.similarity import GraphSettings
from .options import WORK_OPTIONS, Work, gathered
from .pipes import split_at_pauses
from .progress import with_progress

if TYPE_CHECKING:
    from ...engine import Engine

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Documents(Work):
    """The documents named on a command line, and how to read them."""

    docs: tuple[str, ...]
    texts: tuple[str, ...]
    lines: bool
    id_field: str | None
    text_field: str
    input_format: str | None
    encoding: str | None
    whole_page: bool

    def read(self, given_spans: bool = False) -> DocumentStream:
        if not self.docs and not self.texts:
            raise click.UsageError(
                'No documents. Give files, folders, - for standard input, or --text "...".'
            )
        return self.read_from(self.docs, self.texts, given_spans)

    def read_from(
        self, sources: Sequence[str], texts: Sequence[str] = (), given_spans: bool = False
    ) -> DocumentStream:
        meter = Meter()
        stream = self._records(sources, texts, given_spans, meter)
        return DocumentStream(with_progress(stream, "documents", meter.share), stream.sources)

    def through(
        self, many: Callable[..., Iterator[Outcome]], given_spans: bool = False, **options: Any
    ) -> Iterator[Outcome]:
        """What a streaming method of `Engine` makes of each. When a pipe pauses, all so far is printed."""
        spread = self.scheduler or (self.workers or 1) > 1  # each run would start workers anew
        if spread or STANDARD_INPUT not in self.docs or sys.stdin.seekable():
            return many(self.read(given_spans), **self.where, **options)

        def piped() -> Iterator[Outcome]:
            for run in split_at_pauses(self._records(self.docs, self.texts, given_spans, Meter(), live=True)):
                yield from many(run, **self.where, **options)
                sys.stdout.flush()

        return with_progress(piped(), "documents")

    def check_standard_input(self, *others: str) -> None:
        if [*self.docs, *others].count(STANDARD_INPUT) > 1:
            raise click.UsageError("Standard input can be read only once; save it to a file first.")

    def _records(
        self,
        sources: Sequence[str],
        texts: Sequence[str],
        given_spans: bool,
        meter: Meter,
        live: bool = False,
    ) -> DocumentStream:
        return read_documents(
            sources,
            texts,
            lines=self.lines,
            id_field=self.id_field,
            text_field=self.text_field,
            given_spans=given_spans,
            input_format=self.input_format,
            encoding=self.encoding,
            whole_page=self.whole_page,
            meter=meter,
            live=live,
        )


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
    click.option("--whole-page", is_flag=True, help="Keep the menus and footers of web pages."),
    *WORK_OPTIONS,
)

background_option = click.option(
    "--background", metavar="DOCS", multiple=True, help="Count idf and co-occurrence here. May be repeated."
)


def with_background(
    settings: GraphSettings, engine: "Engine", sources: Sequence[str], documents: Documents | None = None
) -> GraphSettings:
    """The settings with the counts of `--background`, which is read as any other documents are."""
    read = documents.read_from if documents else read_documents
    return replace(settings, background=engine.background(read(sources))) if sources else settings
