"""A linear model with gradient-boosted trees on top, and its form in JSON.

    {"features": [name, ...], "bias": number, "slopes": [number, ...], "trees": [node, ...]}

A leaf is `[value]`, and any other node `[value, feature, threshold, left, right]`. A row goes left if its
feature is at most the threshold. An inner node's value is the mean of the training rows that reached it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

# The right child follows the left. A leaf is its own left child, so that every walk can take as many steps.
_NODE = np.dtype([("feature", "u4"), ("threshold", "f4"), ("left", "u4"), ("value", "f4")])
_BLOCK, _LANES = 160, 32  # rows that go down a tree side by side, and those of one vectorised step


class Trees(NamedTuple):
    bias: float
    slopes: Array
    roots: Array
    depths: Array
    nodes: Array
    splits: Array  # the inner nodes, each after its parent
    first_splits: Array  # where each tree's begin among those


def read_trees(stored: Mapping[str, Any], features: tuple[str, ...]) -> Trees:
    """A stored model, for rows whose columns are `features`."""
    columns = [features.index(name) for name in stored["features"]]
    slopes = np.zeros(len(features))
    slopes[columns] = stored["slopes"]
    nodes: list[tuple[int, float, int, float]] = []
    roots, depths = [], []
    for tree in stored["trees"]:
        root, queue = len(nodes), [(tree, 0)]
        for (value, *split), depth in queue:
            if split:
                feature, threshold, left, right = split
                nodes.append((columns[feature], threshold, root + len(queue), value))
                queue += [(left, depth + 1), (right, depth + 1)]
            else:
                nodes.append((0, np.inf, len(nodes), value))
        roots.append(root)
        depths.append(queue[-1][1])
    splits = np.array([at for at, node in enumerate(nodes) if node[2] != at], np.int32)
    return Trees(
        float(stored["bias"]),
        slopes,
        np.array(roots, np.uint32),
        np.array(depths, np.int64),
        np.array(nodes, _NODE),
        splits,
        splits.searchsorted([*roots, len(nodes)]),
    )


@kernel
def evaluate(model: Trees, rows: Array) -> Array:
    """The model's output for each row of a matrix."""
    outputs, nodes = np.full(len(rows), model.bias), model.nodes
    columns, places = np.zeros((len(model.slopes), _BLOCK), np.float32), np.empty(_BLOCK, np.int32)
    for first in range(0, len(rows), _BLOCK):
        count, sums = min(len(rows) - first, _BLOCK), outputs[first:]
        for row in range(count):
            for column in range(len(columns)):
                columns[column, row] = rows[first + row, column]
        for column, slope in enumerate(model.slopes):
            for row in range(count):
                sums[row] += slope * columns[column, row]
        for tree in range(len(model.roots)):
            _find_leaves(model, tree, columns, places, count)
            for row in range(count):
                sums[row] += nodes[np.uint32(places[row])]["value"]
    return outputs


@leaf
def _find_leaves(model: Trees, tree: int, columns: Array, places: Array, count: int) -> None:
    """Trees are small, so trying each split on all rows without a branch is faster than walking them down."""
    nodes, root, count = model.nodes, model.roots[tree], -(-count // _LANES) * _LANES
    for row in range(count):
        places[row] = root
    for split in range(model.first_splits[tree], model.first_splits[tree + 1]):
        at = model.splits[split]
        feature, threshold, step = (
            nodes[at]["feature"],
            nodes[at]["threshold"],
            np.int32(nodes[at]["left"] - at),
        )
        for row in range(count):
            places[row] += np.int32(places[row] == at) * np.int32(step + (columns[feature, row] > threshold))


@kernel
def attribute(model: Trees, rows: Array, part_of: Array, parts: int) -> Array:
    """Each row's output in parts that add up to it. `part_of` gives each column's; part 0 has the bias too.

    Each step down a tree is credited to the feature that decided it.
    """
    bias, slopes, roots, depths, nodes, _, _ = model
    shares = np.zeros((len(rows), parts))
    for row in range(len(rows)):
        shares[row, 0] = bias
        for column in range(len(slopes)):
            shares[row, part_of[column]] += slopes[column] * rows[row, column]
        for tree in range(len(roots)):
            node = nodes[roots[tree]]
            shares[row, 0] += node["value"]
            for _ in range(depths[tree]):
                child = nodes[node["left"] + (rows[row, node["feature"]] > node["threshold"])]
                shares[row, part_of[node["feature"]]] += np.float64(child["value"]) - node["value"]
                node = child
    return shares
