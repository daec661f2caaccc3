"""A linear model with gradient-boosted trees on top, and its form in JSON.

    {"features": [name, ...], "bias": number, "slopes": [number, ...], "trees": [node, ...]}

A leaf is `[value]`, and any other node `[value, feature, threshold, left, right]`. A row goes left if its
feature is at most the threshold. An inner node's value is the mean of the training rows that reached it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

# The right child follows the left. A leaf is its own left child, so that every walk can take as many steps.
_NODE = np.dtype([("feature", "u4"), ("threshold", "f4"), ("left", "u4"), ("value", "f4")])
_BLOCK = 64  # rows that walk a tree side by side, which hides the wait for each node


class Trees(NamedTuple):
    bias: float
    slopes: Array
    roots: Array
    depths: Array
    nodes: Array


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
    return Trees(
        float(stored["bias"]),
        slopes,
        np.array(roots, np.uint32),
        np.array(depths, np.int64),
        np.array(nodes, _NODE),
    )


@kernel
def evaluate(model: Trees, rows: Array) -> Array:
    """The model's output for each row of a matrix."""
    bias, slopes, roots, depths, nodes = model
    outputs, places = np.full(len(rows), bias), np.zeros(_BLOCK, np.uint32)
    for first in range(0, len(rows), _BLOCK):
        block, sums = rows[first : first + _BLOCK], outputs[first : first + _BLOCK]
        for row in range(len(block)):
            for column in range(len(slopes)):
                sums[row] += slopes[column] * block[row, column]
        for tree in range(len(roots)):
            for row in range(len(block)):
                places[row] = roots[tree]
            for _ in range(depths[tree]):
                for row in range(len(block)):
                    node = nodes[places[row]]
                    places[row] = node["left"] + (block[row, node["feature"]] > node["threshold"])
            for row in range(len(block)):
                sums[row] += nodes[places[row]]["value"]
    return outputs


@kernel
def attribute(model: Trees, rows: Array, part_of: Array, parts: int) -> Array:
    """Each row's output in parts that add up to it. `part_of` gives each column's; part 0 has the bias too.

    Each step down a tree is credited to the feature that decided it.
    """
    bias, slopes, roots, depths, nodes = model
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
