"""Where the marks of a chart stand, in percentages, so that it fits any width with legible text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from ...results.clusters import Cluster
from ...results.overview import MapPoint
from .drawing import box_width, fitted

COLOURS = 12  # the style sheet has a class for each
MAP_WIDTH, MAP_HEIGHT = 700, 520  # pixels, on a wide screen
_BADGE = 24


@dataclass(frozen=True, slots=True)
class Badge:
    """A cluster's number on the map, with its label if there is room."""

    cluster: Cluster
    x: float
    y: float
    label: str


def colour(cluster: int) -> str:
    return f"c{(cluster - 1) % COLOURS}" if cluster > 0 else "outlier"


def percent(share: float) -> float:
    """A place on the map, with a margin."""
    return round(5 + 90 * share, 2)


def badges(clusters: Sequence[Cluster], points: Sequence[MapPoint]) -> list[Badge]:
    """Larger clusters choose first, and what would overlap is left out."""
    taken: list[tuple[float, float, float]] = []  # the middle and the width of each

    def claim(x: float, y: float, width: float) -> bool:
        is_free = width / 2 < x < MAP_WIDTH - width / 2 and all(
            abs(x - other_x) >= (width + other_width) / 2 or abs(y - other_y) >= _BADGE - 6
            for other_x, other_y, other_width in taken
        )
        if is_free:
            taken.append((x, y, width))
        return is_free

    placed = []
    for cluster in clusters:
        if cluster.cluster > 0 and (own := [point for point in points if point.cluster == cluster.cluster]):
            x, y = percent(median(point.x for point in own)), percent(median(point.y for point in own))
            if claim(x * MAP_WIDTH / 100, y * MAP_HEIGHT / 100, _BADGE - 6):
                placed.append((cluster, x, y))
    found = []
    for cluster, x, y in placed:
        fits = claim(x * MAP_WIDTH / 100, y * MAP_HEIGHT / 100 + _BADGE - 4, box_width([cluster.label]) - 16)
        found.append(Badge(cluster, x, y, fitted(cluster.label) if fits else ""))
    return found


def bars(counts: Sequence[int]) -> Iterator[tuple[float, float, float]]:
    """The left side, width and height of each."""
    step, highest = 100 / len(counts), max(counts) or 1
    for at, count in enumerate(counts):
        yield round((at + 0.08) * step, 3), round(0.84 * step, 3), round(100 * count / highest, 2)


def ticks(labels: Sequence[str], count: int) -> list[tuple[float, str, str]]:
    """The place, anchor and text of `count` labels, among them the first and the last."""
    last = len(labels) - 1
    if last < count:
        return [(round(100 * (at + 0.5) / len(labels), 2), "middle", text) for at, text in enumerate(labels)]
    inner = (round(last * step / (count - 1)) for step in range(1, count - 1))
    middle = [(round(100 * (at + 0.5) / len(labels), 2), "middle", labels[at]) for at in inner]
    return [(0, "start", labels[0]), *middle, (100, "end", labels[-1])]
