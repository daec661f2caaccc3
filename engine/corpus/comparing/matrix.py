"""The scores of all pairs, or of each document's nearest, written without holding the matrix."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kbindex.arrays import Array
from kbindex.errors import QueryError
from kbindex.store.publish import free_space

from ...documents.records import Identifier
from ...plots import check_plot
from ...results.corpus import Matrix
from .heat_map import HeatMap
from .matrix_files import Scored, replacing, write_csv, write_parquet, write_square
from .scoring import Scorer, Tile

MOST_NEAREST = 50_000_000  # documents times `top`; these are held in memory, at 12 bytes each
_TABLES = {".csv": write_csv, ".parquet": write_parquet}
_ROWS_AT_ONCE = 500_000


def write_matrix(scorer: Scorer, out: Path | None, top: int | None, picture: Path | None) -> Matrix:
    size = len(scorer)
    _check_request(scorer, out, top, picture)
    top = None if top is None else min(top, size - 1)
    suffix = out.suffix.lower() if out else None
    ids = scorer.store.ids(scorer.rows)
    count = size * top if top else size * size if suffix == ".npy" else size * (size - 1) // 2
    files = []
    if out:
        _check_room(out, count, top, ids)
        beside = [".ids.json", *([".nearest.npy"] if top else [])] if suffix == ".npy" else []
        files = [out, *map(out.with_suffix, beside)]
    targets = [*files, *([picture] if picture else [])]

    with replacing(targets) as drafts:
        heat_map = HeatMap(ids)
        tiles = map(heat_map.seen, scorer.tiles()) if picture else scorer.tiles()
        if suffix is None:
            deque(tiles, maxlen=0)
        elif suffix == ".npy":
            drafts[1].write_text(json.dumps(ids, indent=0) + "\n")
            if top:
                for draft, values in zip((drafts[2], drafts[0]), _nearest(tiles, size, top), strict=True):
                    with draft.open("wb") as file:
                        np.save(file, values)
            else:
                write_square(drafts[0], size, tiles)
        else:
            rows = _nearest_rows(*_nearest(tiles, size, top)) if top else _pair_rows(tiles, size)
            _TABLES[suffix](drafts[0], ids, rows)
        if picture:
            heat_map.draw(drafts[-1])
    return Matrix(size, count if out else 0, tuple(map(str, targets)))


def _check_request(scorer: Scorer, out: Path | None, top: int | None, picture: Path | None) -> None:
    if out is None and (top is not None or picture is None):
        raise QueryError("nowhere to write the scores; give --out FILE")
    if out and out.suffix.lower() not in (".npy", *_TABLES):
        raise QueryError(f"{out}: not a name for a matrix; end it with .npy, .parquet or .csv")
    if picture:
        check_plot(picture)
    if top is not None and top < 1:
        raise QueryError(f"cannot give the nearest {top}; ask for 1 or more")
    if len(scorer) < 2:
        raise QueryError(f"{scorer.store.root}: a matrix needs two documents, not {len(scorer)}; add more")
    scorer.check_all_pairs("use `kbindex search` or `kbindex corpus duplicates`")
    if top and len(scorer) * min(top, len(scorer) - 1) > MOST_NEAREST:
        raise QueryError(
            f"the nearest {top:,} of {len(scorer):,} documents are too many to hold; "
            f"give --top {MOST_NEAREST // len(scorer)} or less"
        )


def _check_room(out: Path, count: int, top: int | None, ids: list[Identifier]) -> None:
    mean_id = sum(len(str(identifier)) for identifier in ids) / len(ids)
    # Parquet is written twice: in parts, and then whole.
    each = {".npy": 12 if top else 8, ".parquet": 20, ".csv": 26 + 2 * mean_id}[out.suffix.lower()]
    if count * each > (free := free_space(out.parent)):
        raise QueryError(
            f"{out}: {count:,} scores need about {count * each / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB "
            f"are free; {'lower' if top else 'keep only the nearest with'} --top, or write to a larger disk"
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
