import json
import sys
from itertools import count

from kbengine import Engine, read_documents
from kbengine.documents.meter import Meter
from kbengine.interfaces.cli import progress
from kbengine.results.json_lines import json_line


def test_a_terminal_sees_the_time_left_and_a_pipe_nothing(capsys, monkeypatch):
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": count(step=10).__next__}))
    assert list(progress.with_progress("abcd", "documents", count(0.25, 0.25).__next__)) == list("abcd")
    assert capsys.readouterr().err == ""

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(progress.with_progress("abcd", "documents", count(0.25, 0.25).__next__)) == list("abcd")
    drawn = capsys.readouterr().err.strip("\r").split("\r\r")
    assert drawn[1] == "2 documents, 50%, 0:00:20 left"
    assert drawn[-1].isspace()


def test_json_is_printable_ascii_whatever_it_holds():
    for value in ("é😀\u202e\x9b\x7f\x1b", "\ud800", 2**70):
        line = json_line({"id": value})
        assert line.isascii() and line[:-1].isprintable()
        assert json.loads(line) == {"id": value}


def test_the_share_read_follows_the_bytes_of_the_files(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(("word " * 200 + "\n") * 3000)
    meter = Meter()
    shares = [meter.share() for _ in read_documents(tmp_path, lines=True, meter=meter)]
    assert shares == sorted(shares)
    assert [round(shares[at], 2) for at in (1500, 4500, -1)] == [0.25, 0.75, 1]


def test_similarity_reports_its_documents_and_then_its_pairs(demo_folder):
    reports = []
    compared = Engine.open(demo_folder).similarity_many(
        ["Elbe", "Dresden", "Mars"], progress=lambda *report: reports.append(report)
    )
    assert len(list(compared)) == 3
    assert reports == [(unit, done, 3) for unit in ("documents", "pairs") for done in (1, 2, 3)]


def test_similarity_draws_both(run, monkeypatch):
    drawn = []
    monkeypatch.setattr(progress.Progress, "report", lambda self, *report: drawn.append(report))
    run("similarity", "--text", "Elbe", "--text", "Dresden")
    assert drawn[-2:] == [("documents", 2, 2), ("pairs", 1, 1)]
