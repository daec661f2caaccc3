import numpy as np

from kbindex.store.recent import SLOTS, Recent


def value_of(key):
    return b"%d," % key if key % 3 else None


def test_keys_that_share_a_slot_keep_their_own_values():
    recent, rng = Recent(lambda keys: map(value_of, keys.tolist())), np.random.default_rng(0)
    for size in rng.integers(0, 12, 300):
        keys = rng.integers(0, 4, size) + SLOTS * rng.integers(0, 4, size)
        assert recent.joined(keys) == b"".join(value_of(key) or b"" for key in keys.tolist())


def test_a_key_is_read_once_even_if_it_has_no_value():
    read = []
    recent = Recent(lambda keys: read.extend(keys.tolist()) or map(value_of, keys.tolist()))
    recent.joined(np.array([0, 1, 2**64 - 1], np.uint64))
    assert recent.joined(np.array([2, 0, 1], np.uint64)) == b"2,1,"
    assert read == [0, 1, 2**64 - 1, 2]
