"""Store each name in LMDB under its key, from where the matcher fetches it."""

import numpy as np
import polars as pl

from ..names.keys import key_bytes, token_and_pair_keys
from ..store.index import NAMES
from ..store.tables import write_table
from ..util.arrays import Array, Ragged
from ..util.jit import kernel
from ..util.threads import in_threads
from .partitions import Partitions
from .senses import BATCH, name_columns, normalised_names
from .stage import BuildState, Output, Report


def index_name_keys(state: BuildState, output: Output) -> Report:
    tokens = name_columns(state).ragged("tokens")
    # Pairs share counters, which bounds the memory. A pair that seems too common is merely not chosen.
    pair_counts = np.zeros(1 << (4 * len(tokens)).bit_length(), np.uint16)
    for first in range(0, len(tokens), BATCH):
        _count_pairs(*_keys(tokens, first, BATCH), pair_counts)

    partitions = Partitions(output.scratch / "keys", "key", len(tokens), state.budget.rows(800))
    done = 0
    for frame in normalised_names(state):
        keys = _rarest_keys(*_keys(tokens, done, frame.height), pair_counts)
        entry = pl.format("{}\t{}\t", "name", "id")
        partitions.add(frame.with_row_index("id", done).select(key=keys, entry=entry))
        done += frame.height

    with write_table(output.index / NAMES) as table:
        for keyed in in_threads(_by_key, partitions):
            for part in keyed.iter_slices(BATCH):
                entries = part["entry"].cast(pl.Binary).to_list()
                table.append(zip(key_bytes(part["key"].to_numpy()), entries, strict=True))
    return Report()


def _keys(tokens: Ragged, first: int, count: int) -> tuple[Array, Array]:
    bounds = tokens.offsets[first : first + count + 1]
    return token_and_pair_keys(tokens.values[bounds[0] : bounds[-1]].copy()), bounds - bounds[0]


def _by_key(frame: pl.DataFrame) -> pl.DataFrame:
    ordered = frame.sort("key", maintain_order=True)
    return ordered.group_by("key", maintain_order=True).agg(pl.col("entry").str.join(""))


@kernel
def _count_pairs(keys: Array, bounds: Array, counts: Array) -> None:
    mask = np.uint64(len(counts) - 1)
    for name in range(len(bounds) - 1):
        for token in range(bounds[name] + 1, bounds[name + 1]):
            counts[keys[1, token] & mask] += counts[keys[1, token] & mask] < 65535


@kernel
def _rarest_keys(keys: Array, bounds: Array, counts: Array) -> Array:
    mask = np.uint64(len(counts) - 1)
    chosen = np.empty(len(bounds) - 1, np.uint64)
    for name in range(len(chosen)):
        chosen[name], fewest = keys[0, bounds[name]], 65536
        for token in range(bounds[name] + 1, bounds[name + 1]):
            if counts[keys[1, token] & mask] < fewest:
                chosen[name], fewest = keys[1, token], counts[keys[1, token] & mask]
    return chosen
