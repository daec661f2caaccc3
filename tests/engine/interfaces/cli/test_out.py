import json

import openpyxl
import polars as pl
import pytest

TEXT = "The Elbe flooded Dresden. The Yangtze is a river too."


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "in").mkdir()
    (path := tmp_path / "in/docs.csv").write_text(f"id,text,source,score\n007,{TEXT},=AP,high\nb,{TEXT},,\n")
    return path


@pytest.mark.parametrize(
    ("command", "lists"),
    [
        ("lookup", ["mentions"]),
        ("link", ["mentions"]),
        ("keyphrases", ["keyphrases"]),
        ("subjects", ["subjects"]),
        ("topics", ["topics", "concepts", "keywords", "senses"]),
        ("graph", ["nodes", "edges"]),
    ],
)
def test_a_row_for_each_item_with_its_documents_fields(run, rows, docs, tmp_path, command, lists):
    lines = rows(command, docs)
    assert lines[0]["fields"] == {"source": "=AP", "score": "high"} and "fields" not in lines[1]
    assert rows(command, docs, "--out", tmp_path / "a.parquet") == lines
    frame = pl.read_parquet(tmp_path / "a.parquet")
    expected = [
        (line["id"], line.get("fields", {}).get("source"))
        for line in lines
        for key in lists
        for _ in line[key]
    ]
    assert frame["id", "source"].rows() == expected != []
    assert run(command, docs, "--out", tmp_path / "a.xlsx").stdout == ""
    header, *cells = openpyxl.load_workbook(tmp_path / "a.xlsx")[command].values
    assert (list(header), len(cells), cells[0][0]) == (frame.columns, len(frame), "007")


@pytest.mark.parametrize(
    ("arguments", "column", "value"),
    [
        (["related", "Elbe", "Dresden"], "b", "Dresden"),
        (["nearest", "Elbe"], "b", "Dresden"),
        (["entity", "Elbe"], "entity", "Elbe"),
        (["sparql", "SELECT (1 + 1 AS ?n) ?unbound {}"], "n", 2),
        (["sparql", "ASK {}"], "boolean", True),
        (["similarity", "--text", TEXT, "--text", TEXT, "--explain"], "score", 1),
        (
            ["keyphrases", "--text", "Solar power", "--method", "singlerank", "--pipeline", "blank:en"],
            "id",
            "text-1",
        ),
    ],
)
def test_the_other_commands(run, tmp_path, arguments, column, value):
    run(*arguments, "--out", tmp_path / "a.csv")
    assert value in pl.read_csv(tmp_path / "a.csv")[column].to_list()


def test_duplicates_and_evaluations(run, docs, tmp_path):
    run("corpus", "add", docs, "--corpus", tmp_path / "c")
    run("corpus", "duplicates", "--corpus", tmp_path / "c", "--out", out := tmp_path / "a.parquet")
    assert pl.read_parquet(out).rows(named=True) == [{"group": "007", "id": "b", "like": "007", "score": 1}]
    (tmp_path / "in/pairs.tsv").write_text(
        "a\tb\tscore\nElbe\tDresden\t3\nElbe\tYangtze\t2\nElbe\tPrion\t1\n"
    )
    first = json.loads(run("eval", "relatedness", docs.parent, "--out", out, "--json").stdout.splitlines()[0])
    row = pl.read_parquet(out).row(0, named=True)
    assert [row["spearman"], row["spearman_low"], row["spearman_high"]] == [
        first["spearman"],
        *first["intervals"]["spearman"],
    ]


def test_failures_go_to_standard_error_and_the_rest_is_written(run, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Elbe"}\n{broken\n')
    result = run("link", tmp_path / "a.jsonl", "--out", tmp_path / "a.csv", status=3)
    assert "a.jsonl:2" in result.stderr and "Wrote 1 row " in result.stderr
    assert pl.read_csv(tmp_path / "a.csv")["entity"].to_list() == ["Elbe"]


def test_a_bad_place_is_refused_before_the_index_is_opened(run, docs, tmp_path):
    before = docs.read_bytes()
    (link := tmp_path / "link.csv").symlink_to(docs)
    for arguments, fault in (
        (["link", docs, "--out", tmp_path / "a.xls"], "end it with .csv"),
        (["link", docs, "--out", tmp_path / "none/a.csv"], "no such folder"),
        (["link", docs, "--out", link], "inputs"),
        (["link", docs.parent, "--out", docs], "inputs"),
        (["link", "--text", "a", "--names", docs, "--out", docs], "inputs"),
        (["topics", "--text", "a", "--exclude", docs, "--out", docs], "inputs"),
        (["related", "--pairs", docs, "--out", docs], "inputs"),
    ):
        assert fault in run(*arguments, "--index", "nowhere", status=1).stderr
    assert (
        "contradict"
        in run("topics", docs, "--format", "turtle", "--out", tmp_path / "a.csv", status=2).stderr
    )
    assert docs.read_bytes() == before
