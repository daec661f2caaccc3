"""An open engine or server outlives a rebuild of its index."""

import gc
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
import spacy
from serving import PATIENCE, has_ended, serving, wait_until
from support import SAMPLE

import kbindex
from kbengine import Engine, keyphrases, linking, similarity

TEXT = "The Elbe flooded Dresden, a city in Germany."
ASK = "ASK { dbr:Elbe a dbo:River }"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """An index with a pipeline of its own, which is read only when a text needs it."""
    folder = tmp_path_factory.mktemp("first")
    spacy.blank("en").to_disk(folder / "model")
    kbindex.build(SAMPLE, folder / "kb", pipeline=str(folder / "model"))
    return folder / "kb"


@pytest.fixture(scope="module")
def second(tmp_path_factory, demo_folder):
    path = tmp_path_factory.mktemp("second") / "pack"
    kbindex.pack(path, demo_folder)
    return path


@pytest.fixture
def kb(first, tmp_path):
    return shutil.copytree(first, tmp_path / "kb")


def data_folders(kb):
    return len(list(kb.glob("data-*")))


def test_an_engine_stays_on_its_index_which_goes_when_it_closes(kb, first, tmp_path):
    with Engine.open(kb) as engine:
        new = kbindex.build(SAMPLE, kb, pipeline="blank:en")
        assert engine.index.fingerprint != new.fingerprint
        expected = Engine.open(first).keyphrases(TEXT)
        assert engine.keyphrases(TEXT) == expected
        assert engine.sparql(ASK)["boolean"]
        long = TEXT + " " * 40_000  # a batch each
        assert [bool(each.result) for each in engine.keyphrases_many([long] * 2, workers=2)] == [True] * 2
        for linker in linking.LINKERS:
            engine.link(TEXT, linker=linker, types=["Place"])
        for method in keyphrases.METHODS:
            engine.keyphrases(TEXT, method=method)
        for method in similarity.METHODS:
            engine.similarity(TEXT, TEXT, method=method)
        engine.lookup(TEXT), engine.topics(TEXT), engine.nearest("Elbe")
        engine.related("River", "City", measure="wpath")
        engine.corpus(tmp_path / "corpus").add([TEXT])
        assert engine.search(TEXT, corpus=tmp_path / "corpus")
        assert data_folders(kb) == 2
    assert data_folders(kb) == 1
    assert kbindex.verify(kb) == new


def test_the_same_index_can_be_put_in_place_under_many_readers(second, tmp_path):
    engines = []
    for _ in range(4):
        kbindex.unpack(second, tmp_path / "kb")
        engines.append(Engine.open(tmp_path / "kb"))
    for left in (3, 2, 1, 1):
        assert engines[0].sparql(ASK)["boolean"]
        engines.pop(0).close()
        assert data_folders(tmp_path / "kb") == left


@pytest.mark.parametrize("killed", [False, True])
def test_a_reader_in_another_process_keeps_the_data_until_it_ends(kb, second, killed):
    script = "import kbindex, sys; index = kbindex.Index.open(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script, kb], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as reader:
        reader.stdout.readline()
        kbindex.unpack(second, kb)
        assert data_folders(kb) == 2
        reader.kill() if killed else reader.communicate(b"\n")
    if killed:
        kbindex.unpack(second, kb)
    assert data_folders(kb) == 1


def test_a_damaged_manifest_costs_no_data(kb):
    with Engine.open(kb):
        (kb / "manifest.json").write_text("")
    assert data_folders(kb) == 1


def test_an_engine_stays_on_its_index_when_a_link_is_pointed_elsewhere(kb, demo_folder, tmp_path):
    link = tmp_path / "current"
    link.symlink_to(kb)
    with Engine.open(link) as engine:
        link.unlink()
        link.symlink_to(demo_folder)
        assert engine.keyphrases(TEXT)
        assert engine.sparql(ASK)["boolean"]
    assert kbindex.verify(kb)


def is_worker(process):
    """The one that finds the clusters ends by itself, and may do so at any moment."""
    with suppress(psutil.NoSuchProcess):
        return "popen_loky" in str(process.cmdline())
    return False


def test_a_server_moves_to_the_new_index_and_corpus_and_drops_nothing(kb, second, tmp_path):
    corpus = tmp_path / "corpus"
    (tmp_path / "names.csv").write_text("name,entity\nElbflorenz,Dresden\n")  # which the corpus keeps
    with Engine.open(kb, names=tmp_path / "names.csv") as engine:
        old = engine.index.manifest.fingerprint
        engine.corpus(corpus).add([TEXT, "Apollo 11 landed on the Moon."])
    gc.collect()
    done = threading.Event()
    with (
        serving(kb, "--corpus", corpus, workers=2) as (url, process),
        httpx.Client(base_url=url, timeout=PATIENCE) as client,
        ThreadPoolExecutor() as threads,
    ):

        def ask():
            for reply in (
                client.post("/api/search", json={"text": TEXT}),
                client.post("/api/keyphrases", json={"text": TEXT}),
                client.get("/sparql", params={"query": ASK}),
                client.get("/search"),
                client.get("/entity"),
                client.get("/"),
            ):
                assert reply.status_code == 200, reply.text

        def keep_asking():
            while not done.is_set():
                ask()

        def health():
            report = client.get("/health").json()
            return report["status"], report["index"], report["corpus_index"]

        def under_load(change):
            done.clear()
            asking = threads.submit(keep_asking)
            try:
                return change()
            finally:
                done.set()
                asking.result()
                ask()

        new = under_load(lambda: kbindex.unpack(second, kb)).fingerprint
        assert health() == ("degraded", new, old)
        assert "corpus reindex" in client.get("/health").text
        assert client.get("/api/info").json()["fingerprint"] == new

        workers = list(filter(is_worker, psutil.Process(process.pid).children()))
        assert len(workers) >= 2
        for worker in workers:  # those that replace them must find the corpus's index too
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        wait_until(lambda: all(map(has_ended, workers)))
        ask()

        under_load(lambda: Engine.open(kb).corpus(corpus).reindex())
        assert health() == ("ok", new, new)
        wait_until(lambda: data_folders(kb) == 1)

        manifest = (kb / "manifest.json").read_bytes()
        (kb / "manifest.json").write_text("damaged")
        assert health() == ("degraded", new, new)
        ask()
        (kb / "manifest.json").write_bytes(manifest)
        (corpus / "corpus.json").unlink()
        assert client.get("/health").status_code == 503
        assert str(tmp_path) not in client.get("/health").text
