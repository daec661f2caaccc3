import json

import networkx
import pytest
import rdflib

from kbengine.similarity import pairs

TEXT = "A farmer wrote:\r\n🐄 mad cow disease has reached Dresden."
BSE = "Bovine_spongiform_encephalopathy"


@pytest.mark.parametrize("command", [["lookup"], ["link"], ["link", "--linker", "le-tagme"]])
def test_mentions_have_offsets_into_the_file(run, rows, tmp_path, command):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    (document,) = rows(*command, tmp_path)
    assert document["id"] == "a.txt"
    assert all(TEXT[found["start"] : found["end"]] == found["text"] for found in document["mentions"])
    assert BSE in [found["entity"] for found in document["mentions"]]
    assert BSE in run(*command, tmp_path).stdout


def test_given_spans(rows, tmp_path):
    given = [("Zzz in Dresden", [(0, 3), (7, 14)]), ("Dresden", []), ("Dresden", [(0, 99)])]
    lines = [{"text": text, "mentions": [{"start": a, "end": b} for a, b in spans]} for text, spans in given]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    two, none, outside = rows("link", tmp_path / "a.jsonl", "--given-spans", status=3)
    assert [found["entity"] for found in two["mentions"]] == [None, "Dresden"]
    assert none["mentions"] == []
    assert "outside" in outside["error"]


def test_keyphrases(run, rows, texts):
    documents = rows("keyphrases", texts, "--top", 3, "--method", "wikirank")
    assert [len(document["keyphrases"]) for document in documents] == [3] * 6
    assert documents[0]["keyphrases"][0]["text"] in run("keyphrases", texts).stdout


def test_graph_formats_agree(run, rows):
    (graph,) = rows("graph", "--text", TEXT)
    labels = {node["text"] for node in graph["nodes"]}
    assert "mad cow disease" in labels
    assert json.loads(run("graph", "--text", TEXT, "--format", "json").stdout) == graph
    graphml = networkx.parse_graphml(run("graph", "--text", TEXT, "--format", "graphml").stdout)
    assert {text for _, text in graphml.nodes(data="text")} == labels
    turtle = rdflib.Graph().parse(data=run("graph", "--text", TEXT, "--format", "turtle").stdout)
    assert set(map(str, turtle.objects(None, rdflib.RDFS.label))) == labels
    assert BSE in run("graph", "--text", TEXT).stdout


def test_graph_options(rows, texts):
    def kinds(*options):
        return {edge["kind"] for graph in rows("graph", texts, *options) for edge in graph["edges"]}

    assert kinds("--edges", "none") == set()
    assert kinds("--preset", "paper", "--edges", "Co-occurrence") == {"co-occurrence"} < kinds()
    assert rows("graph", texts, "--background", texts) != rows("graph", texts)


def test_all_pairs_listed_pairs_and_against_agree(rows, texts, tmp_path, demo_index):
    everything = rows("similarity", texts)
    assert len(everything) == 15
    assert (everything[0]["method"], everything[0]["index"]) == ("blend", demo_index.manifest.fingerprint)
    scores = {(pair["a"], pair["b"]): pair["score"] for pair in everything}
    crossed = {
        (pair["a"], pair["b"]): pair["score"] for pair in rows("similarity", texts, "--against", texts)
    }
    assert len(crossed) == 36
    assert scores.items() <= crossed.items()

    (tmp_path / "pairs.tsv").write_text("a\tb\nhubble\tmad-cow\nhubble\tnobody\n")
    failed, listed = rows("similarity", texts, "--pairs", tmp_path / "pairs.tsv", status=3)
    assert failed["id"] == "nobody"
    assert (listed["a"], listed["score"]) == ("hubble", scores["mad-cow", "hubble"])


def test_explanations_add_up_and_are_shown(run, rows, texts):
    pair = rows("similarity", texts, "--explain")[0]
    for listed in (pair["explanation"]["parts"], pair["explanation"]["matches"]):
        assert sum(item["contribution"] for item in listed) == pytest.approx(pair["score"])
    shown = run("similarity", texts, "--explain").stdout
    assert f"{pair['score']:.3f}" in shown
    assert all(word in shown for word in pair["explanation"]["reasons"][0]["via"].split())
    assert pair["reading"] in shown
    assert len(run("similarity", texts, "--explain-all").stdout) > len(shown)


def test_ambiguous_or_too_many_pairs_are_refused(run, texts, tmp_path, monkeypatch):
    (tmp_path / "pairs.tsv").write_text("a\tb\nhubble\tmad-cow\n")
    assert (
        "two documents" in run("similarity", texts, texts, "--pairs", tmp_path / "pairs.tsv", status=1).stderr
    )
    monkeypatch.setattr(pairs, "MAX_PAIRS", 14)
    assert "--pairs" in run("similarity", texts, status=1).stderr
    assert "--pairs" in run("similarity", texts, "--against", texts, status=1).stderr


@pytest.mark.parametrize("text", ["", " \n", "of the and"])
def test_text_with_no_entities(run, rows, text):
    for command, field in (
        ("lookup", "mentions"),
        ("link", "mentions"),
        ("keyphrases", "keyphrases"),
        ("graph", "nodes"),
    ):
        assert rows(command, "--text", text)[0][field] == []
        assert "No " in run(command, "--text", text).stdout
    assert rows("similarity", "--text", text, "--text", TEXT)[0]["score"] == 0
    assert "Nothing matches" in run("similarity", "--text", text, "--text", TEXT, "--explain").stdout


def test_a_failed_document_keeps_its_place_and_costs_no_others(run, rows, tmp_path):
    for name, content in (("a.txt", b"Dresden"), ("b.bin", b"\0\1"), ("c.txt", b"Elbe")):
        (tmp_path / name).write_bytes(content)
    assert [set(row) - {"id"} for row in rows("link", tmp_path, status=3)] == [
        {"mentions"},
        {"error"},
        {"mentions"},
    ]
    assert "b.bin: not text" in run("link", tmp_path, status=3).stderr
    failed, pair = rows("similarity", tmp_path, status=3)
    assert (failed["id"], pair["a"], pair["b"]) == ("b.bin", "a.txt", "c.txt")


@pytest.mark.parametrize("command", [["link"], ["similarity"], ["similarity", "--explain"]])
def test_ids_are_neither_markup_nor_escapes(run, tmp_path, command):
    row = json.dumps({"id": "[/red]:cow:\x1b[2J", "text": TEXT})
    (tmp_path / "a.jsonl").write_text(f"{row}\n{row}")
    shown = run(*command, tmp_path / "a.jsonl").stdout
    assert r"[/red]:cow:\x1b[2J" in shown
    assert "\x1b" not in shown
