"""What only a whole process can show."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support import KBINDEX, allow_ctrl_c

OFFLINE = """
import json, socket, sys

attempts = []

def refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.getaddrinfo", "socket.gethostby")):
        attempts.append(event)
        raise OSError("no network")

sys.addaudithook(refuse)
from kbengine.interfaces.cli import main

for arguments in json.loads(sys.argv[1]):
    assert not main(arguments, standalone_mode=False), arguments
assert not attempts, attempts
assert "rattler" not in sys.modules
try:
    socket.socket(socket.AF_UNIX).connect("no-such-socket")
except OSError:
    assert attempts, "the hook is deaf"
"""


def without_network():
    """An empty network namespace also stops native code, which an audit hook cannot see."""
    unshare = ["unshare", "-rn"]
    works = (
        shutil.which("unshare") and subprocess.run([*unshare, "true"], capture_output=True).returncode == 0
    )
    return unshare if works else []


def test_every_command_but_fetch_works_without_the_network(run, sample, texts, tmp_path):
    commands = [
        ["demo"],
        ["compile"],
        ["build", str(sample), "--pipeline", "blank:en"],
        ["pack", "kb.pack"],
        ["unpack", "kb.pack"],
        ["verify"],
        ["info"],
        ["entity", "Elbe"],
        ["related", "Elbe", "Dresden"],
        ["sparql", "SELECT * { ?river a dbo:River }"],
        *([name, str(texts)] for name in ("text", "lookup", "link", "keyphrases", "topics", "subjects")),
        ["nearest", "Elbe"],
        ["train-subjects", "records.jsonl", "--model", "model"],
        ["graph", str(texts), "--format", "turtle"],
        ["similarity", str(texts), "--explain"],
        ["corpus", "add", str(texts), "--corpus", "stored"],
        ["corpus", "matrix", "--out", "scores.parquet", "--corpus", "stored"],
        ["search", str(texts), "--corpus", "stored", "--explain"],
        ["eval", "relatedness", "."],
    ]
    (tmp_path / "pairs.tsv").write_text("a\tb\tscore\nElbe\tDresden\t2\nElbe\tBeef\t0\nCattle\tBeef\t3\n")
    subjects = ["http://dbpedia.org/resource/Elbe"]
    records = (
        json.dumps({"text": f"The Elbe rose {days} times.", "subjects": subjects}) for days in range(9)
    )
    (tmp_path / "records.jsonl").write_text("\n".join(records))
    listed = {line.split()[0] for line in run("--help").stdout.partition("Commands:\n")[2].splitlines()}
    assert listed == {"fetch", "serve", *(arguments[0] for arguments in commands)}
    done = subprocess.run(
        [*without_network(), sys.executable, "-c", OFFLINE, json.dumps(commands)],
        cwd=tmp_path,
        env={**os.environ, "KBINDEX": "kb", "KBINDEX_HOME": "home"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert (tmp_path / "kb" / "manifest.json").is_file()


@pytest.mark.parametrize("command", ["text", "fetch", "verify"])
def test_commands_that_ask_no_queries_do_without_the_engine(command):
    load = f"from kbengine.interfaces.cli import main; main.get_command(None, {command!r})"
    script = f"{load}; import sys; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "click" in imported
    assert "kbengine.engine" not in imported


def test_a_query_with_stray_bytes_is_refused_and_not_altered(demo_folder):
    command = [*KBINDEX, "sparql", "-", "--index", demo_folder]
    done = subprocess.run(command, input=b'ASK { ?s ?p "caf\xe9" }', capture_output=True)
    assert (done.returncode, b"not UTF-8" in done.stderr) == (1, True)


def test_related_imports_nothing_heavy(demo_folder):
    command = [sys.executable, "-X", "importtime", *KBINDEX[1:], "related", "elbe", "Dresden"]
    done = subprocess.run([*command, "--index", demo_folder], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"networkx", "numba", "polars", "pyoxigraph", "rdflib", "scipy", "spacy"}


def test_standard_input(demo_folder, texts):
    command = [*KBINDEX, "link", "-", "--json", "--index", demo_folder]
    done = subprocess.run(command, input=texts.read_bytes(), capture_output=True, check=True)
    assert json.loads(done.stdout.splitlines()[0])["id"] == "mad-cow"


@pytest.fixture
def start(demo_folder, tmp_path):
    """Start a command whose output far exceeds a pipe's buffer, and wait for its first line."""
    (tmp_path / "pairs.tsv").write_text("a\tb\n" + "Elbe\tDresden\n" * 50_000)

    def start(*options):
        command = [*KBINDEX, "related", "--pairs", tmp_path / "pairs.tsv", "--index", demo_folder, *options]
        process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=allow_ctrl_c,
        )
        assert process.stdout.readline()
        return process

    return start


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(start, options):
    with start(*options) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_ctrl_c_ends_quietly(start):
    with start("--json") as process:
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b"Interrupted.\n"
    assert process.returncode == 130
