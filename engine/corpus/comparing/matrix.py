"""The scores of all pairs, or of each document's nearest, written without holding the matrix."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array
from kbindex.util.files import free_space

from ...documents.records import Identifier
from ...options.base import Option
from ...render.drafts import replacing
from ...render.plots import check_plot
from ...results.arrays import DocumentArray
from ...results.corpus import Matrix
from .heat_map import HeatMap
from .matrix_files import Scored, write_csv, write_parquet, write_square
from .scoring import Scorer, Tile

MOST_NEAREST = 50_000_000  # documents times `top`; these are held in memory, at 12 bytes each
MOST_IN_MEMORY = 20_000  # documents, whose square takes 3.2 GB
_TABLES = {".csv": write_csv, ".parquet": write_parquet}
_ROWS_AT_ONCE = 500_000
_TOP = Option("How many nearest documents to keep.", name="top", kind=int, least=1)


def square(scorer: Scorer) -> DocumentArray:
    """All scores, in memory."""
    if (size := len(scorer)) > MOST_IN_MEMORY:
        raise QueryError(
            f"{scorer.snapshot.root}: a matrix of {size:,} documents is too large to hold (the limit is "
            f"{MOST_IN_MEMORY:,}); write it to a file with `out=`, perhaps with `top=`"
        )
    found = np.empty((size, size))
    for a, b, scores in scorer.tiles():
        found[a, b], found[b, a] = scores, scores.T
    return DocumentArray.of(found, scorer.snapshot.ids(scorer.rows))


def write_matrix(scorer: Scorer, out: Path | None, top: int | None, picture: Path | None) -> Matrix:
    """Write the scores to `out` and draw them in `picture`. Files appear only when all are complete."""
    _check_request(scorer, out, top, picture)
    size, ids = len(scorer), scorer.snapshot.ids(scorer.rows)
    top = None if top is None else min(top, size - 1)
    count, targets = 0, []
    if out:
        is_npy = out.suffix.lower() == ".npy"
        count = size * top if top else size * size if is_npy else size * (size - 1) // 2
        _check_room(out, count, top, ids)
        targets.append(out)
        if is_npy:
            targets += map(out.with_suffix, (".ids.json", ".nearest.npy") if top else (".ids.json",))
    if picture:
        targets.append(picture)

    with replacing(targets) as drafts:
        heat_map = HeatMap(ids)
        tiles = map(heat_map.add, scorer.tiles()) if picture else scorer.tiles()
        if out:
            _write_scores(drafts, ids, tiles, top)
        else:
            deque(tiles, maxlen=0)
        if picture:
            heat_map.draw(drafts[-1])
    return Matrix(size, count, tuple(map(str, targets)))


def _write_scores(files: list[Path], ids: list[Identifier], tiles: Iterable[Tile], top: int | None) -> None:
    """A table is one file. An array has its ids in a second, and with `top` its positions in a third."""
    size, out = len(ids), files[0]
    if write_table := _TABLES.get(out.suffix.lower()):
        write_table(out, ids, _nearest_rows(*_nearest(tiles, size, top)) if top else _pair_rows(tiles, size))
        return
    files[1].write_text(json.dumps(ids, indent=0) + "\n")
    if not top:
        write_square(out, size, tiles)
        return
    positions, scores = _nearest(tiles, size, top)
    for path, values in (out, scores), (files[2], positions):
        with path.open("wb") as file:  # given a name that ends in .NPY, NumPy would add to it
            np.save(file, values)


def _check_request(scorer: Scorer, out: Path | None, top: int | None, picture: Path | None) -> None:
    if out is None and (top is not None or picture is None):
        raise QueryError("nowhere to write the scores; give `out=`")
    if out and out.suffix.lower() not in (".npy", *_TABLES):
        raise QueryError(f"{out}: not a name for a matrix; end it with .npy, .parquet or .csv")
    if picture:
        check_plot(picture)
    _TOP.checked(top)
    if len(scorer) < 2:
        raise QueryError(f"{scorer.snapshot.root}: a matrix needs two documents, not {len(scorer)}; add more")
    scorer.check_all_pairs("use `kbindex search` or `kbindex corpus duplicates`")
    if top and len(scorer) * min(top, len(scorer) - 1) > MOST_NEAREST:
        raise QueryError(
            f"the nearest {top:,} of {len(scorer):,} documents are too many to hold; "
            f"give `top={MOST_NEAREST // len(scorer)}` or less"
        )


def _check_room(out: Path, count: int, top: int | None, ids: list[Identifier]) -> None:
    mean_id = sum(len(str(identifier)) for identifier in ids) / len(ids)
    # Parquet is written twice: in parts, and then whole.
    each = {".npy": 12 if top else 8, ".parquet": 20, ".csv": 26 + 2 * mean_id}[out.suffix.lower()]
    if count * each > (free := free_space(out.parent)):
        raise QueryError(
            f"{out}: {count:,} scores need about {count * each / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB "
            f"are free; {'lower' if top else 'keep only the nearest with'} `top=`, or write to a larger disk"
        )


def _nearest(tiles: Iterable[Tile], size: int, top: int) -> tuple[Array, Array]:
    """The positions and scores of each document's nearest. Of equal ones, the first stored comes first."""
    positions, best = np.zeros((size, top), np.int32), np.full((size, top), -1.0)

    def offer(rows: slice, columns: slice, scores: Array) -> None:
        others = np.broadcast_to(np.arange(columns.start, columns.stop), scores.shape)
        both = np.hstack((best[rows], scores))
        kept = np.argsort(-both, kind="stable")[:, :top]
        positions[rows] = np.take_along_axis(np.hstack((positions[rows], others)), kept, 1)
        best[rows] = np.take_along_axis(both, kept, 1)

    for a, b, scores in tiles:
        if a == b:
            offer(a, b, np.where(np.eye(len(scores)), -1, scores))
        else:
            offer(a, b, scores)
            offer(b, a, scores.T)
    return positions, best


def _nearest_rows(positions: Array, scores: Array) -> Iterator[Scored]:
    for start in range(0, scores.size, _ROWS_AT_ONCE):
        cells = np.arange(start, min(start + _ROWS_AT_ONCE, scores.size))
        yield cells // scores.shape[1], positions.ravel()[cells], scores.ravel()[cells]


def _pair_rows(tiles: Iterable[Tile], size: int) -> Iterator[Scored]:
    """Each pair once, ordered by its first document and then its second."""
    step = max(_ROWS_AT_ONCE // size, 1)
    for a, b, scores in tiles:
        if a == b:
            strip = np.empty((len(scores), size))
        strip[:, b] = scores
        if b.stop == size:
            for start in range(a.start, a.stop, step):
                rows, columns = np.nonzero(
                    np.arange(start, min(start + step, a.stop))[:, None] < np.arange(size)
                )
                yield start + rows, columns, strip[start - a.start + rows, columns]
