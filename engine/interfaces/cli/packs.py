"""`verify`, `pack` and `unpack`: checking an index, and carrying it to another machine."""

from pathlib import Path

import click
from rich.filesize import decimal

import kbindex
from kbindex.store import Manifest
from kbindex.store.index import index_folder

from .options import index_option, json_option
from .output import console, print_json, say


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
