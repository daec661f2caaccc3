"""What only a server's processes can show."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import psutil
import pytest
from click.testing import CliRunner
from serving import PATIENCE, has_ended, serving, wait_until

from kbengine.interfaces.cli import main
from kbengine.interfaces.server import answers
from kbengine.interfaces.server.pool import QueryPool
from kbengine.interfaces.server.settings import Settings
from kbengine.options.entities import EntityOptions

TOKEN = "a-long-enough-secret"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
DOUBLINGS = " ".join(f"BIND(CONCAT(?s{n}, ?s{n}) AS ?s{n + 1})" for n in range(28))
GREEDY = f'SELECT (STRLEN(?s28) AS ?n) {{ BIND("xx" AS ?s0) {DOUBLINGS} }}'  # a gigabyte of strings


def test_a_query_is_stopped_at_the_time_limit_and_its_worker_replaced(demo_folder):
    with (
        serving(demo_folder, time_limit=1) as (url, _),
        httpx.Client(base_url=url, timeout=PATIENCE) as client,
    ):
        stopped = client.post("/sparql", data={"query": ENDLESS})
        assert stopped.status_code == 422
        assert "stopped after 1 s" in stopped.text
        wait_until(lambda: client.post("/sparql", data={"query": "ASK {}"}).status_code == 200)


def test_runaway_queries_hold_up_no_other_and_workers_end_with_the_server(demo_folder, tmp_path):
    options = {"workers": Settings.workers, "token": TOKEN}
    with (
        ThreadPoolExecutor() as threads,
        (tmp_path / "log").open("w") as log,
        serving(demo_folder, "--max-memory", "500", **options, stderr=log) as (url, process),
        httpx.Client(base_url=url, params={"token": TOKEN}, timeout=PATIENCE) as client,
    ):

        def ask(query):
            return client.post("/sparql", data={"query": query})

        assert url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{url}/api/info", timeout=PATIENCE).status_code == 401
        assert "over 500 MB" in ask(GREEDY).text
        wait_until(lambda: client.get("/health").json()["workers"] == 3)
        children = psutil.Process(process.pid).children()
        assert len(children) >= 3

        try:
            asked = [threads.submit(ask, ENDLESS)]
            assert [ask("ASK {}").status_code for _ in range(5)] == [200] * 5
            asked += [threads.submit(ask, ENDLESS) for _ in range(2)]
            wait_until(lambda: client.get("/health").json()["waiting"] == 1)
            assert client.post("/api/link", json={"text": "Dresden lies on the Elbe."}).json()["mentions"]
            assert client.get("/api/entity", params={"name": "Elbe", "token": TOKEN}).status_code == 200
            assert not any(each.done() for each in asked)
        finally:
            process.kill()
        wait_until(lambda: all(map(has_ended, children)))
        assert TOKEN not in process.stdout.read() + (tmp_path / "log").read_text()


@pytest.mark.parametrize("option", ["--index", "--corpus"])
def test_a_missing_folder_stops_the_start(demo_folder, tmp_path, option):
    arguments = ["serve", "--port", "0", "--workers", "1", option, str(tmp_path / "absent")]
    done = CliRunner().invoke(main, arguments, env={"KBINDEX": str(demo_folder)})
    assert done.exit_code == 1
    assert "absent" in done.stderr


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert port in CliRunner().invoke(main, ["serve", "--port", port]).stderr


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr("kbengine.interfaces.cli.serve.find_spec", lambda name: None)
    assert "pip install 'kbindex[server]'" in CliRunner().invoke(main, ["serve"]).stderr


def test_memory_is_judged_by_a_figure_that_every_system_has(demo_folder, monkeypatch):
    """A large mapped index is resident too, and only Linux says how much of that is shared."""
    monkeypatch.setattr(psutil.Process, "memory_info", lambda process: SimpleNamespace(rss=3000 << 20))

    async def ask(pool):
        await pool.start()
        return await pool.run(answers.from_index, "entity", EntityOptions("Elbe"))

    with QueryPool(Settings(index=str(demo_folder), workers=1)) as pool:
        assert "Elbe" in asyncio.run(ask(pool))
