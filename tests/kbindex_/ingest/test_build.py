import bz2
import gc
import gzip
import shutil

import pytest
from support import SAMPLE

import kbindex
from kbindex import Index
from kbindex.errors import BuildError, DumpError, PipelineError, StoreError, UnknownEntityError
from kbindex.ingest import budget

FIVE = ("ontology", "instance_types", "redirects", "disambiguations", "page_links")


def test_compression_and_file_names_change_nothing(tmp_path, demo_index):
    (tmp_path / "dumps").mkdir()
    for number, path in enumerate(sorted(SAMPLE.iterdir())):
        compress = (bz2.compress, gzip.compress, bytes)[number % 3]
        (tmp_path / "dumps" / f"file{number}").write_bytes(compress(path.read_bytes()))
    manifest = kbindex.build([tmp_path / "dumps"], tmp_path / "kb", pipeline="blank:en")
    assert manifest.fingerprint == demo_index.manifest.fingerprint
    assert len(manifest.ignored) == 2


def test_five_files_are_enough(tmp_path, demo_index):
    files = [path for path in SAMPLE.iterdir() if path.name.startswith(FIVE)]
    kbindex.build(files, tmp_path / "kb", pipeline="blank:en")
    index = Index.open(tmp_path / "kb")
    assert len(files) == 5
    assert list(index.titles) == list(demo_index.titles)
    assert index.title(index.resolve("mad cow")) == "Bovine_spongiform_encephalopathy"


def test_real_dbpedia_excerpts_build(tmp_path, shared):
    manifest = kbindex.build(
        shared / "native/dbpedia-2015-10-en", tmp_path / "kb", partial=True, pipeline="blank:en"
    )
    index = Index.open(tmp_path / "kb")
    assert index.page_ids[index.resolve("KLM")] == 16882
    assert index.resolve("British Airways") in index.inlinks(index.resolve("Speedbird"))
    assert sum(source.bad_lines for source in manifest.inputs) == 0
    assert not any(title.startswith(("File:", "Category:", "Wikt:")) for title in index.titles)


def test_a_rebuild_replaces_the_index_and_leaves_open_readers_working(tmp_path):
    for _ in range(2):
        kbindex.build(SAMPLE, tmp_path / "kb", pipeline="blank:en")
    old = Index.open(tmp_path / "kb")
    kbindex.build(SAMPLE / "page_links_en.ttl", tmp_path / "kb", pipeline="blank:en")
    assert Index.open(tmp_path / "kb").manifest.counts["redirects"] == 0
    assert old.title(old.resolve("BSE")) == "Bovine_spongiform_encephalopathy"
    assert [path.name for path in tmp_path.iterdir()] == ["kb"]
    del old
    gc.collect()
    assert len(list((tmp_path / "kb").iterdir())) == 2


def test_a_folder_of_other_things_is_never_replaced(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(StoreError, match="is not an index"):
        kbindex.build(SAMPLE, tmp_path, pipeline="blank:en")
    assert (tmp_path / "manifest.json").read_text() == "{}"


def test_what_is_missing_is_named(tmp_path):
    with pytest.raises(DumpError, match="no dump files there"):
        kbindex.build(tmp_path, tmp_path / "kb")
    with pytest.raises(DumpError, match="no page links"):
        kbindex.build(SAMPLE / "labels_en.ttl", tmp_path / "kb")
    with pytest.raises(PipelineError, match="no_such_pipeline"):
        kbindex.build(SAMPLE, tmp_path / "kb", pipeline="no_such_pipeline")
    with pytest.raises(BuildError, match="like 6GB"):
        kbindex.build(SAMPLE, tmp_path / "kb", memory="lots")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "name",
    [
        "São Paulo",
        "são paulo",
        "Sa\u0303o_Paulo",
        "S%C3%A3o_Paulo",
        "<http://dbpedia.org/resource/São_Paulo>",
        "https://en.m.wikipedia.org/wiki/S%C3%A3o_Paulo#History",
    ],
)
def test_an_entity_is_found_in_any_usual_spelling(demo_index, name):
    assert demo_index.title(demo_index.resolve(name)) == "São_Paulo"


@pytest.mark.parametrize(
    ("name", "advice"), [("Dresdn", "Dresden"), ("Mercury", r"Mercury_\(planet\)"), ("", "check")]
)
def test_an_unknown_entity_gets_suggestions(demo_index, name, advice):
    with pytest.raises(UnknownEntityError, match=advice):
        demo_index.resolve(name)


def test_an_index_that_lost_a_file_is_refused(tmp_path, demo_folder):
    shutil.copytree(demo_folder, tmp_path / "kb")
    next((tmp_path / "kb").rglob("pagerank.*")).write_bytes(b"")
    with pytest.raises(StoreError, match="pagerank"):
        Index.open(tmp_path / "kb")


def test_too_little_memory_is_refused_with_the_amount_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "_BYTES_A_PAGE", 2 << 20)
    with pytest.raises(BuildError, match="`memory='2GB'` or more"):
        kbindex.build(SAMPLE, tmp_path / "kb", pipeline="blank:en", memory="1GB")
    assert kbindex.build(SAMPLE, tmp_path / "kb", pipeline="blank:en", memory="2GB").counts["entities"]
