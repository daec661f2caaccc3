import math

import networkx as nx
import numpy as np
import pytest

from kbengine import Engine
from kbengine.options.similarity import EDGE_KINDS, GraphSettings
from kbengine.relatedness.milne_witten import milne_witten_matrix
from kbengine.relatedness.sampled import sampled_relatedness
from kbengine.similarity import describe_graph
from kbengine.similarity.kgm.background import Background
from kbengine.similarity.kgm.nodes import graph_size
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import QueryError

BLANK = Pipeline("blank:en")
TEXT = "Paris is in France. Lutetia. A township. A settlement. Paris and France again."


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(
        links=[(f"Guide_{n}", place) for n in range(3) for place in ("Paris", "France")]
        + [(f"Page_{n}", "Elsewhere") for n in range(20)],
        redirects=[("Lutetia", "Paris")],
        ontology=[("Town", "Settlement"), ("Settlement", "Place"), ("Ship", "Vessel")],
        types=[("Paris", "Town")],
    )


def graph_of(index, text=TEXT, **settings):
    return describe_graph(
        Document(index, text, BLANK), GraphSettings(linker="lookup", preset="paper", **settings)
    )


def edges_of(graph):
    names = [node.text for node in graph.nodes]
    return {
        (
            edge.kind,
            *(list if edge.directed else sorted)((names[edge.source], names[edge.target])),
        ): edge.weight
        for edge in graph.edges
    }


def test_all_five_kinds_of_edge(index):
    assert edges_of(graph_of(index)) == {
        ("co-occurrence", "France", "Paris"): 1,
        ("relatedness_entity", "France", "Paris"): 1,
        ("relatedness_entity", "France", "Lutetia"): 1,
        ("alt_name", "Lutetia", "Paris"): 1,
        ("subClassOf", "township", "settlement"): 0.8,
        **{
            ("entity_type_concept", name, concept): 0.8
            for name in ("Paris", "Lutetia")
            for concept in ("township", "settlement")
        },
    }


@pytest.mark.parametrize("kind", EDGE_KINDS)
def test_kinds_of_edge_are_selectable(index, kind):
    assert {edge.kind for edge in graph_of(index, edges=(kind,)).edges} == {kind}


def test_classes_match_by_substring_or_by_words(index):
    assert graph_of(index, "township").nodes[0].classes == ("Ship", "Town")
    assert graph_of(index, "township town", class_match="words").nodes[0].classes == ("Town",)


def test_node_weights(index):
    graph = graph_of(index)
    walk = graph.to_networkx()
    walk.add_edges_from((e.target, e.source, {"weight": e.weight}) for e in graph.edges if not e.directed)
    ranks = nx.pagerank(walk, tol=1e-12, max_iter=1000)
    for node in graph.nodes:
        assert node.pagerank == pytest.approx(ranks[node.id])
        assert node.weight == node.closeness + len(node.offsets) + node.idf * node.pagerank
    paris = next(node for node in graph.nodes if node.text == "Paris")
    assert paris.idf == pytest.approx(math.log2((23 + 1) / (3 + 1)))


def test_pagerank_from_wikipedia(index):
    ranks = {node.text: node.pagerank for node in graph_of(index, pagerank="wikipedia").nodes}
    assert ranks == pytest.approx(
        dict.fromkeys(["Paris", "France", "Lutetia"], 1 / 3) | {"township": 0, "settlement": 0}
    )


def test_a_background_gives_idf_and_co_occurrence(index):
    texts = ["Paris and zorbs. A zorb in Paris.", "Paris.", "Nothing.", "France."]
    background = Background.of(Document(index, text, BLANK) for text in texts)
    graph = graph_of(
        index, "Paris and zorbs. Paris and France.", background=background, edges=("co-occurrence",)
    )
    assert {node.text: node.idf for node in graph.nodes} == {"Paris": 1, "zorbs": 2, "France": 2}
    assert edges_of(graph) == {
        ("co-occurrence", "Paris", "zorbs"): 1,
        ("co-occurrence", "France", "Paris"): 1 / 3,
    }


def test_without_the_preset_classes_match_by_words_unless_told_otherwise(index):
    document = Document(index, "township town", BLANK)
    for match, classes in (None, ("Town",)), ("substring", ("Ship", "Town")):
        settings = GraphSettings(class_match=match, keyphrases="wikirank")
        assert describe_graph(document, settings).nodes[0].classes == classes


def test_sampled_relatedness_is_exact_for_small_entities_and_close_for_hubs(make_index):
    spans = {
        "Hub": range(3000),
        "Other_hub": range(1500, 4000),
        "Small": range(2900, 3200),
        "Tiny": range(3100, 3250),
    }
    links = [(f"Page_{n}", title) for title, pages in spans.items() for n in pages]
    index = make_index(links=links + [(f"Page_{n}", "Elsewhere") for n in range(4000, 9000)])
    entities = np.array([index.find(title) for title in spans])
    sampled, exact = (
        measure(index, entities, entities) for measure in (sampled_relatedness, milne_witten_matrix)
    )
    assert (sampled == sampled.T).all()
    assert (sampled[2:, 2:] == exact[2:, 2:]).all()
    assert sampled == pytest.approx(exact, abs=0.08)


def test_size_grows_with_length():
    assert [graph_size(words) for words in (3, 100, 900, 200_000)] == [5, 8, 24, 40]


@pytest.mark.parametrize(
    "wrong", [{"beta": math.nan}, {"edges": ("near",)}, {"pagerank": "x"}, {"linker": "x"}]
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(QueryError):
        GraphSettings(**wrong)


def test_a_default_graph_needs_no_spacy_and_is_the_same_in_a_batch(make_index, tagger, monkeypatch):
    links = [("Hamburg", "Elbe"), ("Dresden", "Elbe"), ("Elbe", "Hamburg")]
    engine = Engine(make_index(pipeline=tagger, links=links, labels=["Hamburg", "Dresden", "Elbe"]))
    monkeypatch.delattr("kbengine.text.pipeline._load")
    texts = [
        "Barges carry coal to Dresden.",
        "",
        "The old port of Hamburg lies on the Elbe. Ships use the Elbe.",
    ]
    graphs = [found.result for found in engine.graph_many(texts)]
    assert graphs == [engine.graph(text) for text in texts]
    (river,) = (node for node in graphs[2].nodes if node.text == "Elbe")
    assert [texts[2][start:end] for start, end in river.offsets] == ["Elbe", "Elbe"]
    assert not graphs[1].nodes


def test_the_blend_of_a_large_index_samples_inlinks_and_still_adds_up(demo_index, monkeypatch):
    texts = "Ships sail up the Elbe to Hamburg.", "Dresden and Berlin are cities in Germany."
    exact = Engine(demo_index).similarity(*texts)
    monkeypatch.setattr("kbengine.similarity.blend.parts.entities.EXACT_GROWTH", 0)
    monkeypatch.delattr("kbengine.similarity.blend.parts.entities.milne_witten_matrix")
    sampled = Engine(demo_index).similarity(*texts)
    assert sampled.score == pytest.approx(exact.score)  # no entity here outgrows its sample
    assert sum(match.contribution for match in sampled.explanation.matches) == pytest.approx(sampled.score)
