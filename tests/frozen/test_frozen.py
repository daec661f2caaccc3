"""What a released version stored still opens, whole."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import kbindex
from kbengine import Engine, Record
from kbengine.corpus.storage.header import FORMAT_VERSION as CORPUS_VERSION
from kbengine.interfaces.cli import main
from kbindex.store.manifest import FORMAT_VERSION as INDEX_VERSION

FROZEN = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=FROZEN, ids=lambda folder: folder.name)
def frozen(request, tmp_path, monkeypatch):
    """A frozen folder, with its index and corpus unpacked as ./kb and ./corpus."""
    monkeypatch.chdir(tmp_path)
    kbindex.unpack(request.param / "index.kbpack", "kb")
    shutil.unpack_archive(request.param / "corpus.tar.gz", filter="data")
    for table in request.param.glob("*.csv"):
        shutil.copy(table, ".")
    return request.param


@pytest.fixture
def engine(frozen):
    with Engine.open(
        "kb", names=list(frozen.glob("names.csv")), block=list(frozen.glob("block.csv"))
    ) as engine:
        yield engine


def assert_holds(found, expected):
    """Later versions may add fields, and round differently."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == pytest.approx(expected, abs=1e-5)


def test_the_current_versions_are_frozen():
    assert f"format-{max(INDEX_VERSION, CORPUS_VERSION)}" in [folder.name for folder in FROZEN]


def test_the_index_verifies_and_answers_as_it_did(frozen):
    assert kbindex.verify("kb").counts["entities"] > 300
    for answer in map(json.loads, (frozen / "answers.jsonl").read_text("utf-8").splitlines()):
        # The published methods were the defaults when these answers were written.
        preset = (
            ["--preset", "paper"] if "kgm" in answer["command"] or answer["command"][0] == "topics" else []
        )
        result = CliRunner().invoke(main, [*answer["command"], *preset, "--index", "kb", "--json"])
        assert result.exit_code == 0, result.output
        assert_holds([json.loads(line) for line in result.stdout.splitlines()], answer["rows"])


def test_the_corpus_gives_what_a_new_one_of_its_texts_gives(engine):
    stored, fresh = engine.corpus("corpus"), engine.corpus("fresh")
    records = [Record(name, stored.show(name).text) for name in stored.ids()]
    assert fresh.add(records).added == len(records) >= 7
    for record in records:
        assert engine.search(record.text, corpus="corpus", explain=True)[0].id == record.id
    assert stored.add([]).added == 0  # which brings it up to date
    for record in records:
        old, new = (
            {hit.id: hit.score for hit in engine.search(record.text, corpus=name)}
            for name in ("corpus", "fresh")
        )
        assert next(iter(old)) == record.id
        assert old == pytest.approx(new, abs=1e-3)


def test_the_corpus_can_still_be_changed(engine):
    corpus = engine.corpus("corpus")
    corpus.add([Record("copy", corpus.show("hubble").text)])
    corpus.remove(["mad-cow"])
    assert [(group.id, group.duplicates[0].id) for group in corpus.duplicates()] == [("hubble", "copy")]
    assert "mad-cow" not in [hit.id for hit in engine.search("mad cow disease", corpus="corpus")]
