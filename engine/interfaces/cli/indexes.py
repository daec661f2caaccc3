"""`build` and `info`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import click
from rich.filesize import decimal

import kbindex

from ...engine import Engine
from ...results import Info
from .options import index_option, json_option
from .output import Cell, console, print_json, print_table, say, styled, table, warn, with_flags


@click.command()
@click.argument("dumps", nargs=-1, required=True)
@click.option("--partial", is_flag=True, help="The dumps are an excerpt: keep links to pages that they lack.")
@click.option(
    "--pipeline",
    metavar="NAME",
    help="A spaCy pipeline's name or folder, or blank:xx for no model.  [default: en_core_web_sm]",
)
@click.option(
    "--encoder",
    metavar="NAME|DIR|none",
    help="A sentence encoder to copy in.  [default for English: all-MiniLM-L6-v2, if it is fetched]",
)
@click.option("--memory", metavar="SIZE", default="6GB", show_default=True, help="The memory to work within.")
@index_option
@json_option
def build(
    dumps: tuple[str, ...],
    partial: bool,
    pipeline: str | None,
    encoder: str | None,
    memory: str,
    index: str | None,
    as_json: bool,
) -> None:
    """Build an index from dump files, or folders of them."""
    from kbindex.ingest.allocator import reuse_freed_memory
    from kbindex.ingest.budget import Budget

    started = time.perf_counter()
    if Budget.parse(memory).roomy:
        reuse_freed_memory()
    with _native_libraries_silenced():
        kbindex.build(
            list(dumps),
            index,
            partial=partial,
            pipeline=pipeline,
            encoder=encoder,
            memory=memory,
            progress=True,
        )
    seconds = time.perf_counter() - started
    with Engine.open(index) as engine:
        built = engine.info()
    if as_json:
        print_json({**built.row(), "seconds": round(seconds, 2)})
        if bad_lines := sum(read.bad_lines for read in built.inputs):
            warn(f"Skipped {bad_lines:,} bad lines; `kbindex info` shows where.")
    else:
        _report(built)
        say()
        say(styled(f"Built in {seconds:,.1f} s.", "bold green"))


@contextmanager
def _native_libraries_silenced() -> Iterator[None]:
    """indexed_bzip2 and Polars print what the error that follows says better. Python's output still shows."""
    with (
        os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace") as terminal,
        Path(os.devnull).open("w") as nowhere,
        redirect_stderr(terminal if sys.stderr is sys.__stderr__ else sys.stderr),
    ):
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal.fileno(), 2)


@click.command()
@index_option
@json_option
def info(index: str | None, as_json: bool) -> None:
    """Show an index's counts, its inputs, and the features that it supports."""
    with Engine.open(index) as engine:
        described = engine.info()
    if as_json:
        print_json(described.row())
    else:
        _report(described)


def _report(info: Info) -> None:
    say(styled(info.folder, "bold cyan"))
    partial = ", partial" if info.partial else ""
    models = f"pipeline {info.pipeline}, encoder {info.encoder or 'none'}"
    say(f"{decimal(info.size)}, language {info.language}, {models}{partial}")
    say(styled(f"fingerprint {info.fingerprint}", "dim"))
    say()
    print_table(("file", "taken for", "rows", "bad lines"), _input_rows(info))
    for read in info.inputs:
        for sample in read.bad_samples:
            say(styled("Bad line", "yellow"), f" in {read.name}: {sample}")
    for name, reason in info.ignored.items():
        say(styled("Ignored", "yellow"), f" {name}: {reason}")
    for note in map(with_flags, info.notes):
        say(styled("Note", "yellow"), f": {note}")
    say()
    print_table(("part", "licence"), info.licences.items())
    say()
    print_table(("holds", "count"), [(name.replace("_", " "), count) for name, count in info.counts.items()])
    say()
    features = [
        (feature.name, styled("yes", "green") if feature.supported else f"no: add {feature.needs}")
        for feature in info.features
    ]
    console().print(table(("feature", "supported"), features))


def _input_rows(info: Info) -> Iterator[tuple[Cell, ...]]:
    for read in info.inputs:
        kinds = ", ".join(kind.replace("_", " ") for kind, count in read.rows.items() if count)
        yield read.name, kinds or "nothing", sum(read.rows.values()), read.bad_lines
