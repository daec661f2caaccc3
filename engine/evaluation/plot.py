"""Draw each row's headline metric with its interval. This needs the extra `plot`."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from ..render.plots import check_plot
from ..results import Evaluation

_METHOD, _BASELINE = "#1f5fa8", "#777777"


def plot(rows: Sequence[Evaluation], path: Path) -> None:
    check_plot(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    first = rows[0]
    metric = next(iter(first.metrics))
    subsets = list(dict.fromkeys(row.subset for row in rows))
    heights = [-(position + 0.6 * subsets.index(row.subset)) for position, row in enumerate(rows)]
    labels = [f"{row.subset or 'all'}: {row.method}" if subsets[1:] else row.method for row in rows]
    with rc_context({"text.parse_math": False}):  # a set's names are text, whatever signs they hold
        figure = Figure((7.5, 1.5 - 0.34 * heights[-1]), dpi=150, layout="constrained")
        axes = figure.subplots()
        for row, height in zip(rows, heights, strict=True):
            value, colour = row.metrics[metric], _BASELINE if row.baseline else _METHOD
            axes.plot(row.intervals[metric], (height, height), color=colour, linewidth=2)
            axes.plot(value, height, "o", color=colour, markerfacecolor="white" if row.baseline else colour)
            axes.text(1.01, height, f"{value:.3f}", va="center", transform=axes.get_yaxis_transform())
        axes.set_yticks(heights, labels)
        axes.set_ylim(heights[-1] - 0.6, 0.6)
        axes.set_xlabel(f"{metric}, with 95% interval; baselines in grey")
        split = f" ({first.split})" if first.split else ""
        axes.set_title(f"{first.task.capitalize()} on {first.dataset}{split}", loc="left")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(left=False)
        axes.grid(axis="x", color="#e6e6e6")
        picture = BytesIO()  # so that a failure to draw leaves an older file alone
        figure.savefig(picture, format=path.suffix[1:].lower())
    path.write_bytes(picture.getvalue())
