"""Each line of cases.jsonl, through the command that it names."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import kbindex
from kbengine.interfaces.cli import main

HERE = Path(__file__).parent
AREAS = ("vocabulary", "files", "text")
CASES = [
    case
    for case in map(json.loads, (HERE / "cases.jsonl").read_text("utf-8").splitlines())
    if case["area"] in AREAS
]


@pytest.fixture
def index_options(case, request, tmp_path):
    if "vocabulary" in case:
        kbindex.build(HERE / case["vocabulary"], tmp_path / "kb", pipeline="blank:en")
        return ["--index", str(tmp_path / "kb")]
    return [] if case["command"] == "text" else ["--index", str(request.getfixturevalue("sample_folder"))]


def finder(command, rows):
    """A function that says whether the output holds a `must` or `must_not`."""
    if command == "text":
        return lambda part: any(part in row["text"] for row in rows)
    if command == "keyphrases":
        return lambda phrase: phrase.lower() in [found["text"].lower() for found in rows[0]["keyphrases"]]
    forms = [(m["entity"], m["uri"], f"{m['text']} => {m['entity']}") for m in rows[0]["mentions"]]
    return lambda link: any(link in each for each in forms)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_the_right_result(case, index_options):
    given = [str(HERE / case["file"])] if "file" in case else ["--text", case["text"]]
    result = CliRunner().invoke(main, [case["command"], *given, *index_options, "--json"])
    if case.get("or_refuse") and result.exit_code == 3:
        assert [list(json.loads(line)) for line in result.stdout.splitlines()] == [["id", "error"]]
        return
    assert result.exit_code == 0, result.output
    holds = finder(case["command"], [json.loads(line) for line in result.stdout.splitlines()])
    assert [wanted for wanted in case["must"] if not holds(wanted)] == []
    assert list(filter(holds, case["must_not"])) == []
