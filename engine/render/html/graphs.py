"""Lay out keyphrase graphs, their matching, and an entity's neighbours.

Nodes stand in columns and edges run beside them, so no line crosses a label.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from ...results.entities import Relatedness
from ...results.graph import CO_OCCURRENCE, RELATEDNESS, Edge, KeyphraseGraph, Node
from ...results.keyphrases import Offsets
from ...results.similarity import Explanation
from .drawing import MARGIN, Box, Drawing, Stroke, box_width, curve, fitted, row_middle
from .highlights import placed

MOST_NODES = 30
_ROW = 44
_ARCS, _WIDE_ARCS, _BRIDGE, _SPOKE = 56, 150, 84, 120
_STROKES = {CO_OCCURRENCE: "together", RELATEDNESS: "related"}


def single(graph: KeyphraseGraph) -> Drawing:
    """Co-occurrence is drawn to the left of the keyphrases, and what the index knows to the right."""
    nodes = heaviest(graph)[:MOST_NODES]
    width = box_width([node.text for node in nodes])
    boxes = {node.id: _box(node, _WIDE_ARCS, row, width, f"first m{row}") for row, node in enumerate(nodes)}
    rows = {node.id: row for row, node in enumerate(nodes)}
    lines = []
    for edge in graph.edges:
        if edge.source in boxes and edge.target in boxes:
            stroke = _STROKES.get(edge.kind, "named")
            reach = {"together": -_WIDE_ARCS, "related": _WIDE_ARCS, "named": _WIDE_ARCS * 0.8}[stroke]
            classes = f"edge {stroke} e{rows[edge.source]} e{rows[edge.target]}"
            lines.append(Stroke(_arc(boxes, edge, reach), _edge_title(graph, edge), classes))
    return Drawing(width + 2 * _WIDE_ARCS, list(boxes.values()), lines, len(graph.nodes) - len(nodes))


def heaviest(graph: KeyphraseGraph) -> list[Node]:
    return sorted(graph.nodes, key=lambda node: -node.weight)


def matching(a: KeyphraseGraph, b: KeyphraseGraph, explanation: Explanation) -> Drawing:
    """Mapped nodes face each other."""
    matches = list(enumerate(placed(explanation)))[len(explanation.reasons) :]
    mapped = [(number, match) for number, match in matches if match.part == "nodes"][:MOST_NODES]
    sides = (
        (a, {match.a_offsets: number for number, match in mapped}, {m.a_offsets: n for n, m in matches}),
        (b, {match.b_offsets: number for number, match in mapped}, {m.b_offsets: n for n, m in matches}),
    )
    everywhere = [{m.a_offsets for m in explanation.matches}, {m.b_offsets for m in explanation.matches}]
    width = box_width([node.text for node in chain(a.nodes, b.nodes)])
    boxes: list[Box] = []
    lines = []
    for side, (graph, numbers, all_numbers) in enumerate(sides):
        name, x, reach = (("first", _ARCS, -_ARCS), ("second", _ARCS + width + _BRIDGE, _ARCS))[side]
        by_place = {node.offsets: node for node in graph.nodes}
        nodes = [by_place[offsets] for offsets in numbers]
        nodes += [node for node in heaviest(graph) if node.offsets not in everywhere[side]]
        column = {
            node.id: _box(
                node, x, row, width, f"{name} m{numbers[node.offsets]}" if node.offsets in numbers else ""
            )
            for row, node in enumerate(nodes[:MOST_NODES])
        }
        boxes += column.values()
        for edge, title, offsets in _bundles(graph):
            if edge.source in column and edge.target in column:
                classes = f"edge {name}" if offsets in everywhere[side] else "edge"
                lit = f" m{all_numbers[offsets]}" if offsets in all_numbers else ""
                lines.append(Stroke(_arc(column, edge, reach), title, classes + lit))
    for row, (number, match) in enumerate(mapped):
        x, y = _ARCS + width, row_middle(row, _ROW)
        label = f"+{match.contribution:.3f}", (x + _BRIDGE / 2, y - 6)
        lines.append(Stroke(curve((x, y), (x + _BRIDGE, y)), match.via, f"bridge m{number}", 1.5, label))
    return Drawing(2 * (_ARCS + width) + _BRIDGE, boxes, lines, len(a.nodes) + len(b.nodes) - len(boxes))


def star(nearest: Sequence[Relatedness]) -> Drawing:
    """The entity faces its neighbours, with lines as thick as their relatedness."""
    name, *others = (title.replace("_", " ") for title in (nearest[0].a, *(other.b for other in nearest)))
    spacing, width = 37, box_width(others)
    centre = Box(
        MARGIN, row_middle((len(others) - 1) / 2, spacing), box_width([name]), fitted(name), name, "first"
    )
    x = centre.right[0] + _SPOKE
    boxes, lines = [centre], []
    for row, (label, other) in enumerate(zip(others, nearest, strict=True)):
        boxes.append(Box(x, row_middle(row, spacing), width, fitted(label), label, f"m{row}", other.b))
        path = curve(centre.right, boxes[-1].left)
        lines.append(Stroke(path, f"{other.score:.3f}", f"edge m{row}", round(0.5 + 3 * other.score, 2)))
    return Drawing(x + width + MARGIN, boxes, lines)


def _box(node: Node, x: float, row: int, width: float, classes: str) -> Box:
    title = "\n".join([node.text, *(linked.entity for linked in node.entities), f"weight {node.weight:.3f}"])
    return Box(x, row_middle(row, _ROW), width, fitted(node.text), title, classes)


def _arc(column: dict[int, Box], edge: Edge, reach: float) -> str:
    """Longer arcs bulge further, to `reach` at most; to the left if that is negative."""
    source, target = column[edge.source], column[edge.target]
    share = (abs(source.y - target.y) / _ROW / (len(column) - 1)) ** 0.7
    ends = (source.left, target.left) if reach < 0 else (source.right, target.right)
    return curve(*ends, bulge=1.25 * reach * share)


def _edge_title(graph: KeyphraseGraph, edge: Edge) -> str:
    source, target = graph.nodes[edge.source].text, graph.nodes[edge.target].text
    return f"{source} {'→' if edge.directed else '–'} {target}: {edge.kind} {edge.weight:.2f}"


def _bundles(graph: KeyphraseGraph) -> Iterator[tuple[Edge, str, Offsets]]:
    """For each two joined nodes: one edge, the titles of all, and the offsets that their match has."""
    bundles = defaultdict(list)
    for edge in graph.edges:
        bundles[frozenset((edge.source, edge.target))].append(edge)
    for ends, edges in bundles.items():
        offsets = tuple(sorted(place for end in ends for place in graph.nodes[end].offsets))
        yield edges[0], "\n".join(_edge_title(graph, edge) for edge in edges), offsets
