import json

import httpx
import pytest

from kbengine import Engine, SearchFilter
from kbengine.queries import ENTITIES, FIELDS
from kbengine.results.json_lines import json_line


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=f"{server.rstrip('/')}/api", timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def corpus(demo_folder, served_corpus):
    return Engine.open(demo_folder).corpus(served_corpus)


def as_json(result):
    return json.loads(json_line(result))


@pytest.mark.parametrize("query", [FIELDS, ENTITIES], ids=lambda query: query.name)
def test_a_corpus_query_gets_what_python_gets(client, corpus, query):
    reply = client.post(f"/corpus/{query.name}", json={})
    assert reply.json() == as_json({query.key: query.answer(corpus, query.options())})


def test_a_search_needs_a_text_or_a_filter(client, corpus):
    sparql = "SELECT ?x { ?x a dbo:Country }"
    hits = corpus.search(only=SearchFilter(sparql=sparql), skip=1)
    assert hits.total
    reply = client.post("/search", json={"sparql": sparql, "skip": 1})
    assert reply.json() == as_json({"id": 0, "total": hits.total, "hits": hits})
    assert client.post("/search", json={"types": ["Country"], "skip": 5000}).json()["hits"] == []
    assert client.post("/search", json={}).status_code == 422
    assert "AND has nothing" in client.post("/search", json={"text": "Elbe AND"}).json()["error"]


def test_documents_info_and_duplicates(client, corpus):
    name = corpus.ids()[0]
    assert client.get("/corpus/show", params={"id": name}).json()["text"] == corpus.show(name).text
    assert client.get("/corpus/show", params={"id": "nobody"}).status_code == 404
    assert client.get("/corpus/info").json()["documents"] == len(corpus.ids())
    reply = client.post("/corpus/duplicates", json={"threshold": 0.3, "exact": True})
    assert reply.json() == as_json({"groups": corpus.duplicates(threshold=0.3, exact=True)})
