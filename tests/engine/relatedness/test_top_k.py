import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kbengine.relatedness.top_k import top_k


@given(st.lists(st.integers(0, 4)), st.integers(1, 8))
def test_top_k_equals_a_stable_sort(values, count):
    expected = sorted(sorted(range(len(values)), key=lambda at: -values[at])[:count])
    assert top_k(np.array(values), count).tolist() == expected
