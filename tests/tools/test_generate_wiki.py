import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from building import built

ARTICLES = 1000


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return import_module("tools.generate_wiki")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_seed_decides_the_files(tool, tmp_path):
    for name, seed in {"first": 0, "again": 0, "other": 1}.items():
        tool.generate(tmp_path / name, tool.Shape(articles=100, seed=seed))
    assert contents(tmp_path / "first") == contents(tmp_path / "again") != contents(tmp_path / "other")


def test_the_shards_and_wikidata_build_into_one_skewed_index(tool, tmp_path, monkeypatch):
    monkeypatch.setattr(tool, "BATCH", 400)
    monkeypatch.setattr(tool, "SHARD", 1000)
    tool.generate(tmp_path / "dumps", tool.Shape(ARTICLES, facts=5))
    entities = json.loads((tmp_path / "dumps/wikidata-all.json").read_bytes())
    assert sum(bool(entity.get("sitelinks")) for entity in entities) == ARTICLES

    index = built(tmp_path / "dumps", tmp_path)
    counts, inputs = index.manifest.counts, index.manifest.inputs
    assert len(inputs) == 4
    assert not any(read.bad_lines for read in inputs)
    for name in ("entities", "texts", "wikidata_ids", "descriptions", "typed_entities"):
        assert counts[name] == ARTICLES
    assert (counts["redirects"], counts["categories"]) == (500, 400)
    assert 4900 < counts["facts"] <= 5000  # an entity's facts about itself are dropped
    inlinks = [len(index.inlinks(entity)) for entity in range(ARTICLES)]
    assert max(inlinks) > 10 * np.median(inlinks)
