import json
import os
import resource
import subprocess
import sys
import time

import pytest
from support import KBINDEX, in_mount_namespace, made_up_texts

from kbengine import Corpus

PIPE_TWICE = """
import os
from kbengine.interfaces.cli import main

for text in b"Mars", b"Elbe":
    reading, writing = os.pipe()
    os.write(writing, text)
    os.close(writing)
    os.dup2(reading, 0)
    assert not main(standalone_mode=False)
"""


@pytest.fixture
def at(run, texts, tmp_path):
    """The option that names a corpus of the sample's six texts."""
    option = "--corpus", tmp_path / "corpus"
    assert run("corpus", "add", texts, *option).stdout == "Added 6, replaced 0, unchanged 0.\n"
    return option


@pytest.fixture
def many(tmp_path):
    rows = (json.dumps({"id": number, "text": text}) for number, text in enumerate(made_up_texts(600)))
    (tmp_path / "many.jsonl").write_text("\n".join(rows) + "\n")
    return tmp_path / "many.jsonl"


def test_the_commands(run, rows, at, texts, tmp_path):
    text = json.loads(texts.read_text().splitlines()[2])["text"]
    assert rows("corpus", "add", "--text", text, *at)[0]["added"] == 1
    assert run("corpus", "show", "hubble", *at).stdout == text + "\n"
    copy = run("corpus", "show", *at).stdout.splitlines()[-1]
    group = {"id": "hubble", "duplicates": [{"id": copy, "like": "hubble", "score": 1}]}
    assert rows("corpus", "duplicates", *at) == [group]
    assert copy in run("corpus", "duplicates", *at).stdout
    assert rows("corpus", "matrix", "--out", tmp_path / "m.csv", *at)[0]["scores"] == 21
    assert "--out" in run("corpus", "matrix", *at, status=1).stderr
    assert rows("corpus", "reindex", *at) == [{"reindexed": 0, "unchanged": 7}]
    missing, removed = rows("corpus", "remove", copy, "none", *at, status=3)
    assert (missing["id"], removed["removed"]) == ("none", 1)
    assert "not in the corpus" in run("corpus", "show", copy, *at, status=3).stderr
    assert rows("corpus", "info", *at)[0]["documents"] == 6


def test_two_sources_with_the_same_ids(run, at, tmp_path):
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "report.txt").write_text(f"Floods of {year}")
        run("corpus", "add", "--text", year, *at)
        run("corpus", "add", tmp_path / year, *at)
    assert run("corpus", "show", "report.txt", *at).stdout == "Floods of 2023\n"
    assert run("corpus", "show", "2024/report.txt", *at).stdout == "Floods of 2024\n"
    assert Corpus(at[1]).info().documents == 10


def test_a_prefix_goes_before_every_id(run, at, texts):
    run("corpus", "add", texts, "--text", "Mars", "--prefix", "x/", *at)
    assert [name[:2] for name in Corpus(at[1]).ids()[6:]] == ["x/"] * 7


@pytest.mark.parametrize("source", [["-"], ["-", "--lines"], ["/dev/stdin"]])
def test_piped_texts_never_replace_each_other(at, demo_folder, source):
    command = [sys.executable, "-c", PIPE_TWICE, "corpus", "add", *source, *at, "--index", demo_folder]
    subprocess.run(command, check=True)
    corpus = Corpus(at[1])
    assert [record.text for record in corpus.show_many(corpus.ids()[6:])] == ["Mars", "Elbe"]


def test_a_table_that_was_emptied_leaves_no_rows(run, at, tmp_path):
    for content in ("text\nMars\nElbe\n", "text\n"):
        (tmp_path / "a.csv").write_text(content)
        done = run("corpus", "add", tmp_path / "a.csv", *at)
    assert "Removed 2" in done.stdout
    assert Corpus(at[1]).info().documents == 6


def test_info_show_and_remove_need_no_index(run, at, tmp_path):
    lost = {"KBINDEX": str(tmp_path / "none")}
    assert "Not ready" in run("corpus", "info", *at, **lost).stderr
    assert "Hubble" in run("corpus", "show", "hubble", *at, **lost).stdout
    assert run("corpus", "remove", "hubble", *at, **lost).stdout == "Removed 1.\n"


def test_after_kill_9_a_rerun_stores_every_document_once(run, rows, at, many, demo_folder):
    lines, corpus = many.read_bytes().splitlines(keepends=True), Corpus(at[1])
    eager = "import kbengine.interfaces.cli as cli, kbengine.corpus.updating as w; w.COMMIT_SECONDS = 0.01"
    command = [sys.executable, "-c", f"{eager}; cli.main()", "corpus", "add", "-", "--workers", "1", *at]
    with subprocess.Popen([*command, "--index", demo_folder], stdin=subprocess.PIPE) as process:
        try:
            # Blank lines fill the reader's buffer, and the pipe stays open, so the run cannot end.
            process.stdin.write(b"".join(lines[:500]) + (b" " * 999 + b"\n") * 1050)
            process.stdin.flush()
            deadline = time.monotonic() + 120
            while corpus.info().documents == 6:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.005)
            assert "another add" in run("corpus", "remove", "hubble", *at, status=1).stderr
        finally:
            process.kill()
    kept = corpus.info().documents - 6
    assert 0 < kept <= 500
    assert rows("search", "--text", corpus.show(0).text, *at)[0]["hits"][0]["id"] == 0
    counts = {"added": 600 - kept, "replaced": 0, "unchanged": kept, "failed": 0, "removed": 0}
    assert rows("corpus", "add", many, *at) == [counts]
    assert corpus.ids()[6:] == list(range(600))
    assert [record.text for record in corpus.show_many(range(600))] == made_up_texts(600)


def test_a_full_disk_loses_nothing(run, at, many, demo_folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    command = [*KBINDEX, "corpus", "add", many, *at, "--index", demo_folder]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 1
    assert "free some space" in done.stderr and done.stderr.count("\n") == 1
    assert "Hubble" in run("corpus", "show", "hubble", *at).stdout
    run("corpus", "add", many, *at)
    assert Corpus(at[1]).ids()[6:] == list(range(600))


@pytest.mark.parametrize("with_log", [True, False])
def test_a_read_only_corpus_can_be_searched(at, tmp_path, demo_folder, with_log):
    for path in () if with_log else at[1].rglob("*.sqlite-*"):
        path.unlink()
    start = in_mount_namespace("mount --bind -o ro corpus corpus", tmp_path)

    def run(*arguments):
        environment = {**os.environ, "KBINDEX": str(demo_folder)}
        command = [*start, *KBINDEX, *arguments, *at]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert "hubble" in run("search", "--text", "A space telescope").stdout
    assert "read-only" in run("corpus", "remove", "hubble").stderr


def test_an_open_search_stops_finding_what_is_removed(run, at, demo_folder):
    command = [*KBINDEX, "search", "-", "--lines", "--json", *at, "--index", demo_folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as search:

        def hits():
            print("The Hubble space telescope", file=search.stdin, flush=True)
            return [hit["id"] for hit in json.loads(search.stdout.readline())["hits"]]

        assert "hubble" in hits()
        run("corpus", "remove", "hubble", *at)
        assert "hubble" not in hits()
