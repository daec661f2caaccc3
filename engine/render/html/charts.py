"""Where the marks of a chart stand, in percentages, so that it fits any width with legible text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil
from statistics import median

from ...results.clusters import Cluster
from ...results.overview import MapPoint, plain_name
from .drawing import box_width, fitted

__all__ = ["HUES", "OUTLIER_HUE", "badges", "bars", "colour", "plain_name", "spread", "ticks"]

HUES = (
    *("#1f5fae", "#c2570c", "#1a7f5a", "#b5336d", "#6b4fbb", "#8a6d00"),
    *("#0b7c8f", "#c03530", "#56761b", "#8a4f9e", "#7a5240", "#45607a"),
)
OUTLIER_HUE = "#b3bac5"
MAP_WIDTH, MAP_HEIGHT = 1010, 540  # pixels, on the narrowest screen that shows the labels
_MARGINS = 3, 4  # percent, across and down
_BADGE, _LINE = 20, 13  # pixels
_ONE_LINE = 130  # the widest label that is not broken in two
_AXIS_WIDTH = 560

_Area = tuple[float, float, float, float]  # the middle, the width and the height


@dataclass(frozen=True, slots=True)
class Badge:
    """A cluster's number on the map, with its label if there is room."""

    cluster: Cluster
    x: float
    y: float
    lines: tuple[tuple[str, int, int], ...] = ()  # each with its middle and baseline, in pixels from there


def colour(cluster: int) -> str:
    return f"c{(cluster - 1) % len(HUES)}" if cluster > 0 else "outlier"


def spread(points: Sequence[MapPoint]) -> list[MapPoint]:
    """With their places in percent, so that they fill the map up to its margins."""

    def scaled(values: list[float], margin: int) -> list[float]:
        low, high = min(values, default=0), max(values, default=0)
        scale = (100 - 2 * margin) / max(high - low, 1e-9)
        return [round(50 + (value - (low + high) / 2) * scale, 2) for value in values]

    xs, ys = map(scaled, ([point.x for point in points], [point.y for point in points]), _MARGINS)
    return [replace(point, x=x, y=y) for point, x, y in zip(points, xs, ys, strict=True)]


def badges(clusters: Sequence[Cluster], points: Sequence[MapPoint]) -> list[Badge]:
    """For points that are `spread`. Larger clusters choose first, and what fits nowhere is left out."""
    taken: list[_Area] = []
    placed = []
    for cluster in clusters:
        if cluster.cluster > 0 and (own := [point for point in points if point.cluster == cluster.cluster]):
            badge = Badge(
                cluster, *(round(median(each), 2) for each in zip(*((p.x, p.y) for p in own), strict=True))
            )
            if _claim(taken, (*_pixels(badge), _BADGE, _BADGE)):
                placed.append(badge)
    return [_labelled(badge, taken) for badge in placed]


def _pixels(badge: Badge) -> tuple[float, float]:
    return badge.x * MAP_WIDTH / 100, badge.y * MAP_HEIGHT / 100


def _labelled(badge: Badge, taken: list[_Area]) -> Badge:
    """The label goes below, above, to one side, or else at a corner."""
    x, y = _pixels(badge)
    lines = _broken(badge.cluster.label)
    width, height = box_width(lines) - 12, _LINE * len(lines)
    across, down = ceil((width + _BADGE) / 2) + 2, ceil((height + _BADGE) / 2) + 2
    inwards = round(min(max(x, width / 2 + 1), MAP_WIDTH - width / 2 - 1) - x)
    corners = product((across - _BADGE, _BADGE - across), (down, -down))
    for right, lower in ((inwards, down), (inwards, -down), (across, 0), (-across, 0), *corners):
        if _claim(taken, (x + right, y + lower, width, height)):
            top = lower - height // 2 - 3
            return replace(
                badge, lines=tuple((line, right, top + _LINE * at) for at, line in enumerate(lines, 1))
            )
    return badge


def _broken(label: str) -> list[str]:
    words = label.split()
    if len(words) < 2 or box_width([label]) <= _ONE_LINE:
        return [fitted(label)]
    halves = ([" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words)))
    return list(map(fitted, min(halves, key=box_width)))


def _claim(taken: list[_Area], area: _Area) -> bool:
    x, y, width, height = area
    is_inside = width / 2 <= x <= MAP_WIDTH - width / 2 and height / 2 <= y <= MAP_HEIGHT - height / 2
    is_free = is_inside and all(
        abs(x - other_x) >= (width + other_width) / 2 or abs(y - other_y) >= (height + other_height) / 2
        for other_x, other_y, other_width, other_height in taken
    )
    if is_free:
        taken.append(area)
    return is_free


def bars(counts: Sequence[int]) -> Iterator[tuple[float, float, float]]:
    """The left side, width and height of each."""
    step, highest = 100 / len(counts), max(counts) or 1
    for at, count in enumerate(counts):
        yield round((at + 0.08) * step, 3), round(0.84 * step, 3), round(100 * count / highest, 2)


def ticks(labels: Sequence[str]) -> list[tuple[float, str]]:
    """The place and text of as many labels as fit, at even steps. Half of them fit a phone."""
    step = ceil(len(labels) * box_width(list(labels)) / _AXIS_WIDTH) or 1
    shown = range(step // 2, len(labels) - step // 2, step)
    return [(round(100 * (at + 0.5) / len(labels), 2), labels[at]) for at in shown]
