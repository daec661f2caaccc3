"""What search does to many rows at once equals the plain way."""

from types import SimpleNamespace

import numpy as np
import pytest

from kbengine import Engine
from kbengine.corpus.search.inverted import _find
from kbengine.corpus.search.leaders import leaders
from kbengine.corpus.search.postings import ENTITY, LINKED
from kbengine.corpus.storage.snapshot import reading
from kbengine.corpus.storage.table import AnalysisTable


@pytest.mark.parametrize("top", [0, 1, 7, 250, 10**9])
@pytest.mark.parametrize("positive", [False, True])
def test_leaders_are_those_of_a_stable_sort(top, positive):
    draw = np.random.default_rng(0)
    parts, allowed = draw.integers(0, 4, (3, 5000)).astype(np.float32), draw.random(5000) < 0.5
    sums = 0.5 * parts[0] + 2 * parts[2]
    rows = np.flatnonzero(allowed & (sums >= 0.1 * positive))
    expected = rows[np.argsort(-sums[rows], kind="stable")][:top]
    assert leaders(parts, (0.5, 0, 2, 9), allowed, top, positive).tolist() == expected.tolist()


@pytest.mark.parametrize(("hashes", "entities"), [(0, 0), (1, 0), (0, 300), (20_000, 3000)])
def test_keys_are_found_however_they_are_spread(hashes, entities):
    draw, numbers = np.random.default_rng(0), 3 * np.arange(entities, dtype=np.uint64)
    words = draw.integers(2**64, size=hashes, dtype=np.uint64)
    ordered = np.unique(np.concatenate([words, ENTITY + numbers, LINKED + numbers]))
    ordered.flags.writeable = False
    ends = np.array([0, 2**64 - 1], np.uint64)
    keys = draw.permutation(np.concatenate([ordered, ordered + np.uint64(1), ends]))
    found, places = _find(SimpleNamespace(keys=ordered), keys)
    assert found.tolist() == np.flatnonzero(np.isin(keys, ordered)).tolist()
    assert (ordered[places] == keys[found]).all()


def test_a_table_holds_what_each_analysis_does(demo_index, tmp_path):
    corpus = Engine(demo_index).corpus(tmp_path / "corpus")
    corpus.add(["The Elbe flooded Dresden, and Dresden dried.", "", "Mad cow disease in Britain's cafés."])
    with reading(corpus.folder) as snapshot:
        rows = snapshot.live_rows()
        table, analyses = AnalysisTable(snapshot.packed_analyses(rows)), snapshot.analyses(rows)
    assert len(table.sparse("entities")[0].values)
    for at, (profile, fields) in enumerate(analyses):
        features, theme = profile.features, profile.features["theme"]
        expected = {
            name: (features[name].ids, features[name].weights) for name in ("concepts", "context", "entities")
        }
        for name, (ids, weights) in (expected | {"terms": (fields.terms, fields.counts)}).items():
            own, values = table.terms() if name == "terms" else table.sparse(name)
            assert own[at].tolist() == ids.tolist()
            assert values[own.rows() == at].tolist() == weights.tolist()
        assert table.words()[at].tolist() == features["words"].ids.tolist()
        assert table.themes(len(theme))[at].tolist() == theme.tolist()
