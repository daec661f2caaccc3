import os
import signal
import subprocess
import sys
from dataclasses import replace

import jobs
import psutil
import pytest

from kbengine import Failure, Record
from kbengine.documents import tasks as analysis
from kbengine.parallel.mapping import parallel_map
from kbindex import Index
from kbindex.errors import QueryError, StoreError


def test_a_document_that_kills_its_worker_fails_alone():
    records = [Record("a", "x"), Record("b", "poison"), Record("c", "x" * 40_000), Record("d", "xy")]
    task = analysis.Task(jobs.length_unless_poison, needs_words=False)
    a, b, c, d = analysis.analyse(None, analysis.Pipeline("blank:en"), task, records, 2)
    assert b == Failure("b", analysis.KILLED)
    assert [a.result, c.result, d.result] == [1, 40_000, 2]


def test_a_worker_killed_by_chance_loses_nothing(tmp_path):
    items = [(number, tmp_path / "died") for number in range(20)]
    assert list(parallel_map(None, jobs.die_once, items, 2)) == list(range(20))
    assert (tmp_path / "died").exists()


def test_work_that_always_kills_is_an_error():
    with pytest.raises(QueryError, match="died twice"):
        list(parallel_map(None, jobs.die, [1, 2], 2))


def test_workers_use_one_blas_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert all(threads <= {1} for threads in parallel_map(None, jobs.blas_threads, [1, 2], 2))


def test_a_worker_refuses_a_missing_or_different_index(demo_index, tmp_path):
    other = Index(demo_index.folder, replace(demo_index.manifest, fingerprint="0" * 16))
    with pytest.raises(StoreError, match="a different index"):
        list(parallel_map(other, jobs.blas_threads, [1, 2], 2))
    other.folder = tmp_path
    with pytest.raises(StoreError, match="no whole index"):
        list(parallel_map(other, jobs.blas_threads, [1, 2], 2))


@pytest.mark.parametrize(
    ("end", "status", "message"),
    [
        (lambda run: run.kill(), -signal.SIGKILL, b""),
        (lambda run: os.killpg(run.pid, signal.SIGINT), 130, b"Interrupted.\n"),
        (lambda run: run.stdout.close(), 141, b""),
    ],
    ids=["killed", "ctrl-c", "broken pipe"],
)
def test_a_run_ends_cleanly_and_leaves_no_workers(demo_index, tmp_path, end, status, message):
    (tmp_path / "texts.txt").write_text("The Elbe flooded Dresden.\n" * 200_000)
    options = ["--lines", "--json", "--workers", "2", "--index", demo_index.folder]
    with subprocess.Popen(
        [sys.executable, "-m", "kbengine.interfaces.cli", "link", tmp_path / "texts.txt", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        assert b"Dresden" in run.stdout.readline()
        assert len(psutil.Process(run.pid).children()) >= 2
        end(run)
        errors = run.communicate(timeout=30)[1]  # ends only once every worker has let go of the pipe
    assert (run.returncode, errors) == (status, message)
