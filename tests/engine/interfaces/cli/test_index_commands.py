import shlex
import shutil

import pytest
from xml_dumps import write_xml

from kbengine.interfaces.cli import demo
from kbindex.errors import PipelineError


def test_build_reports_what_it_read_and_what_is_missing(run, rows, sample, tmp_path):
    dumps = tmp_path / "dumps"
    shutil.copytree(sample, dumps, ignore=shutil.ignore_patterns("anchor_text*"))
    with (dumps / "page_links_en.ttl").open("a") as file:
        file.write("<http://dbpedia.org/resource/Elbe> cut short\n")
    report = run("build", dumps, "--pipeline", "blank:en", "--index", tmp_path / "kb").stdout
    for expected in (
        "Bad line in page_links_en.ttl",
        "Ignored texts.jsonl",
        "no: add anchor text",
        "Built in",
    ):
        assert expected in report
    assert report.startswith(run("info", "--index", tmp_path / "kb").stdout)
    assert rows("info", "--index", tmp_path / "kb")[0]["anchors"] == 0


def test_what_is_missing_is_named_in_the_terms_of_the_dumps(run, tmp_path):
    xml = write_xml(
        tmp_path / "wiki.xml", {"Elbe": "It flows past [[Dresden]].", "Dresden": "On the [[Elbe]]."}
    )
    table = tmp_path / "names.csv"
    table.write_text("name\nZorbex\n")
    for dump, advice in ((xml, "the category pages"), (table, "broader concepts")):
        report = run("build", dump, "--pipeline", "blank:en", "--index", tmp_path / dump.stem, COLUMNS="120")
        assert advice in report.stdout
        assert "SKOS categories" not in report.stdout


def test_info(rows, demo_index):
    (info,) = rows("info")
    for name in ("entities", "links", "redirects", "names", "classes", "categories"):
        assert info[name] == demo_index.manifest.counts[name] > 0
    lacking = [feature["needs"] for feature in info["features"] if not feature["supported"]]
    assert "kbindex fetch all-MiniLM-L6-v2" in lacking
    assert all(feature["supported"] for feature in info["features"][:11])


def test_entity(run, rows, demo_index):
    (found,) = rows("entity", "https://en.wikipedia.org/wiki/Elbe")
    assert (found["entity"], found["uri"]) == ("Elbe", "http://dbpedia.org/resource/Elbe")
    assert found["inlinks"] == len(demo_index.inlinks(demo_index.find("Elbe")))
    assert found["types"][0] == "River"
    assert found["categories"][0] in run("entity", "elbe").stdout


def test_related(run, rows):
    nearest = rows("related", "Elbe", "--top", 3)
    assert len(nearest) == 3
    assert nearest[0]["score"] >= nearest[2]["score"] > 0
    assert rows("related", "elbe", nearest[0]["b"]) == nearest[:1]
    assert f"{nearest[0]['score']:.3f}" in run("related", "Elbe").stdout


def test_related_classes(rows):
    nearest = rows("related", "River", "--measure", "wpath")
    assert rows("related", "dbo:River", nearest[0]["b"], "--measure", "wpath") == nearest[:1]
    assert 0 < nearest[0]["score"] < 1


def test_related_pairs_go_on_past_an_unknown_name(rows, tmp_path):
    (tmp_path / "pairs.tsv").write_text("a\tb\nElbe\tNowhere\nElbe\tElbe\n")
    failed, scored = rows("related", "--pairs", tmp_path / "pairs.tsv", status=3)
    assert set(failed) == {"id", "error"}
    assert scored["score"] == 1


def test_sparql(run, rows):
    assert rows("sparql", "ASK { dbr:Elbe a dbo:River }") == [{"head": {}, "boolean": True}]
    assert "http://dbpedia.org/resource/Elbe" in run("sparql", "SELECT ?r { ?r a dbo:River }").stdout


def test_fetch_keeps_a_pipeline_that_is_there(run, tmp_path):
    (tmp_path / "xx_toy_web_sm").mkdir()
    for name in ("config.cfg", "meta.json"):
        (tmp_path / "xx_toy_web_sm" / name).touch()
    assert (
        f"--pipeline {tmp_path / 'xx_toy_web_sm'}" in run("fetch", "xx_toy_web_sm", "--to", tmp_path).stdout
    )


def test_demo_needs_no_model_and_leaves_the_users_index_alone(run, tmp_path, monkeypatch):
    def missing(name):
        raise PipelineError(name)

    monkeypatch.setattr(demo, "locate", missing)
    monkeypatch.chdir(tmp_path)
    shown = run("demo", KBINDEX="mine", KBINDEX_HOME=str(tmp_path / "home")).stdout
    assert "Using blank:en" in shown
    assert "mad-cow and farm-outbreak" in shown
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    for suggestion in shown.partition("Try next:\n")[2].splitlines():
        assert run(*shlex.split(suggestion)[1:]).stdout


@pytest.mark.parametrize(
    ("arguments", "cause", "fix"),
    [
        (["info", "--index", "nowhere"], "nowhere: no index", "kbindex build"),
        (["entity", "Dresdn"], "'Dresdn' is not an entity", "did you mean Dresden"),
        (
            ["build", "SAMPLE", "--index", "kb", "--pipeline", "xx_no_web_sm"],
            "not installed",
            "kbindex fetch",
        ),
        (["build", "empty", "--index", "kb", "--pipeline", "blank:en"], "empty", ";"),
        (["link", "nothing.txt"], "nothing.txt: no such file", "--text"),
        (["related", "--pairs", "nothing.tsv"], "nothing.tsv: No such file", "check the path"),
        (["similarity", "--text", "alone"], "two documents", "--lines"),
        (["sparql", "SELECT"], "not valid SPARQL", "check"),
    ],
)
def test_a_failure_is_one_line_with_the_cause_and_the_fix(
    run, sample, tmp_path, monkeypatch, arguments, cause, fix
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    result = run(*(sample if word == "SAMPLE" else word for word in arguments), status=1)
    (line,) = result.stderr.strip().splitlines()
    assert cause in line
    assert fix in line
    assert not result.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["related"],
        ["link"],
        ["link", "--text", "x", "--encoding", "nope"],
        ["graph", "--text", "x", "--edges", "nope"],
        ["graph", "--text", "x", "--text", "y", "--format", "graphml"],
        ["similarity", "-", "--against", "-"],
    ],
)
def test_wrong_usage(run, arguments):
    assert "Usage:" in run(*arguments, status=2).stderr
