import networkx as nx
import pytest
from pyoxigraph import RdfFormat, parse

from kbengine.results.graph import Edge, KeyphraseGraph, Node
from kbengine.results.keyphrases import LinkedEntity

URI = "http://dbpedia.org/resource/AT&T_(company)"
AWKWARD = [
    '</data><x a="1">&amp;',
    'say """ . <a> <b> "c\\',
    "two\nlines\tand 😀",
    'ends\nin a quote"',
    "a\r\nb",
]


def graph_with(text):
    nodes = [
        Node(n, text, ((n, 9),), (LinkedEntity("x", URI),), ("City",), 2.5, 1 / 3, 1, 2.0, 0.5)
        for n in range(3)
    ]
    edges = Edge(0, 1, "co-occurrence", 1.0), Edge(0, 1, "subClassOf", 0.8), Edge(1, 2, "subClassOf", 0.8)
    return KeyphraseGraph(tuple(nodes), edges)


@pytest.mark.parametrize("text", [*AWKWARD, "nul\0 escape\x1b[31m half\ud800"])
def test_graphml_keeps_text_as_text(text):
    graph = nx.parse_graphml(graph_with(text).to_graphml().encode())
    assert graph.nodes["0"]["text"] == text.translate(dict.fromkeys([0, 0x1B, 0xD800], "\ufffd"))
    assert graph.nodes["0"]["entities"] == URI
    assert len({key for _, _, key in graph.edges(keys=True)}) == 3


@pytest.mark.parametrize("text", [*AWKWARD, "nul\0 escape\x1b[31m \x9b"])
def test_turtle_keeps_text_as_text(text):
    turtle = graph_with(text).to_turtle(text)
    triples = list(parse(turtle, RdfFormat.TURTLE))
    assert len(triples) == len(list(parse(graph_with("plain").to_turtle("id"), RdfFormat.TURTLE)))
    assert sum(triple.object.value == text for triple in triples) == 4
    assert sum(triple.object.value == URI for triple in triples) == 3
    assert turtle.replace("\n", "").isprintable()
    assert turtle == graph_with(text).to_turtle(text)


def test_an_empty_graph_is_still_a_graph():
    assert len(nx.parse_graphml(KeyphraseGraph((), ()).to_graphml())) == 0
    assert len(list(parse(KeyphraseGraph((), ()).to_turtle(), RdfFormat.TURTLE))) == 1
