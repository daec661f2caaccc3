"""Writing an index's Oxigraph store, and carrying it as triples, since its files name their host."""

import traceback
from collections.abc import Callable
from pathlib import Path

import zstandard
from pyoxigraph import DefaultGraph, RdfFormat, Store


def write_graph(folder: Path, fill: Callable[[Store], object]) -> None:
    """Make a store, and close it."""
    try:
        _fill(Store(str(folder)), fill)
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # a store closes only when nothing refers to it
        raise
    for log in folder.glob("LOG*"):  # RocksDB's diary, which names this machine's paths
        log.unlink()


def _fill(store: Store, fill: Callable[[Store], object]) -> None:
    fill(store)
    store.flush()


def export_triples(folder: Path, file: Path) -> None:
    """Write a store as N-Triples, compressed with Zstandard."""
    with zstandard.open(file, "wb", zstandard.ZstdCompressor(level=1, write_checksum=True)) as triples:
        Store.read_only(str(folder)).dump(triples, RdfFormat.N_TRIPLES, from_graph=DefaultGraph())


def import_triples(file: Path, folder: Path) -> None:
    """Make a store of what `export_triples` wrote."""
    with zstandard.open(file, "rb") as triples:
        write_graph(folder, lambda store: store.bulk_load(triples, RdfFormat.N_TRIPLES, lenient=True))
