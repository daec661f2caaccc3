"""Lay out the ways from a text's terms up to its topics, in layers from left to right."""

from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

from ...results.topics import Topics
from .drawing import MARGIN, Box, Drawing, Stroke, box_width, curve, fitted, row_middle
from .highlights import MOST_LIT

MOST_PATHS = 5  # to each topic
_ROW, _GAP = 38, 48

# A concept's URI; or where an edge passes through a layer, the edge's ends and the layer.
Slot = str | tuple[str, str, int]


def layered(found: Topics) -> Drawing:
    labels: dict[str, str] = {}
    leads_to: defaultdict[tuple[str, str], set[int]] = defaultdict(set)  # the numbers of topics
    below: defaultdict[str, list[str]] = defaultdict(list)
    topics = {topic.uri: number for number, topic in enumerate(found.topics[:MOST_LIT])}
    for number, topic in enumerate(found.topics[:MOST_LIT]):
        labels[topic.uri] = topic.label
        for path in topic.paths[:MOST_PATHS]:
            labels.update(zip(path.uris, path.labels, strict=True))
            for child, parent in pairwise(path.uris):
                below[parent].append(child)
                leads_to[child, parent].add(number)

    depths: dict[str, int] = {}
    for uri in TopologicalSorter({uri: below[uri] for uri in labels}).static_order():
        depths[uri] = max((depths[child] + 1 for child in below[uri]), default=0)
    routes: dict[tuple[str, str], list[Slot]] = {
        (child, parent): [
            child,
            *((child, parent, at) for at in range(depths[child] + 1, depths[parent])),
            parent,
        ]
        for parent in labels
        for child in below[parent]
    }
    layers = _ordered(depths, list(routes.values()))

    places: dict[Slot, Box] = {}
    x, tallest = MARGIN, max(map(len, layers))
    for layer in layers:
        width = box_width([labels[slot] for slot in layer if isinstance(slot, str)])
        for row, slot in enumerate(layer):
            y = row_middle(row + (tallest - len(layer)) / 2, _ROW)
            label = labels[slot] if isinstance(slot, str) else ""
            classes = f"first m{topics[slot]}" if slot in topics and isinstance(slot, str) else ""
            places[slot] = Box(x, y, width, fitted(label), label, classes)
        x += width + _GAP
    lines = [
        Stroke(
            _through([places[slot] for slot in route]),
            f"{labels[child]} → {labels[parent]}",
            " ".join(["edge", *(f"e{number}" for number in sorted(leads_to[child, parent]))]),
        )
        for (child, parent), route in routes.items()
    ]
    return Drawing(x - _GAP + MARGIN, [places[uri] for uri in labels], lines)


def _ordered(depths: dict[str, int], routes: list[list[Slot]]) -> list[list[Slot]]:
    """Each layer's slots from the top. Moving each to the mean of its neighbours undoes most crossings."""
    layers: list[list[Slot]] = [[] for _ in range(max(depths.values()) + 1)]
    for slot in dict.fromkeys([*depths, *(slot for route in routes for slot in route)]):
        layers[depths[slot] if isinstance(slot, str) else slot[2]].append(slot)
    neighbours: defaultdict[Slot, list[Slot]] = defaultdict(list)
    for route in routes:
        for lower, upper in pairwise(route):
            neighbours[lower].append(upper)
            neighbours[upper].append(lower)
    heights = {slot: row - len(layer) / 2 for layer in layers for row, slot in enumerate(layer)}
    for layer in (layers + layers[::-1]) * 4:
        layer.sort(key=lambda slot: fmean(heights[other] for other in neighbours[slot] or [slot]))
        heights.update((slot, row - len(layer) / 2) for row, slot in enumerate(layer))
    return layers


def _through(boxes: list[Box]) -> str:
    steps = [curve(lower.right, upper.left) for lower, upper in pairwise(boxes)]
    return steps[0] + "".join("L" + step.removeprefix("M") for step in steps[1:])
