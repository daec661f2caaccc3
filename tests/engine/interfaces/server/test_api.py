import json

import httpx
import pytest
from click.testing import CliRunner

from kbengine.interfaces.cli import main

A = "😀 Dresden lies on the Elbe, a river in Germany."
B = "The Rhine is a river that flows through Germany."
TEXT_ROUTES = ["lookup", "link", "keyphrases", "topics", "graph", "search"]


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, timeout=60) as client:
        yield client


@pytest.fixture
def printed(demo_folder, served_corpus):
    def printed(command, *arguments):
        corpus = ["--corpus", str(served_corpus)] if command == "search" else []
        done = CliRunner().invoke(main, [command, *arguments, *corpus, "--json", "--index", str(demo_folder)])
        assert done.exit_code == 0, done.output
        return [json.loads(line) for line in done.stdout.splitlines()]

    return printed


def post(client, route, **body):
    """Encoded here, as httpx refuses lone surrogates."""
    headers = {"Content-Type": "application/json"}
    return client.post(f"/api/{route}", content=json.dumps(body), headers=headers)


@pytest.mark.parametrize("route", TEXT_ROUTES)
def test_a_text_gets_what_the_command_prints(client, printed, route):
    text = f"{A} Paris is the capital of France."
    rows = printed(route, "--text", text, "--text", B)
    assert all(rows[0][name] for name in rows[0].keys() - {"id", "senses"})
    documents = [{"id": rows[0]["id"], "text": text}, {"id": rows[1]["id"], "text": B}]
    assert post(client, route, **documents[0]).json() == rows[0]
    assert post(client, f"{route}/batch", documents=documents).json() == {"results": rows}


def test_entities_get_what_the_commands_print(client, printed):
    assert [client.get("/api/info").json()] == printed("info")
    assert [client.get("/api/entity?name=elbe").json()] == printed("entity", "elbe")
    assert [client.get("/api/related?a=Elbe&b=Dresden").json()] == printed("related", "Elbe", "Dresden")
    assert client.get("/api/nearest?a=Elbe&top=3").json()["results"] == printed(
        "related", "Elbe", "--top", "3"
    )


@pytest.mark.parametrize(
    ("body", "options"),
    [
        ({"explain": True}, ["--explain"]),
        ({"parts": ["entities", "words"]}, ["--parts", "words,entities"]),
        ({"preset": "paper", "edges": []}, ["--preset", "paper", "--edges", "none"]),
    ],
)
def test_similarity_gets_what_the_command_prints(client, printed, body, options):
    (row,) = printed("similarity", "--text", A, "--text", B, *options)
    assert post(client, "similarity", a=A, b=B, **body).json() == {**row, "a": 0, "b": 1}


def test_similarity_compares_the_pairs_asked_for(client):
    def pairs(**body):
        return [(row["a"], row["b"]) for row in post(client, "similarity/batch", **body).json()["results"]]

    assert pairs(documents=[A, B, A]) == [(0, 1), (0, 2), (1, 2)]
    assert pairs(documents=[A, B], against=[{"id": "x", "text": A}]) == [(0, "x"), (1, "x")]
    assert pairs(documents=[A, B, A], pairs=[{"a": 2, "b": 1}]) == [(2, 1)]


def test_a_stored_document_finds_itself(client):
    best = post(client, "search", text="Paris, France").json()["hits"][0]["id"]
    assert post(client, "search/by-id", id=best).json()["hits"][0]["id"] == best


def test_failures_are_reported_in_place(client):
    past_the_end = {"text": A, "mentions": [{"start": 2, "end": 999}]}
    given = {"text": A, "mentions": [{"start": 2, "end": 9}]}
    rows = post(client, "link/batch", documents=[B, "x" * 500_001, past_the_end, given]).json()["results"]
    assert [(row["id"], "error" in row) for row in rows] == [(0, False), (1, True), (2, True), (3, False)]
    assert [mention["entity"] for mention in rows[3]["mentions"]] == ["Dresden"]
    pairs = [{"a": "Elbe", "b": "Qqqq"}, {"a": "Elbe", "b": "Dresden"}]
    assert ["error" in row for row in post(client, "related/batch", pairs=pairs).json()["results"]] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("link", {"text": "x" * 500_001}, 413, "500,000"),
        ("link", dict.fromkeys(map(str, range(101))), 422, "100 fields"),
        ("link", {}, 422, "body.text"),
        ("link", {"text": A, "threshold": float("nan")}, 422, "threshold"),
        ("link", {"text": A, "types": ["Qqqq"]}, 400, "Qqqq"),
        ("link/batch", {"documents": [""] * 1001}, 422, "1000"),
        ("keyphrases", {"text": A, "top": 1001}, 422, "1000"),
        ("similarity/batch", {"documents": [""] * 200}, 400, "10,000"),
        ("nothing", {}, 404, "openapi.json"),
    ],
)
def test_a_refusal_names_its_cause(client, route, body, status, words):
    reply = post(client, route, **body)
    assert reply.status_code == status
    assert words in reply.json()["error"]


def test_a_body_that_is_not_marked_as_json_is_told_so(client):
    assert client.post("/api/link", data={"text": A}).status_code == 415


def test_no_option_reads_a_file(client, tmp_path):
    category = client.get("/api/entity?name=Elbe").json()["categories"][0]
    path = tmp_path / "categories.txt"
    path.write_text(category)
    assert post(client, "topics", text=A, exclude=[category]).status_code == 200
    assert post(client, "topics", text=A, exclude=[str(path)]).is_client_error
    for route, field in [("graph", "background"), ("link", "names"), ("link", "index"), ("search", "corpus")]:
        assert post(client, route, text=A, **{field: str(path)}).status_code == 422


@pytest.mark.parametrize("route", TEXT_ROUTES)
def test_odd_unicode_is_analysed(client, route):
    for text in ("", "\ud83d Dresden \udc00 Elbe\0\u202e \ufeff İstanbul ﷺ e\u0301\uffff"):
        assert post(client, route, text=text).status_code == 200
        assert post(client, f"{route}/batch", documents=[{"id": text, "text": text}]).status_code < 500
        assert post(client, route, **{text: text}).status_code == 422


def test_offsets_count_code_points_past_a_lone_surrogate(client):
    text = f"\ud83d {A}"
    mentions = post(client, "link", text=text).json()["mentions"]
    assert "Dresden" in [text[mention["start"] : mention["end"]] for mention in mentions]
    assert post(client, "similarity", a=text, b=text, explain=True).json()["score"] == pytest.approx(1)


def test_no_documentation_page_loads_from_another_site(client):
    assert [client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")] == [404, 404, 200]
