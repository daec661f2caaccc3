"""Writing an index's Oxigraph store, and carrying it as triples, since its files name their host."""

import io
import traceback
from collections.abc import Callable
from pathlib import Path

import zstandard
from pyoxigraph import DefaultGraph, RdfFormat, Store, parse

_BYTES_AT_ONCE = 64 << 20  # given more, Oxigraph's loader takes memory for each core


def write_graph(folder: Path, fill: Callable[[Store], object]) -> None:
    """Make a store, and close it."""
    try:
        _fill(Store(str(folder)), fill)
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # a store closes only when nothing refers to it
        raise
    for log in folder.glob("LOG*"):  # RocksDB's log, which names this machine's paths
        log.unlink()


def _fill(store: Store, fill: Callable[[Store], object]) -> None:
    fill(store)
    store.flush()


def load_triples(store: Store, lines: bytes) -> None:
    """Add N-Triples whose terms were checked when they were first read."""
    if lines.startswith(b"_:") or b"\n_:" in lines or b" _:" in lines:
        # The quicker loader renames blank nodes, which would split one that occurs in two loads.
        store.bulk_extend(parse(lines, RdfFormat.N_TRIPLES, lenient=True))
    else:
        store.bulk_load(lines, RdfFormat.N_TRIPLES, lenient=True)


def export_triples(folder: Path, file: Path) -> None:
    """Write a store as N-Triples, compressed with Zstandard."""
    with zstandard.open(file, "wb", zstandard.ZstdCompressor(level=1, write_checksum=True)) as triples:
        Store.read_only(str(folder)).dump(triples, RdfFormat.N_TRIPLES, from_graph=DefaultGraph())


def import_triples(file: Path, folder: Path) -> None:
    """Make a store of what `export_triples` wrote."""

    def fill(store: Store) -> None:
        with io.BufferedReader(zstandard.open(file, "rb")) as triples:
            while lines := triples.read(_BYTES_AT_ONCE) + triples.readline(_BYTES_AT_ONCE):
                load_triples(store, lines)

    write_graph(folder, fill)
