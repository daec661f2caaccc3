"""`corpus`: a stored collection of analysed documents."""

import sys
from dataclasses import replace
from functools import partial
from itertools import pairwise

import click
from rich.filesize import decimal

from kbindex.errors import StoreError

from ...corpus.corpus import Corpus
from ...corpus.methods.storing import NOT_STORED
from ...documents import Failure, Record
from ...engine import Engine
from ...results.corpus import Added
from . import overview
from .comparing import duplicates, matrix
from .documents import Documents, document_options
from .options import (
    Work,
    block_option,
    corpus_options,
    names_option,
    work_options,
)
from .output import Failures, print_facts, print_json, print_text, printable, say, styled, warn
from .progress import Progress
from .text import print_fields, print_record

prune_option = click.option("--prune", is_flag=True, help="Erase the documents whose files or rows are gone.")


@click.group(commands=[duplicates, matrix, *overview.COMMANDS])
def corpus() -> None:
    """Store documents once analysed, to search and compare them."""


@corpus.command()
@corpus_options
@click.option(
    "--prefix", metavar="TEXT", default="", help="Put this before each id, to keep two sources apart."
)
@prune_option
@document_options
def add(
    documents: Documents, prefix: str, prune: bool, folder: str, index: str | None, as_json: bool
) -> None:
    """Analyse and store DOCS. One replaces another that has the id you gave it, or is from the same file.

    Unchanged documents are skipped, so the same command resumes a run that was cut short.
    """
    failures = Failures(as_json)
    with documents.engine(index) as engine:
        added = engine.corpus(folder).add(
            documents.read(), prefix=prefix, prune=prune, on_failure=failures.report, **documents.where
        )
    _print_added(added, as_json)
    failures.exit_if_any()


@corpus.command()
@corpus_options
@prune_option
@work_options
def update(work: Work, prune: bool, folder: str, index: str | None, as_json: bool) -> None:
    """Read the folders and files that were added again, and store what is new or changed."""
    failures = Failures(as_json)
    with work.engine(index) as engine, Progress() as line:
        added = engine.corpus(folder).update(
            prune=prune, on_failure=failures.report, progress=partial(line.report, "files"), **work.where
        )
    _print_added(added, as_json)
    failures.exit_if_any()


def _print_added(added: Added, as_json: bool) -> None:
    if as_json:
        print_json(added)
    else:
        say("Added ", added.added, ", replaced ", added.replaced, ", unchanged ", added.unchanged, ".")
        if added.removed:
            say("Removed ", added.removed, " that their files no longer have.")


@corpus.command()
@click.argument("ids", nargs=-1, required=True)
@corpus_options
def remove(ids: tuple[str, ...], folder: str, index: str | None, as_json: bool) -> None:
    """Remove the documents with these IDS."""
    removed, failures = Corpus(folder).remove(ids), Failures(as_json)
    for name in removed.missing:
        failures.report(Failure(name, NOT_STORED))
    if as_json:
        print_json(removed)
    else:
        say("Removed ", removed.removed, ".")
    failures.exit_if_any()


@corpus.command()
@corpus_options
@names_option
@block_option
def info(
    names: tuple[str, ...], block: tuple[str, ...], folder: str, index: str | None, as_json: bool
) -> None:
    """Describe a corpus, and check that it matches the index."""
    try:
        opened = Engine.open(index, names=names, block=block).corpus(folder)
    except StoreError as error:
        found = replace(Corpus(folder).info(), mismatch=str(error))
    else:
        found = opened.info()
    if as_json:
        print_json(found)
        return
    facts = {
        "corpus": found.folder,
        "documents": f"{found.documents:,}",
        "words": f"{found.words:,}",
        "size": decimal(found.bytes),
        "index": found.index + (", with extra or blocked names" if found.overlay else ""),
        "analysis": f"{found.analysis}, with the {found.linker} linker",
    }
    print_facts(facts.items())
    if found.mismatch:
        warn(f"Not ready to search: {found.mismatch}")


@corpus.command()
@click.argument("ids", nargs=-1)
@corpus_options
def show(ids: tuple[str, ...], folder: str, index: str | None, as_json: bool) -> None:
    """Print the stored texts with these IDS, or without any, list all ids."""
    stored, failures = Corpus(folder), Failures(as_json)
    for name in () if ids else stored.ids():
        if as_json:
            print_json({"id": name})
        else:
            click.echo(printable(str(name)))
    for record in failures.without(stored.show_many(ids)):
        if as_json:
            print_record(record)
            continue
        if len(ids) > 1:
            say(styled(str(record.id), "bold cyan"))
        if sys.stdout.isatty():
            print_fields(record)
            _show_pages(record)
        else:
            sys.stdout.write(record.text if record.text.endswith("\n") else f"{record.text}\n")
    failures.exit_if_any()


def _show_pages(record: Record) -> None:
    for page, (start, end) in enumerate(pairwise((*(record.pages or (0,)), len(record.text))), 1):
        if record.pages:
            say(styled(f"Page {page}", "dim"))
        print_text(record.text[start:end])


@corpus.command()
@corpus_options
@click.option("--drop-names", is_flag=True, help="Forget the extra and blocked names that it keeps.")
@work_options
def reindex(work: Work, drop_names: bool, folder: str, index: str | None, as_json: bool) -> None:
    """Analyse the stored texts again, after the index has changed.

    The corpus keeps its names and blocks, unless you give others. It stays whole until the new one is
    complete. Run it again to resume.
    """
    with work.engine(index) as engine, Progress() as line:
        done = engine.corpus(folder).reindex(
            drop_names=drop_names, progress=partial(line.report, "documents"), **work.where
        )
    if as_json:
        print_json(done)
    else:
        say("Reindexed ", done.reindexed, ", already up to date ", done.unchanged, ".")
