"""`fetch`, `build`, `info`, `verify`, `pack` and `unpack`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import click
from rich.filesize import decimal

import kbindex
from kbindex.store import Manifest
from kbindex.store.index import index_folder

from ..engine import Engine
from ..results import Info
from .options import index_option, json_option
from .output import Cell, as_fields, console, print_json, print_table, say, styled, table, warn


@click.command()
@click.argument("source")
@click.option("--to", metavar="DIR", help="Put it in this folder.  [default for dumps: dumps/SOURCE]")
@click.option(
    "--basic", is_flag=True, help="Only DBpedia's ontology, types, redirects, disambiguations, links."
)
@click.option("--sql", is_flag=True, help="A wiki's SQL tables, in place of its XML.")
@click.option("--mirror", metavar="URL", help="Take the same paths from under this address.")
@click.option("--print-urls", is_flag=True, help="Only print the addresses, to download them elsewhere.")
def fetch(source: str, to: str | None, basic: bool, sql: bool, mirror: str | None, print_urls: bool) -> None:
    """Download dumps or a spaCy pipeline. No other command uses the network.

    SOURCE is a DBpedia release (dbpedia-2016-10, dbpedia-2022.12-fr), a wiki (frwiki, frwiki-20260101),
    or a pipeline (en_core_web_sm).
    """
    from kbindex.fetch import PIPELINE_NAME, fetch_dumps, remotes

    if PIPELINE_NAME.fullmatch(source) and not source.endswith("wiki"):
        if basic or sql or mirror or print_urls:
            raise click.UsageError("A pipeline takes only --to; the other options are for dumps.")
        _fetch_pipeline(source, to)
    elif print_urls:
        for file in remotes(source, basic=basic, sql=sql, mirror=mirror):
            click.echo(file.url)
    else:
        fetched = fetch_dumps(source, to, basic=basic, sql=sql, mirror=mirror, progress=True)
        print_table(("file", "checked by"), fetched.checked_by.items())
        for url in fetched.missing:
            warn(f"Not on the host, so left out: {url}")
        say(f"Next: kbindex build {fetched.folder}")


def _fetch_pipeline(source: str, to: str | None) -> None:
    from kbindex.fetch import fetch_pipeline

    with console(stderr=True).status(styled(f"Fetching {source}")):
        folder = fetch_pipeline(source, to)
    say(f"{source} is in {folder}")
    if to:
        say(f"Build with --pipeline {folder}")


@click.command()
@click.argument("dumps", nargs=-1, required=True)
@click.option("--partial", is_flag=True, help="The dumps are an excerpt: keep links to pages that they lack.")
@click.option(
    "--pipeline",
    metavar="NAME",
    help="A spaCy pipeline's name or folder, or blank:xx for no model.  [default: en_core_web_sm]",
)
@click.option("--memory", metavar="SIZE", default="6GB", show_default=True, help="The memory to work within.")
@index_option
@json_option
def build(
    dumps: tuple[str, ...], partial: bool, pipeline: str | None, memory: str, index: str | None, as_json: bool
) -> None:
    """Build an index from dump files, or folders of them."""
    started = time.perf_counter()
    with _native_libraries_silenced():
        kbindex.build(list(dumps), index, partial=partial, pipeline=pipeline, memory=memory, progress=True)
    seconds = time.perf_counter() - started
    with Engine.open(index) as engine:
        built = engine.info()
    if as_json:
        print_json({**built.counts, **as_fields(built), "seconds": round(seconds, 2)})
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
def verify(index: str | None, as_json: bool) -> None:
    """Check every file of an index against its checksum."""
    with console(stderr=True).status("Verifying"):
        manifest = kbindex.verify(index)
    _confirm(f"{index_folder(index)} is whole", manifest, as_json)


@click.command()
@click.argument("file")
@index_option
@json_option
def pack(file: str, index: str | None, as_json: bool) -> None:
    """Write an index to one compressed file, to carry it to another machine."""
    with console(stderr=True).status("Packing"):
        manifest = kbindex.pack(file, index)
    _confirm(f"{file} ({decimal(Path(file).stat().st_size)}) holds {index_folder(index)}", manifest, as_json)


@click.command()
@click.argument("file")
@index_option
@json_option
def unpack(file: str, index: str | None, as_json: bool) -> None:
    """Verify a packed index, and put it in place."""
    with console(stderr=True).status("Unpacking"):
        manifest = kbindex.unpack(file, index)
    _confirm(f"{index_folder(index)} is ready", manifest, as_json)


def _confirm(outcome: str, manifest: Manifest, as_json: bool) -> None:
    files = len(manifest.files)
    if as_json:
        print_json({"fingerprint": manifest.fingerprint, "files": files, "size": manifest.size})
    else:
        say(f"{outcome}: {files:,} files, {decimal(manifest.size)}, fingerprint {manifest.fingerprint}")


@click.command()
@index_option
@json_option
def info(index: str | None, as_json: bool) -> None:
    """Show an index's counts, its inputs, and the features that it supports."""
    with Engine.open(index) as engine:
        described = engine.info()
    if as_json:
        print_json({**described.counts, **as_fields(described)})
    else:
        _report(described)


def _report(info: Info) -> None:
    say(styled(info.folder, "bold cyan"))
    partial = ", partial" if info.partial else ""
    say(f"{decimal(info.size)}, language {info.language}, pipeline {info.pipeline}{partial}")
    say(styled(f"fingerprint {info.fingerprint}", "dim"))
    say()
    print_table(("file", "taken for", "rows", "bad lines"), _input_rows(info))
    for read in info.inputs:
        for sample in read.bad_samples:
            say(styled("Bad line", "yellow"), f" in {read.name}: {sample}")
    for name, reason in info.ignored.items():
        say(styled("Ignored", "yellow"), f" {name}: {reason}")
    for note in info.notes:
        say(styled("Note", "yellow"), f": {note}")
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
        kinds = ", ".join(kind.replace("_", " ") for kind, rows in read.rows.items() if rows)
        yield read.name, kinds or "nothing", sum(read.rows.values()), read.bad_lines
