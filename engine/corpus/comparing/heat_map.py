"""A picture of a matrix of any size. This needs the extra `plot`."""

import warnings
from pathlib import Path

import numpy as np

from kbindex.util.arrays import run_starts

from ...documents.records import Identifier
from .scoring import Tile

MOST_CELLS = 400  # on a side, so that each has a few pixels
MOST_LABELS, LONGEST_LABEL = 60, 28


class HeatMap:
    """Where documents share a cell, it shows their highest score, so that one pair of copies still shows."""

    def __init__(self, ids: list[Identifier]) -> None:
        self._ids = ids
        self._per_cell = -(-len(ids) // MOST_CELLS)
        self.cells = np.zeros((-(-len(ids) // self._per_cell),) * 2)

    def add(self, tile: Tile) -> Tile:
        """Take in a tile, and pass it on."""
        a, b, scores = tile
        rows, columns = (np.arange(side.start, side.stop) // self._per_cell for side in (a, b))
        for axis, cells in enumerate((rows, columns)):
            scores = np.maximum.reduceat(scores, np.flatnonzero(run_starts(cells)), axis)
        for half in (self.cells, self.cells.T):
            covered = half[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            np.maximum(covered, scores, out=covered)
        return tile

    def draw(self, path: Path) -> None:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        size, edge = len(self._ids), len(self.cells) * self._per_cell + 0.5
        # Ids are text, whatever signs they hold.
        with rc_context({"text.parse_math": False}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure((9, 8), dpi=150, layout="compressed")
            axes = figure.subplots()
            image = axes.imshow(
                self.cells, "Blues", vmin=0, vmax=1, interpolation="nearest", extent=(0.5, edge, edge, 0.5)
            )
            axes.set(xlim=(0.5, size + 0.5), ylim=(size + 0.5, 0.5))
            if size <= MOST_LABELS:
                labels, points = list(map(_label, self._ids)), min(10, 400 / size)
                axes.set_xticks(range(1, size + 1), labels, rotation=90, fontsize=points)
                axes.set_yticks(range(1, size + 1), labels, fontsize=points)
            else:
                axes.set_xlabel("Documents, in the order stored")
            axes.set_title(f"Similarity of {size:,} documents", loc="left")
            pooled = f"Highest score in each block of {self._per_cell} by {self._per_cell}"
            figure.colorbar(image, shrink=0.6, label=pooled if self._per_cell > 1 else "Score")
            figure.savefig(path, format=path.suffix[1:].lower())


def _label(identifier: Identifier) -> str:
    """The end of an id, where paths differ."""
    label = "".join(sign if sign.isprintable() else " " for sign in str(identifier))
    return label if len(label) <= LONGEST_LABEL else f"…{label[1 - LONGEST_LABEL :]}"
