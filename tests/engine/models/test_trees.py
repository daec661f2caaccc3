import numpy as np
import pytest

from kbengine.models.trees import attribute, evaluate, read_trees

STORED = {
    "features": ["b", "a"],
    "bias": 1,
    "slopes": [0.5, 0],
    "trees": [[2, 1, 0.5, [1], [4, 0, 2, [3], [7]]], [10]],
}
ROWS = np.array([[0.5, 4], [1, 2], [1, 4]] * 50, np.float32)


def test_columns_are_found_by_name_and_a_tie_goes_left():
    assert evaluate(read_trees(STORED, ("a", "b")), ROWS).tolist() == [14, 15, 20] * 50


def test_each_step_is_credited_to_its_feature():
    shares = attribute(read_trees(STORED, ("a", "b")), ROWS[:3], np.array([1, 2]), 3)
    assert shares == pytest.approx(np.array([[13, -1, 2], [13, 2, 0], [13, 2, 5]]))
