import sys

import pytest

PAIRS = "a\tb\tscore\tsubset\nElbe\tDresden\t9\t$\\x$\nElbe\tAtlantis\t1\t$\\x$\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pairs.tsv").write_text(PAIRS)
    return tmp_path


def test_metrics_are_plain_fields(rows, folder):
    whole, subset = rows("eval", "relatedness", folder, "--measure", "milne-witten")
    assert (whole["spearman"], whole["count"], whole["missing"]) == (1, 2, 1)
    assert (whole["subset"], subset["subset"], whole["intervals"]["spearman"]) == (None, "$\\x$", [0, 1])


def test_a_table_as_a_spreadsheet_saves_it(rows, folder):
    clean = rows("eval", "relatedness", folder)
    saved = "Ratings\n" + PAIRS.replace("\t", ";").replace("score", "Score") + ";;;\n"
    (folder / "pairs.tsv").write_text(saved, "utf-8-sig", newline="\r\n")
    assert rows("eval", "relatedness", folder) == clean


def test_the_table_and_the_plot(run, folder):
    shown = run("eval", "relatedness", folder, "--plot", folder / "plot.svg").stdout
    assert "1 of them not in the index" in shown
    assert "0.000 to 1.000" in shown
    assert "$\\x$: milne-witten" in (folder / "plot.svg").read_text()


def test_a_plot_that_cannot_be_made_is_refused_first(run, folder, monkeypatch):
    for name, message in ("plot.doc", ".png"), ("absent/plot.png", "no such folder"):
        assert message in run("eval", "linking", folder, "--plot", folder / name, status=1).stderr
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "kbindex[plot]" in run("eval", "linking", folder, "--plot", folder / "plot.png", status=1).stderr


def test_similarity_takes_the_graph_settings(rows, folder, texts):
    lines = texts.read_text().splitlines()
    (folder / "documents.jsonl").write_text("\n".join(lines))
    pairs = [(row["a"], row["b"], row["score"]) for row in rows("similarity", texts, "--method", "kgm")]
    (folder / "pairs.tsv").write_text("a\tb\tscore\n" + "".join(f"{a}\t{b}\t{x}\n" for a, b, x in pairs))
    command = "eval", "similarity", folder, "--method", "kgm"
    assert rows(*command)[0]["pearson"] == pytest.approx(1)
    assert rows(*command, "--edges", "none", "--background", texts)[0]["pearson"] < 0.9999
