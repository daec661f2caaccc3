import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import SAMPLE

ROOT = Path(__file__).parents[2]
ROWS = runpy.run_path(str(ROOT / "tools" / "bench" / "rows.py"))
Row, table = ROWS["Row"], ROWS["table"]


@pytest.mark.parametrize(
    ("fields", "gap", "verdict"),
    [
        ({"values": (1, 6), "limit": 2}, 3, "missed"),
        ({"values": (2,), "limit": 2}, 1, "met"),
        ({"values": (50,), "limit": 95, "at_least": True}, 1.9, "missed"),
        ({"values": (100,), "limit": 95, "at_least": True}, 0.95, "met"),
        ({"values": (0,), "limit": 95, "at_least": True}, float("inf"), "missed"),
        ({"values": (1,)}, None, "no limit"),
        ({}, None, "not run"),
        ({"failed": True}, None, "failed"),
    ],
)
def test_the_gap_is_that_of_the_largest_input(fields, gap, verdict):
    row = Row("row", **fields)
    assert (row.gap, row.verdict) == (gap, verdict)


def test_the_worst_growth_is_flagged_over_12_except_for_all_pairs():
    assert Row("row", (1,)).growth is None
    assert Row("row", (1, 13, 26)).growth == 13
    assert Row("row", (1, 13)).grows_too_fast
    assert not Row("row", (1, 12)).grows_too_fast
    assert not Row("row", (1, 100), all_pairs=True).grows_too_fast


def test_the_table_has_failures_first_and_then_the_worst_gap():
    rows = [
        Row("skipped"),
        Row("quick", (1,), limit=2),
        Row("broken", basis="a | b\nc", failed=True),
        Row("slow", (0.1, 4), limit=2, amounts=(800, 8000), counted="words", basis="target"),
    ]
    lines = table(rows).splitlines()[2:]
    assert [line.split(" | ")[2] for line in lines] == ["broken", "slow", "quick", "skipped"]
    assert lines[0].endswith(r"a \| b c |")
    assert "| 800; 8,000 words | 100 ms; 4 s | 2,000/s | **40.0, over 12** |" in lines[1]


def test_rows_run_through_each_interface_on_the_demo(tmp_path, demo_folder):
    only = "^corpus add / short texts / blank|^search / a text / blank|search recall|build French"
    options = ["--work", tmp_path, "--shared", tmp_path, "--sample", SAMPLE, "--ready", "blank", demo_folder]
    command = [sys.executable, "-m", "tools.bench", *options, "--scale", "0.01", "--only", only]
    printed = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = {row["name"]: row for row in map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())}
    assert all(f"| {name} |" in printed for name in rows)
    assert rows["corpus add / short texts / blank / python"]["amounts"] == [80, 800]
    assert "not installed; recorded" in rows["corpus add / short texts / blank / python"]["basis"]
    for interface in ("python", "command", "http"):
        assert len(rows[f"search / a text / blank / {interface}"]["values"]) == 2
    assert rows["target: search recall / blank"]["basis"] == "needs --full"
    assert rows["target: build French XML / command"]["verdict"] == "not run"
    assert [path.name for path in tmp_path.iterdir()] == ["rows.jsonl"]
