"""What a build asks of the disk and of memory, and what it keeps out of memory."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from building import built, memberships
from sql_dumps import write_sql

from kbindex.errors import BuildError
from kbindex.ingest import budget, preflight
from kbindex.ingest.budget import Budget
from kbindex.readers.allowance import NoRoomError
from kbindex.readers.mediawiki.sql_ids import DANGLING, IdMap
from kbindex.readers.records import ReadOptions
from kbindex.readers.survey import survey

PAGES = [f"Page_{number}" for number in range(300)]
MEMBERS = {(page, f"Group_{number % size}") for number, page in enumerate(PAGES) for size in (7, 50)}


def wiki(folder):
    links = [(page, PAGES[number // 2]) for number, page in enumerate(PAGES)]
    return write_sql(folder / "sql", PAGES, links, categories=sorted(MEMBERS))


def vocabulary(folder):
    label = "http://www.w3.org/2004/02/skos/core#prefLabel"
    (folder / "own.nt").write_text("".join(f'<urn:x:{page}> <{label}> "{page}" .\n' for page in PAGES))
    return folder / "own.nt"


def table(folder):
    (folder / "own.csv").write_text("\n".join(["name", *PAGES]))
    return folder / "own.csv"


def test_the_disk_asked_for_sql_links_covers_what_they_were_measured_to_take(tmp_path, monkeypatch):
    (links,) = [source for source in survey([wiki(tmp_path)]).sources if "pagelinks" in source.path.name]
    measured = links.path.stat().st_size * 1400 / 319
    monkeypatch.setattr(preflight, "free_space", lambda _: preflight.SMALLEST_NEED + measured)
    with pytest.raises(BuildError, match="needs about"):
        preflight.require_room(tmp_path, [links])


def test_the_disk_is_checked_again_by_the_records(tmp_path, monkeypatch):
    monkeypatch.setattr(preflight, "free_space", lambda _: preflight.SMALLEST_NEED + 50_000)
    dumps = wiki(tmp_path)
    preflight.require_room(tmp_path, survey([dumps]).sources)
    with pytest.raises(BuildError, match="needs about"):
        built(dumps, tmp_path)


@pytest.mark.parametrize("write", [wiki, vocabulary, table])
def test_a_reader_names_all_the_memory_that_it_needs(write, tmp_path):
    source = survey([write(tmp_path)]).sources[0]
    with pytest.raises(NoRoomError, match=source.path.name) as refusal:
        list(source.read(ReadOptions(memory=1000, chunk_bytes=500)))
    with pytest.raises(NoRoomError):
        list(source.read(ReadOptions(memory=refusal.value.need - 1)))
    assert list(source.read(ReadOptions(memory=refusal.value.need)))


@pytest.mark.parametrize("write", [wiki, vocabulary, table])
def test_a_build_that_cannot_hold_a_file_says_what_to_give_it(write, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "_LIBRARIES", budget.SMALLEST - 1000)
    dumps = write(tmp_path)
    with pytest.raises(BuildError, match=r"too small for the \w+ of .*`memory='2GB'`"):
        built(dumps, tmp_path, memory="1GB")
    assert len(built(dumps, tmp_path, memory="2GB").titles) == len(PAGES)


def test_the_category_graph_counts_against_the_memory():
    Budget.parse("1GB").require_room_for(1_000_000)
    with pytest.raises(BuildError, match=r"5,000,000 category edges.*'2GB'"):
        Budget.parse("1GB").require_room_for(1_000_000, 5_000_000)


def test_memberships_are_merged_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(Budget, "rows", lambda self, size: 40 if size in (8, 100) else 10_000)
    index = built(wiki(tmp_path), tmp_path)
    assert memberships(index, index.categories) == MEMBERS


def test_an_id_map_grows_outside_memory(tmp_path):
    tracemalloc.start()
    rows = IdMap(tmp_path)
    rows.set(np.array([5]), np.array([2]))
    rows.set(np.array([3_000_000]), np.array([3]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000
    assert rows[pl.Series([5, 3_000_000, 6, None, 1 << 40])].tolist() == [2, 3, *[DANGLING] * 3]
