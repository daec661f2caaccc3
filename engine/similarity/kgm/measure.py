"""Keyphrase graph matching (Huynh, PhamNguyen and Do, 2022, section III)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged, offsets_of

from ...options.similarity import GraphSettings
from ...relatedness.wpath import WPath
from ...results.graph import Edge, KeyphraseGraph
from ...results.keyphrases import Offsets
from ...results.similarity import Explanation, Match, Part
from ...text.document import Document
from ..base import Measure
from ..blocks import blocks
from .edges import entity_relatedness
from .graph import LabelledGraph, build_graph
from .labels import compare_groups, distinct
from .matching import Projection, match, matched_edges
from .model import fitted
from .projection import project, same_stems

NODES, EDGES = "nodes", "edges"
_WORDING_REASONS = ("shared words", "", "words of one theme")  # in the order of `Model.strengths`


class GraphMatching(Measure[LabelledGraph]):
    """Eq. 6 for the best projection found between two texts' graphs, as published or as fitted."""

    def __init__(self, index: Index, settings: GraphSettings) -> None:
        self._index = index
        self._settings = settings
        self._beta = fitted().beta if settings.beta is None else settings.beta
        self._wpath = WPath(index)

    def prepare(self, document: Document) -> LabelledGraph:
        return build_graph(document, self._settings)

    def compare(self, documents: list[LabelledGraph], pairs: Array) -> Array:
        """Compare all keyphrases of a block of documents at once, so that each inlink list is walked once."""
        scores = np.zeros(len(pairs))
        sizes = np.array([len(graph) + len(graph.entities.values) for graph in documents])
        for block in blocks(sizes, pairs):
            firsts, rows = np.unique(pairs[block, 0], return_inverse=True)
            seconds, columns = np.unique(pairs[block, 1], return_inverse=True)
            left, right = [documents[at] for at in firsts], [documents[at] for at in seconds]
            table = self._table(left, right)
            tops, sides = (offsets_of([len(graph) for graph in side]).tolist() for side in (left, right))
            for pair, row, column in zip(block.tolist(), rows.tolist(), columns.tolist(), strict=True):
                nodes = table[tops[row] : tops[row + 1], sides[column] : sides[column + 1]]
                a, b = left[row], right[column]
                # The search breaks ties by position, so it must not see which text was given first.
                ordered = (nodes, a, b) if a.digest <= b.digest else (nodes.T, b, a)
                scores[pair] = self._match(*ordered)[0].score
        return scores

    def explain(self, a: LabelledGraph, b: LabelledGraph) -> Explanation:
        swapped = a.digest > b.digest
        a, b = (b, a) if swapped else (a, b)
        table = self._table([a], [b])
        projection, nodes, ends = self._match(table, a, b)
        order = -1 if swapped else 1
        matches = []
        for u, x, via in self._ties(table, a, b, projection.mapping, order):
            first, second = a.described.nodes[u], b.described.nodes[x]
            added = projection.per_node * float(nodes[u, x])
            matches.append(Match(first.text, second.text, via, added, NODES, first.offsets, second.offsets))
        for number, image_number, ratio in matched_edges(a.bundles, b.bundles, projection.mapping):
            edge, image = a.described.edges[number], b.described.edges[image_number]
            likeness = min(float(ends[u, projection.mapping[u]]) for u in (edge.source, edge.target))
            if not likeness:
                continue
            if projection.mapping[edge.source] != image.source:  # name the ends in matching order
                edge, image = (_turned(edge), image) if image.directed else (edge, _turned(image))
            text, offsets = _shown(a.described, edge)
            image_text, image_offsets = _shown(b.described, image)
            via = " ~ ".join(dict.fromkeys((edge.kind, image.kind)[::order]))
            added = projection.per_edge * ratio * likeness
            matches.append(Match(text, image_text, f"edge {via}", added, EDGES, offsets, image_offsets))
        if swapped:
            matches = [
                replace(m, a=m.b, b=m.a, a_offsets=m.b_offsets, b_offsets=m.a_offsets) for m in matches
            ]
        parts = Part(NODES, projection.node_term), Part(EDGES, projection.edge_term)
        return Explanation(parts, tuple(sorted(matches, key=lambda found: -found.contribution)))

    def _table(self, left: Sequence[LabelledGraph], right: Sequence[LabelledGraph]) -> Array:
        """As much of the comparison of nodes as is done for many graphs at once."""
        if self._settings.preset:
            return self.node_table(left, right)
        entities = [_joined([graph.entities for graph in side]) for side in (left, right)]
        return compare_groups(self._related, *entities)

    def _match(self, table: Array, a: LabelledGraph, b: LabelledGraph) -> tuple[Projection, Array, Array]:
        """The projection, and the `nodes` and `ends` that it was found from."""
        if self._settings.preset:
            return match(table, a.bundles, b.bundles, self._beta), table, np.ones(table.shape)
        return project(fitted(), table, a, b, self._beta)

    def _related(self, rows: Array, columns: Array) -> Array:
        return entity_relatedness(self._settings)(self._index, rows, columns)

    def node_table(self, left: Sequence[LabelledGraph], right: Sequence[LabelledGraph]) -> Array:
        """For each two nodes, the paper's similarity (Eq. 5) times the ratio of their weights."""
        sides = left, right
        entities = [_joined([graph.entities for graph in side]) for side in sides]
        classes = [_joined([graph.classes for graph in side]) for side in sides]
        similarity = np.maximum(
            compare_groups(self._related, *entities), compare_groups(self._wpath.matrix, *classes)
        )

        known: dict[str, int] = {}
        stems = [[known.setdefault(s, len(known)) for graph in side for s in graph.stems] for side in sides]
        unlinked = np.logical_or.outer(*(groups.lengths() == 0 for groups in entities))
        similarity[np.equal.outer(*stems) & unlinked] = 1

        weights = [np.concatenate([graph.weights for graph in side]) for side in sides]
        table: Array = similarity * (np.minimum.outer(*weights) / np.maximum.outer(*weights))
        return table

    def _ties(
        self, table: Array, a: LabelledGraph, b: LabelledGraph, mapping: Array, order: int
    ) -> Iterator[tuple[int, int, str]]:
        """Each mapped node, its image, and what gave most of their similarity."""
        sources, paper, same = [], bool(self._settings.preset), same_stems(a, b)
        strongest = fitted().strengths(a.wording.evidence(b.wording, table)).argmax(axis=0)
        for kind, measure, names, groups in (
            ("entity", self._related, self._index.title, (a.entities, b.entities)),
            ("class", self._wpath.matrix, self._index.classes.names.__getitem__, (a.classes, b.classes)),
        )[: 2 if paper else 1]:
            (rows, row_groups), (columns, column_groups) = map(distinct, groups)
            sources.append((kind, measure(rows, columns), names, rows, row_groups, columns, column_groups))
        for u in np.flatnonzero(mapping >= 0).tolist():
            x, best, via = int(mapping[u]), 0.0, ""
            if not (paper or same[u, x]) and (reason := _WORDING_REASONS[strongest[u, x]]):
                yield u, x, reason
                continue
            linked = len(a.entities[u]) and len(b.entities[x]) and (paper or table[u, x] == 1)
            if same[u, x] and not linked:
                # A stem such as "parti" reads badly, so show the shorter wording.
                wording = min(a.described.nodes[u].text, b.described.nodes[x].text, key=len)
                best, via = 1.0, f"lemmas {wording.lower()}"
            for kind, pairwise, names, rows, row_groups, columns, column_groups in sources:
                for row, column in product(row_groups[u], column_groups[x]):
                    if pairwise[row, column] > best:
                        best = float(pairwise[row, column])
                        first, second = (names(rows[row]), names(columns[column]))[::order]
                        via = f"{kind} {first}" + (f" ~ {second} ({best:.2f})" if first != second else "")
            yield u, x, via


def _joined(parts: Sequence[Ragged]) -> Ragged:
    offsets = offsets_of(np.concatenate([part.lengths() for part in parts]))
    return Ragged(offsets, np.concatenate([part.values for part in parts]))


def _turned(edge: Edge) -> Edge:
    return replace(edge, source=edge.target, target=edge.source)


def _shown(graph: KeyphraseGraph, edge: Edge) -> tuple[str, Offsets]:
    source, target = graph.nodes[edge.source], graph.nodes[edge.target]
    line = "->" if edge.directed else "--"
    return f"{source.text} {line} {target.text}", tuple(sorted(source.offsets + target.offsets))
