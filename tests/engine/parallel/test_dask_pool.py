import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from support import made_up_texts

from kbengine import Engine
from kbengine.documents import tasks as analysis
from kbengine.interfaces.cli import main
from kbengine.parallel import dask_pool
from kbindex.errors import QueryError

TEXTS = ["The Elbe flooded Dresden.", "Mad cow disease in Britain.", "", "Zorblat went to Mars."] * 50


@pytest.fixture
def dask(tmp_path):
    """The address of a scheduler on loopback, and its two worker processes."""
    with ExitStack() as stack:

        def start(module, *options):
            command = [sys.executable, "-m", f"distributed.cli.{module}", *options]
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen([*command, *local], cwd=tmp_path))
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        start("dask_scheduler", "--port", "0", "--scheduler-file", file)
        options = ("--scheduler-file", file, "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
        processes = [start("dask_worker", *options) for _ in range(2)]
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes


def test_dask_gives_the_same_output_even_if_a_worker_is_killed(demo_index, dask, tmp_path, monkeypatch):
    address, processes = dask
    monkeypatch.setattr(analysis, "BATCH_CHARACTERS", 500)
    (tmp_path / "names.csv").write_text("name,uri\nZorblat,https://example.org/zorblat\n")
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    command = ["link", f"{tmp_path}/texts.txt", "--lines", "--json", "--names", f"{tmp_path}/names.csv"]
    one, two, on_dask = (
        CliRunner().invoke(main, [*command, "--index", str(demo_index.folder), *where]).stdout
        for where in (("--workers", "1"), ("--workers", "2"), ("--scheduler", address))
    )
    assert "example.org/zorblat" in one
    assert one == two == on_dask

    engine = Engine(demo_index)
    stream = engine.link_many(TEXTS, scheduler=address)
    first = next(stream)
    processes[0].kill()
    assert [first, *stream] == list(engine.link_many(TEXTS))


def test_a_scheduler_that_does_not_answer_is_named(demo_index, monkeypatch):
    monkeypatch.setattr(dask_pool, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(QueryError, match=f"{address}: no Dask scheduler answers"):
            list(Engine(demo_index).link_many(TEXTS, scheduler=address))


def test_an_empty_address_starts_no_cluster(demo_index):
    with pytest.raises(QueryError, match="address is empty"):
        list(Engine(demo_index).link_many(TEXTS, scheduler=""))


def test_dask_stores_and_compares_a_corpus_alike(demo_index, dask, tmp_path):
    for name, scheduler in (("here", None), ("there", dask[0])):
        corpus = Engine(demo_index).corpus(tmp_path / name)
        corpus.add(made_up_texts(300), scheduler=scheduler)
        corpus.matrix(tmp_path / f"{name}.csv", scheduler=scheduler)
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()
