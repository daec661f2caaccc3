"""Whatever befalls a build, the previous index stays whole, and the next build gives the same content."""

import bz2
import gzip
import json
import logging
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support import KBINDEX, SAMPLE, in_mount_namespace, write_dbpedia

import kbindex
from kbindex.errors import BuildError, DumpError, PipelineError
from kbindex.ingest import preflight, run, workspace
from kbindex.ingest.budget import Budget
from kbindex.ingest.pipeline import PipelineChoice
from kbindex.readers.records import ReadOptions

MISHAPS = Path(__file__).with_name("mishaps.py")
REDIRECTS = (SAMPLE / "redirects_en.ttl").read_bytes()


@pytest.fixture(scope="module")
def previous(tmp_path_factory):
    folder = tmp_path_factory.mktemp("previous") / "kb"
    kbindex.build(SAMPLE / "page_links_en.ttl", folder, pipeline="blank:en")
    return folder


@pytest.fixture
def kb(tmp_path, previous):
    return shutil.copytree(previous, tmp_path / "kb")


@pytest.fixture
def dumps(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "dumps")


@pytest.fixture
def build(dumps, kb):
    return lambda index=kb, pipeline="blank:en": kbindex.build(dumps, index, pipeline=pipeline)


@pytest.fixture
def untouched(kb, previous):
    """After the test, the previous index must be whole, with no work folder beside it."""
    yield
    assert kbindex.verify(kb) == kbindex.verify(previous)
    assert not list(kb.parent.glob(".*"))


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that builds read."""
    names, spill = [], run.spill
    monkeypatch.setattr(run, "spill", lambda s, *rest: names.append(s.path.name) or spill(s, *rest))
    return names


def interrupt(build, monkeypatch, stage="senses", error=KeyboardInterrupt):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, BuildError)) as caught:
        patch.setitem(run.STAGES, stage, ("", fail))
        build()
    return str(caught.value)


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 4]) + content[at:][1:]


DAMAGE = {
    "emptied": lambda first, last: b"",
    "truncated": lambda first, last: first + last[:-3],
    "magic": lambda first, last: flipped(first, 0) + last,
    "first stream": lambda first, last: flipped(first, 60) + last,
    "later header": lambda first, last: first + flipped(last, 0),
    "very end": lambda first, last: first + flipped(last, -2),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("gz", gzip.compress)])
def test_a_damaged_input_is_named(dumps, build, untouched, damage, suffix, compress):
    (dumps / "redirects_en.ttl").unlink()
    content = DAMAGE[damage](compress(REDIRECTS[:9000]), compress(REDIRECTS[9000:]))
    (dumps / f"redirects_en.ttl.{suffix}").write_bytes(content)
    with pytest.raises(DumpError, match=rf"redirects_en.ttl.{suffix}: cut short or damaged"):
        build()


def test_the_command_prints_one_line_and_the_libraries_none(dumps, kb, untouched):
    (dumps / "more.bz2").write_bytes(bz2.compress(REDIRECTS * 40) + b"garbage" * 9)
    command = [*KBINDEX, "build", dumps, "--index", kb, "--pipeline", "blank:en"]
    done = subprocess.run(command, capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "more.bz2: cut short or damaged" in line


def test_an_input_that_changes_while_it_is_read(build, untouched, monkeypatch):
    def spill(source, *rest, spill=run.spill):
        read = spill(source, *rest)
        source.path.write_bytes(source.path.read_bytes() + b"\n")
        return read

    monkeypatch.setattr(run, "spill", spill)
    with pytest.raises(DumpError, match="changed while it was read"):
        build()


def test_a_table_that_would_be_empty(tmp_path, kb, untouched):
    anchors = [(f"Elsewhere {number}", "text", 1) for number in range(1000)]
    dumps = write_dbpedia(tmp_path / "dumps", links=[("A", "B")], labels="AB", anchors=anchors)
    with pytest.raises(DumpError, match="none of the 1,000 anchors"):
        kbindex.build(dumps, kb, pipeline="blank:en")


def test_a_pipeline_that_does_not_load(build, untouched):
    with pytest.raises(PipelineError):
        build(pipeline="blank:nonesuch")


def test_a_second_build_is_refused_and_the_first_ends_well(build, kb, monkeypatch, demo_index):
    def stop_words(pipeline, stop_words=PipelineChoice.stop_words):
        with pytest.raises(BuildError, match="another build"):
            build()
        return stop_words(pipeline)

    monkeypatch.setattr(PipelineChoice, "stop_words", stop_words)
    build()
    assert kbindex.verify(kb).fingerprint == demo_index.manifest.fingerprint


def test_too_little_room_is_refused_before_reading(build, untouched, reads, monkeypatch):
    monkeypatch.setattr(preflight, "free_space", lambda _: preflight.SMALLEST_NEED)
    with pytest.raises(BuildError, match="needs about"):
        build()
    assert not reads


def test_a_resumed_build_says_so_and_needs_less(build, reads, monkeypatch, caplog, demo_index):
    monkeypatch.setattr(workspace, "WORTH_KEEPING", 0)
    assert ".kb.building" in interrupt(build, monkeypatch, error=OSError(28, "No space left on device"))
    reads.clear()
    monkeypatch.setitem(preflight.DISK_FACTORS, "triples", 1e12)
    with caplog.at_level(logging.INFO):
        assert build().fingerprint == demo_index.manifest.fingerprint
    assert not reads
    assert "Resuming: 11 of 11 files" in caplog.text


def test_stale_steps_are_done_again(build, dumps, kb, reads, monkeypatch, demo_index):
    interrupt(build, monkeypatch, "pages")
    reads.clear()
    os.utime(dumps / "labels_en.ttl", (1, 1))
    next(kb.parent.glob(".kb.building/**/REDIRECTS-*")).unlink()
    interrupt(build, monkeypatch, "pages")
    assert sorted(reads) == ["labels_en.ttl", "redirects_en.ttl"]
    monkeypatch.setattr(workspace, "_code_version", lambda: "another")
    assert build().fingerprint == demo_index.manifest.fingerprint
    assert len(reads) == 2 + 11


def test_a_tiny_budget_changes_nothing_even_half_way(build, kb, tmp_path, reads, monkeypatch, demo_index):
    work = kb.with_name(".kb.building")
    graph, ample = run.index_graph, Budget(1 << 22)  # Oxigraph is slow to take many small loads
    with monkeypatch.context() as patch:
        patch.setattr(Budget, "parse", lambda _: Budget(60_000))
        patch.setattr(run, "ReadOptions", lambda *a, **k: ReadOptions(*a, **k, chunk_bytes=15_000))
        patch.setitem(
            run.STAGES, "graph", ("", lambda state, output: graph(replace(state, budget=ample), output))
        )
        interrupt(build, monkeypatch, "keys")
        assert len(list(work.glob("steps/*/segment-*"))) > 25
        half_way = shutil.copytree(work, tmp_path / "half-way")
        tiny = build()
    half_way.rename(work)
    reads.clear()
    for manifest in (tiny, build()):
        assert manifest.fingerprint == demo_index.manifest.fingerprint
        assert manifest.counts == demo_index.manifest.counts
    assert not reads


def test_an_index_among_the_dumps_is_no_input(build, dumps):
    first, second = build(dumps / "kb"), build(dumps / "kb")
    assert (first.inputs, first.ignored) == (second.inputs, second.ignored)


def mishaps(name, folder, command=()):
    done = subprocess.run(
        [*command, sys.executable, MISHAPS, name], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_kill_at_each_stage(dumps, kb, tmp_path, demo_index):
    old, new = kbindex.verify(kb).fingerprint, demo_index.manifest.fingerprint
    outcomes = mishaps("kills", tmp_path)
    assert [outcome["status"] for outcome in outcomes] == [-9] * (len(run.STAGES) + 6) + [0]
    assert [outcome["fingerprint"] for outcome in outcomes] == [old] * (len(run.STAGES) + 5) + [new] * 2
    assert all(outcome["stderr"].startswith("Resuming") for outcome in outcomes[3:])
    assert len(list(kb.iterdir())) == 2
    assert not list(tmp_path.glob(".*"))


def test_a_disk_that_fills_at_each_stage(dumps, kb, tmp_path):
    (tmp_path / "disk").mkdir()
    command = in_mount_namespace("mount -t tmpfs -o size=64m tmpfs disk", tmp_path)
    outcomes = mishaps("full-disks", tmp_path, command)
    assert len(outcomes) == len(run.STAGES) + 3
    for outcome in outcomes:
        [line] = [line for line in outcome["stderr"].splitlines() if not line.startswith("Resuming")]
        assert "the disk is full" in line
        assert (outcome["status"], outcome["fingerprint"]) == (1, kbindex.verify(kb).fingerprint)
