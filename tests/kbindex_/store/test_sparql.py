import socket
import threading

import pytest
from building import built
from pyoxigraph import Store
from xml_dumps import write_xml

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


# Each gives a query of a size, in a shape on which Oxigraph recurses.
NESTED = {
    "groups": lambda n: "ASK " + "{" * n + "}" * n,
    "calls": lambda n: "ASK { FILTER(" + "STR(" * n + "1" + ")" * n + ") }",
    "blank nodes": lambda n: "ASK { ?s ?p " + "[ ?p " * n + "1" + "]" * n + "}",
    "quoted triples": lambda n: "ASK { ?s ?p " + "<< ?s ?p " * n + "1" + " >>" * n + "}",
    "after an IRI": lambda n: "PREFIX : <#> ASK { FILTER(1<<http://a#b> || " + "(" * n + "1" + ")" * n + ")}",
}
CHAINED = {
    "sums": lambda n: "ASK { FILTER(1" + "-1" * n + ") }",
    "sums in a list": lambda n: "ASK { FILTER(1 NOT IN (1" + "-1" * n + ")) }",
    "negations": lambda n: "ASK { FILTER(" + "!!" * n + "true) }",
    "paths": lambda n: "ASK { ?s a" + "/a" * n + " ?o }",
    "unions": lambda n: "ASK { {}" + " UNION {}" * n + "}",
    "described": lambda n: "DESCRIBE" + " dbr:Elbe" * n,
    "like an IRI": lambda n: "ASK { FILTER(1<" + "(" * n + "1>0" + ")" * n + ") }",
    "like a string": lambda n: "ASK { FILTER(1<'>' || " + "(" * n + "1" + ")" * n + " || 'a') }",
}


@pytest.mark.parametrize("shape", [*NESTED, *CHAINED])
def test_a_query_that_would_overflow_the_stack_is_refused(demo_index, shape):
    with pytest.raises(QueryError, match="250 deep" if shape in NESTED else "20,000 terms"):
        sparql.query(demo_index, (NESTED | CHAINED)[shape](100_000))


def test_a_query_just_within_the_limits_runs(demo_index):
    for text in (NESTED["calls"](245), CHAINED["negations"](9900), CHAINED["like an IRI"](9900)):
        assert "boolean" in sparql.query(demo_index, text)


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_brackets_in_strings_comments_and_iris_do_not_count(demo_index, quote):
    brackets = "(" * 30_000
    string = f"{quote}\\{quote[0]}{brackets}{quote}"
    text = f"# {brackets}\nSELECT ({string} AS ?a) (<http://a/{brackets}> AS ?b) {{}}"
    assert values(sparql.query(demo_index, text), "a") == [quote[0] + brackets]


def test_lists_may_be_of_any_length(demo_index):
    rows = "(dbr:Elbe 'a'@en) (<urn:a#b> -1.5) " * 11_000
    listed = "<urn:a#b>, " * 11_000 + "dbr:Elbe"
    text = f"SELECT (COUNT(*) AS ?n) {{ VALUES (?a ?b) {{ {rows} }} }}"
    assert values(sparql.query(demo_index, text), "n") == ["22000"]
    assert sparql.query(demo_index, f"ASK {{ FILTER(dbr:Elbe IN ({listed})) }}")["boolean"]


def test_dbc_is_the_category_namespace_of_the_language(tmp_path):
    pages = {"A": "[[B]] [[Category:Chat]]", "B": "[[A]]", "Category:Chat": "[[Category:Animal]]"}
    index = built(write_xml(tmp_path / "wiki.xml", pages, wiki="frwiki"), tmp_path)
    assert sparql.query(index, "ASK { dbc:Chat skos:broader dbc:Animal }")["boolean"]
