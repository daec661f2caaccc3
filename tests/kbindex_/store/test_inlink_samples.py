from dataclasses import replace
from shutil import copytree

import numpy as np
import pytest

from kbindex import Index
from kbindex.store.inlink_samples import LARGEST_SAMPLE, page_hashes

DEGREES = {"Hub": 3000, "Larger_hub": 4000, "Middling": 500, "Small": 7}


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(links=[(f"P{n:04}", title) for title, count in DEGREES.items() for n in range(count)])


def samples(index, limit):
    rows = index.first_inlinks(np.array([index.find(title) for title in [*DEGREES, "P0000"]]), limit)
    return [rows[row].tolist() for row in range(len(rows))]


@pytest.mark.parametrize("limit", [20, LARGEST_SAMPLE])
def test_a_sample_is_the_inlinks_of_the_lowest_hashes(index, limit):
    lists = [index.inlinks(index.find(title)) for title in [*DEGREES, "P0000"]]
    expected = [sorted(pages[page_hashes(pages).argsort()[:limit]].tolist()) for pages in lists]
    assert list(map(sorted, samples(index, limit))) == expected


def test_a_sample_is_spread_over_all_titles(index):
    numbers = [int(index.title(page)[1:]) for page in samples(index, 96)[0]]
    assert np.bincount(np.array(numbers) // 1000) == pytest.approx([32] * 3, abs=10)


@pytest.mark.parametrize("limit", [20, LARGEST_SAMPLE])
def test_an_index_without_stored_samples_gives_the_same(index, tmp_path, limit):
    folder = copytree(index.folder, tmp_path / "kb")
    added = {"columns/sampled-entities.uint32", "columns/inlink-samples.uint32"}
    for name in added:
        (folder / index.manifest.data / name).unlink()
    files = {name: file for name, file in index.manifest.files.items() if name not in added}
    assert samples(Index(folder, replace(index.manifest, files=files)), limit) == samples(index, limit)
