import socket
import threading

import pytest
from pyoxigraph import Store

from kbindex.errors import QueryError
from kbindex.store import sparql


@pytest.fixture
def listener():
    """A URL on a loopback port of our own, and the list of connections made to it."""
    connections = []
    with socket.create_server(("127.0.0.1", 0)) as server:

        def accept():
            while True:
                try:
                    connection, address = server.accept()
                except OSError:
                    return
                connections.append(address)
                connection.close()

        threading.Thread(target=accept, daemon=True).start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}/", connections


def values(answer, name):
    return [row[name]["value"] for row in answer["results"]["bindings"]]


def test_select_knows_the_usual_prefixes(demo_index):
    answer = sparql.query(demo_index, "SELECT ?class { dbr:Elbe rdf:type ?class }")
    assert answer["head"] == {"vars": ["class"]}
    assert "http://dbpedia.org/ontology/River" in values(answer, "class")


def test_terms_follow_the_results_format(demo_index):
    answer = sparql.query(demo_index, "SELECT ?a ?b ?c ?d { VALUES (?a ?b ?c ?d) { ('x' 'y'@de 1 UNDEF) } }")
    assert answer["results"]["bindings"] == [
        {
            "a": {"type": "literal", "value": "x"},
            "b": {"type": "literal", "value": "y", "xml:lang": "de"},
            "c": {"type": "literal", "value": "1", "datatype": "http://www.w3.org/2001/XMLSchema#integer"},
        }
    ]


def test_ask_construct_and_describe(demo_index):
    assert sparql.query(demo_index, "ASK { dbr:Elbe a dbo:River }") == {"head": {}, "boolean": True}
    assert sparql.query(demo_index, "ASK { dbr:Elbe a dbo:Person }")["boolean"] is False
    for text in ("CONSTRUCT WHERE { dbr:Elbe a ?class }", "DESCRIBE dbr:Elbe"):
        assert set(values(sparql.query(demo_index, text), "subject")) == {"http://dbpedia.org/resource/Elbe"}


def test_the_listener_hears_an_unguarded_query(listener, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    url, connections = listener
    list(Store().query(f"SELECT * {{ SERVICE SILENT <{url}> {{ ?s ?p ?o }} }}"))
    assert connections


@pytest.mark.parametrize(
    "template",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { SERVICE SILENT <URL> { ?s ?p ?o } }",
        "ASK{sErViCe<URL>{?s ?p ?o}}",
        "ASK{SERVICESILENT<URL>{?s ?p ?o}}",
        "ASK { SERVICE # a comment\n SILENT <URL> { ?s ?p ?o } }",
        "ASK { VALUES ?service { <URL> } SERVICE?service { ?s ?p ?o } }",
        "ASK { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        "CONSTRUCT { ?s ?p ?o } { { SELECT * { SERVICE <URL> { ?s ?p ?o } } } }",
        "PREFIX : <URL> ASK { SERVICE:x { ?s ?p ?o } }",
    ],
)
def test_service_is_refused_and_nothing_is_sent(demo_index, listener, template):
    url, connections = listener
    with pytest.raises(QueryError, match="SERVICE is refused"):
        sparql.query(demo_index, template.replace("URL", url))
    assert not connections


@pytest.mark.parametrize(
    "template",
    [
        r"ASK { \u0053ERVIC\U00000045 <URL> { ?s ?p ?o } }",
        "PREFIX : <URL> PREFIX trueSERV\u4e00ICE: <URL> ASK { ?s ?p trueSERVICE:x { ?s ?p ?o } }",
        "LOAD <URL>",
    ],
)
def test_other_ways_out_send_nothing(demo_index, listener, template):
    url, connections = listener
    with pytest.raises(QueryError):
        sparql.query(demo_index, template.replace("URL", url))
    assert not connections


def test_the_word_service_is_allowed_elsewhere(demo_index):
    text = """PREFIX service: <http://example.org/service/>  # SERVICE <x> { }
        SELECT ?service { VALUES ?service { dbr:Secret_Service service:a "SERVICE <x> { }" } }"""
    assert values(sparql.query(demo_index, text), "service") == [
        "http://dbpedia.org/resource/Secret_Service",
        "http://example.org/service/a",
        "SERVICE <x> { }",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("PREFIX a: <http://example.org/#>\ninsert data { a:a a:b a:c }", "read-only"),
        ("SELECT ?service {\n ?service ?p", "not valid SPARQL near line 2"),
        ("SELECT * { nope:a ?p ?o }", "prefixes are declared"),
        ("", "not valid SPARQL"),
    ],
)
def test_faults_take_one_line(demo_index, text, message):
    with pytest.raises(QueryError, match=message) as raised:
        sparql.query(demo_index, text)
    assert "\n" not in str(raised.value)


def test_too_many_rows_are_refused(demo_index, monkeypatch):
    monkeypatch.setattr(sparql, "MAX_ROWS", 5)
    assert len(values(sparql.query(demo_index, "SELECT ?s { ?s ?p ?o } LIMIT 5"), "s")) == 5
    with pytest.raises(QueryError, match="LIMIT"):
        sparql.query(demo_index, "SELECT ?s { ?s ?p ?o }")
