import json
import selectors
import signal
import subprocess
import time
from itertools import islice

import pytest
from support import KBINDEX, allow_ctrl_c

from kbengine import Corpus, Record
from kbengine.interfaces.cli import pipes


@pytest.fixture(autouse=True)
def no_pause_by_chance(monkeypatch):
    monkeypatch.setattr(pipes, "_MAX_LAG", 60)


def test_an_open_pipe_is_answered_line_by_line(demo_folder):
    command = [*KBINDEX, "link", "-", "--lines", "--json", "--index", demo_folder]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, preexec_fn=allow_ctrl_c, **streams) as process:
        for number, name in enumerate(("Dresden", "Elbe"), 1):
            process.stdin.write(f"They saw {name}.\n".encode())
            with selectors.DefaultSelector() as waiting:
                waiting.register(process.stdout, selectors.EVENT_READ)
                assert waiting.select(60)
            row = json.loads(process.stdout.readline())
            assert (row["id"], row["mentions"][-1]["entity"]) == (f"-:{number}", name)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"Interrupted.\n")


def test_a_stored_pipe_is_judged_by_more_than_its_first_moment(demo_folder, tmp_path):
    command = [*KBINDEX, "corpus", "add", "-", "--lines", "--index", demo_folder]
    with subprocess.Popen([*command, "--corpus", tmp_path], stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"A plain line.\n")
        time.sleep(2)
        process.stdin.write("This is all that the note from the café said.\n".encode("cp1252"))
    assert "café" in Corpus(tmp_path).show(Corpus(tmp_path).ids()[1]).text


def test_long_documents_are_not_read_far_ahead():
    read = []
    run = next(pipes.split_at_pauses(read.append(n) or Record(n, "a" * 1_000_000) for n in range(50)))
    next(run)
    time.sleep(0.2)
    assert len(read) <= 4
    assert len(list(run)) == 49


def test_quick_input_is_one_run():
    records = [Record(number, "text") for number in range(2000)]
    assert list(map(list, pipes.split_at_pauses(records))) == [records]


def test_a_steady_trickle_is_cut_into_runs_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(pipes, "_MAX_LAG", 0.03)
    trickle = (time.sleep(0.01) or Record(number, "text") for number in range(20))
    runs = [[record.id for record in run] for run in pipes.split_at_pauses(trickle)]
    assert len(runs) > 1
    assert [name for run in runs for name in run] == list(range(20))


def test_a_fault_in_reading_is_raised_in_its_turn():
    run = next(pipes.split_at_pauses(Record(1 // number, "") for number in (1, 0)))
    assert list(islice(run, 1)) == [Record(1, "")]
    with pytest.raises(ZeroDivisionError):
        next(run)
