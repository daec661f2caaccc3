"""What a released version stored still opens, whole."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import kbindex
from kbengine import Corpus, Engine, Record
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


def contents():
    corpus = Corpus("corpus")
    return {
        record.id: (record.text, record.pages, record.fields) for record in corpus.show_many(corpus.ids())
    }


def test_reading_needs_no_right_to_write_and_migrates_nothing(frozen, engine, monkeypatch):
    for log in Path("corpus").rglob("*.sqlite-*"):
        log.unlink()
    files = {path: path.read_bytes() for path in Path("corpus").rglob("*") if path.is_file()}
    monkeypatch.setattr("os.access", lambda path, mode: False)  # permissions do not bind root
    corpus = engine.corpus("corpus")
    assert corpus.search(contents()["hubble"][0])[0].id == "hubble"
    assert corpus.info().format_version == int(frozen.name.split("-")[1])
    assert bool(corpus.fields()) == (corpus.info().format_version > 1)
    assert files == {path: path.read_bytes() for path in Path("corpus").rglob("*") if path.is_file()}


# Forks a writer for each point, which dies at the statement or the renaming that the point names.
KILLED_WRITERS = """
import os, shutil, sqlite3, sys
from kbengine import Engine, Record
from kbengine.corpus import writing

def write(folder, point):
    connect, replace = sqlite3.connect, os.replace
    reach = lambda step: point in step and os.kill(os.getpid(), 9)

    def traced(*arguments, **options):
        (connection := connect(*arguments, **options)).set_trace_callback(reach)
        return connection

    sqlite3.connect = traced
    os.replace = lambda old, new: (reach(f"before {new}"), replace(old, new), reach(f"after {new}"))
    corpus = Engine.open("kb", names=sys.argv[2:3], block=sys.argv[3:]).corpus(folder)
    corpus.remove(["nothing"]) if folder.startswith("remove") else corpus.add([])

for number, (command, point) in enumerate(eval(sys.argv[1])):
    folder = shutil.copytree("corpus", f"{command}-{number}")
    if not os.fork():
        write(folder, point.format(folder))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
HEADER = "{}/corpus.json"
POINTS = {
    "format-1": [("remove", f"before {HEADER}"), ("remove", "EXISTS stamps"), ("add", "TABLE met")],
    "format-1-own": [("remove", f"after {HEADER}"), ("remove", "wal_checkpoint"), ("add", f"after {HEADER}")],
}


@pytest.mark.parametrize("frozen", FROZEN[:2], ids=lambda folder: folder.name, indirect=True)
def test_the_migration_from_format_1_survives_kill_9(frozen, engine):
    points = POINTS[frozen.name]
    before, tables = contents(), sorted(map(str, frozen.glob("*.csv")), reverse=True)
    run = subprocess.run([sys.executable, "-c", KILLED_WRITERS, repr(points), *tables], capture_output=True)
    assert list(map(int, run.stdout.split())) == [-signal.SIGKILL] * len(points), run.stderr
    for number, (command, _) in enumerate(points):
        shutil.rmtree("corpus")
        Path(f"{command}-{number}").rename("corpus")
        assert contents() == before
        corpus = engine.corpus("corpus")
        corpus.add([Record("new", "Mars", fields={"by": "Ann"})])
        assert contents() == before | {"new": ("Mars", (), {"by": "Ann"})}
        assert (corpus.info().format_version, corpus.fields()[0].field) == (2, "by")
