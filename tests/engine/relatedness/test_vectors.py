import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbengine.relatedness.vectors import cosines, strongest_sum
from kbindex.util.arrays import Ragged

IDS = st.integers(0, 12) | st.sampled_from([65535, 65536, 1 << 20, 1 << 31, (1 << 32) - 1])
WEIGHTS = st.integers(0, 3)  # whole, so that sums are exact and tie often
ROWS = st.lists(st.tuples(WEIGHTS, st.lists(st.tuples(IDS, WEIGHTS), max_size=8).map(sorted)), max_size=6)


def summed(rows, top):
    values = Ragged.of([[value for value, _ in row] for _, row in rows])
    beside = np.array([weight for _, row in rows for _, weight in row])
    return strongest_sum(values, np.array([weight for weight, _ in rows]), beside, top)


def plain(rows, top):
    sums = Counter()
    for row_weight, row in rows:
        for value, weight in row:
            sums[value] += row_weight * weight
    kept = dict(sorted((+sums).items(), key=lambda entry: (-entry[1], entry[0]))[:top])
    return {value: kept[value] / math.hypot(*kept.values()) for value in sorted(kept)}


@given(ROWS, st.integers(0, 20))
def test_strongest_sum_equals_a_dict(rows, top):
    vector, expected = summed(rows, top), plain(rows, top)
    assert vector.ids.tolist() == list(expected)
    assert vector.weights.tolist() == pytest.approx(list(expected.values()))


@given(st.lists(ROWS, min_size=2, max_size=4))
def test_cosines_equal_a_dict(texts):
    pairs = [(a, b) for a in range(len(texts)) for b in range(1, len(texts))]
    dicts = [plain(rows, 9) for rows in texts]
    expected = [sum(weight * dicts[b].get(key, 0) for key, weight in dicts[a].items()) for a, b in pairs]
    found = cosines([summed(rows, 9) for rows in texts], pairs)
    assert found.tolist() == pytest.approx(expected)
    assert (found <= 1).all()
