"""File each name in LMDB under its key, from where the matcher fetches it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..arrays import Array
from ..jit import kernel
from ..names.keys import key_bytes, token_and_pair_keys
from ..names.tokens import Tokens, tokenise_many
from ..store.index import NAMES
from ..store.tables import write_table
from ..threads import in_threads
from .partitions import Partitions
from .senses import BATCH
from .stage import Job, Output, Report


def tokenised_names(job: Job) -> Iterator[tuple[Tokens, Array]]:
    """The tokens of all names in batches, in the order of their ids."""
    files = sorted(job.outputs["senses"].scratch.glob("names-*.parquet"))
    batches = (frame for file in files for frame in pl.read_parquet(file, glob=False).iter_slices(BATCH))
    return in_threads(lambda frame: tokenise_many(frame["text"].to_list()), batches)


def file_names(job: Job, output: Output) -> Report:
    # Pairs share counters, which bounds the memory. A pair that seems too common is merely not chosen.
    pair_counts = np.zeros(1 << (4 * job.counts["names"]).bit_length(), np.uint16)
    for tokens, bounds in tokenised_names(job):
        _count_pairs(token_and_pair_keys(tokens.hashes), bounds, pair_counts)

    partitions = Partitions(output.scratch / "keys", "key", job.counts["names"], job.budget.rows(400))
    done = 0
    for tokens, bounds in tokenised_names(job):
        keys = _rarest_keys(token_and_pair_keys(tokens.hashes), bounds, pair_counts)
        frame = pl.DataFrame({"key": keys, "name": _normalised(tokens, bounds)}).with_row_index("id", done)
        partitions.add(frame.select("key", entry=pl.format("{}\t{}\t", "name", "id")))
        done += len(keys)

    with write_table(output.index / NAMES) as table:
        for frame in partitions:
            filed = frame.group_by("key").agg(pl.col("entry").str.join("")).sort("key")
            for part in filed.iter_slices(BATCH):
                entries = part["entry"].cast(pl.Binary).to_list()
                table.append(zip(key_bytes(part["key"].to_numpy()), entries, strict=True))
    return Report()


def _normalised(tokens: Tokens, bounds: Array) -> pl.Series:
    tokens.folded[tokens.positions[bounds]] = ord("\n")
    return pl.Series([tokens.normalised()[1:-1]]).str.split("\n")[0]  # type: ignore[no-any-return]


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
