import io
import socket
from functools import partial

import httpx
import pytest
import rdflib
from rdflib.query import Result
from serving import PATIENCE

RIVERS = "SELECT * { ?river a dbo:River } ORDER BY ?river"
ELBE = rdflib.URIRef("http://dbpedia.org/resource/Elbe")

get, post = partial(httpx.get, timeout=PATIENCE), partial(httpx.post, timeout=PATIENCE)


def ask(server, query, accept="*/*", **parameters):
    return post(f"{server}/sparql", data={"query": query, **parameters}, headers={"Accept": accept})


def test_the_three_ways_to_send_a_query_agree(server):
    direct = {"Content-Type": "application/sparql-query"}
    answer = ask(server, RIVERS).json()
    assert {"river": {"type": "uri", "value": str(ELBE)}} in answer["results"]["bindings"]
    assert get(f"{server}/sparql", params={"query": RIVERS}).json() == answer
    assert post(f"{server}/sparql", content=RIVERS, headers=direct).json() == answer
    assert ask(server, "ASK { dbr:Elbe a dbo:River }").json()["boolean"] is True


@pytest.mark.parametrize("kind", ["application/sparql-results+xml", "text/csv", "text/tab-separated-values"])
def test_rows_come_as_accepted_and_text_stays_text(server, kind):
    reply = ask(server, """SELECT ?x { BIND('<b>&"é,' AS ?x) }""", f"*/*;q=0.1, {kind}")
    assert reply.headers["content-type"].startswith(kind)
    assert [str(row[0]) for row in Result.parse(io.BytesIO(reply.content), content_type=kind)] == ['<b>&"é,']


@pytest.mark.parametrize("kind", ["text/turtle", "application/n-triples", "application/rdf+xml"])
def test_triples_come_as_rdf(server, kind):
    reply = ask(server, "CONSTRUCT WHERE { ?river a dbo:River }", kind)
    assert ELBE in set(rdflib.Graph().parse(data=reply.text, format=kind).subjects())


def test_what_the_protocol_forbids_is_refused(server):
    assert get(f"{server}/sparql").status_code == 400
    assert ask(server, [RIVERS, RIVERS]).status_code == 400
    assert ask(server, "SELECT").status_code == 400
    assert ask(server, RIVERS, **{"named-graph-uri": "urn:other"}).status_code == 400
    assert "read-only" in post(f"{server}/sparql", data={"update": "CLEAR ALL"}).text
    assert post(f"{server}/sparql", json=RIVERS).status_code == 415


def test_no_query_opens_a_connection(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert "SERVICE is refused" in ask(server, f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}").text
        assert ask(server, f"ASK {{ s\\u0065rvice silent<{url}>{{}} }}").status_code == 400
        assert "read-only" in ask(server, f"LOAD <{url}>").text
        assert ask(server, f"ASK FROM <{url}> {{ ?s ?p ?o }}").json()["boolean"] is False
        assert ask(server, RIVERS, **{"default-graph-uri": url}).status_code == 400
        with pytest.raises(BlockingIOError):
            listener.accept()
