import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kbindex.ingest.numbering import Numbering

KEYS = st.integers(0, 40) | st.integers(0, 40).map(lambda key: key << 58)  # the large ones share a slot


@given(st.lists(st.lists(KEYS)))
def test_keys_are_numbered_as_a_dict_would(batches):
    numbering, known = Numbering(), {}
    for keys in batches:
        before = len(known)
        numbers, firsts = numbering(np.array(keys, np.uint64))
        assert numbers.tolist() == [known.setdefault(key, len(known)) for key in keys]
        assert firsts.tolist() == [keys.index(key) for key in list(known)[before:]]
    assert numbering.keys.tolist() == list(known)
