import json
import pickle
import random
from itertools import pairwise, product

import networkx
import pytest
from click.testing import CliRunner
from rdflib import DCTERMS, SKOS, Graph, URIRef
from support import SAMPLE

import kbindex
from kbengine import Engine, GraphSettings, similarity
from kbengine.interfaces.cli import main
from kbengine.similarity.pairs import prepare_task
from kbengine.topics.administrative import administrative
from kbengine.topics.ancestry import DEPTH
from kbindex.errors import QueryError

TEXT = "Our students use C++ on Linux."
CATEGORY = "http://dbpedia.org/resource/Category:"


def labels(items):
    return [item.label for item in items]


def ring(pages):
    return list(zip(pages, [*pages[1:], pages[0]], strict=True))


def test_paths_lead_from_the_text_to_the_topic(figure_2):
    best = figure_2.topics(TEXT, preset="paper").topics[0]
    assert best.uri == f"{CATEGORY}Computer_Science"
    assert [(TEXT[slice(*path.offsets[0])], len(path.labels)) for path in best.paths] == [
        ("Linux", 3),
        ("C++", 4),
    ]
    assert best.paths[0].labels == ("Linux", "Operating System", "Computer Science")


def test_the_next_suggestions(figure_2):
    everything, rest = (
        figure_2.topics(TEXT, preset="paper"),
        figure_2.topics(TEXT, top=2, skip=2, preset="paper"),
    )
    assert (rest.topics, rest.concepts) == (everything.topics[2:4], everything.concepts[2:4])


@pytest.mark.parametrize(
    "name",
    ["computer SCIENCE", "Category:Computer_Science", f"{CATEGORY}Computer_Science", " Computer Science"],
)
def test_an_excluded_category_leaves_the_graph(figure_2, name):
    nodes = labels(figure_2.topics(TEXT, exclude=[name], preset="paper").graph.nodes)
    assert "Computing" in nodes
    assert not {"Computer Science", "Science"} & set(nodes)


def test_errors_name_the_fix(figure_2, make_index):
    with pytest.raises(QueryError, match="did you mean Computing"):
        figure_2.topics(TEXT, exclude=["Computnig"], preset="paper")
    with pytest.raises(QueryError, match="`skip=` cannot be -1"):
        figure_2.topics(TEXT, skip=-1, preset="paper")
    with pytest.raises(QueryError, match="article_categories"):
        Engine(make_index(links=[("Linux", "C++")])).topics(TEXT, preset="paper")


@pytest.mark.parametrize("text", ["", " \n", "the of and", "\ud800"])
def test_a_text_with_no_terms(figure_2, text):
    found = figure_2.topics(text, preset="paper")
    assert found.topics == found.keywords == found.graph.nodes == ()
    assert figure_2.similarity(text, TEXT, method="topics").score == 0


def test_windows_as_written_as_lemmas_and_without_small_words(make_index):
    pages = ["Library", "Operating system", "System", "Windows", "Window", "Data analysis", "John Paul", "C#"]
    engine = Engine(make_index(links=ring(pages), categories=[(page, "Things") for page in pages]))
    text = "Libraries, operating systems, Windows, C#; data and analysis. John and Paul. Operating, system."
    assert {term.label: term.entity for term in engine.topics(text, preset="paper").graph.terms} == {
        "Libraries": "Library",
        "operating systems": "Operating_system",
        "Windows": "Windows",
        "C#": "C#",
        "data and analysis": "Data_analysis",
        "system": "System",
    }


def test_french_inflects_every_word(make_index):
    pages = ["Réseau social", "Base de données", "Cheval"]
    index = make_index(
        pipeline="blank:fr", links=ring(pages), categories=[(page, "Choses") for page in pages]
    )
    found = Engine(index).topics("Les réseaux sociaux, les bases de données et les chevaux.", preset="paper")
    assert {term.entity.replace("_", " ") for term in found.graph.terms} == set(pages)


def test_an_article_and_its_category_are_one_concept(make_index):
    members = [("River", "Rivers"), ("Elbe", "Rivers"), ("Elbe", "Articles with dead links")]
    index = make_index(
        links=ring(["River", "Elbe", "Rain"]), categories=members, broader=[("Rivers", "Water")]
    )
    found = Engine(index).topics("Rain feeds the Elbe, a river.", preset="paper")
    assert {node.label: node.frequency for node in found.graph.nodes} == {"Elbe": 1, "Rivers": 2, "Water": 2}
    assert (found.keywords[-1].entity, found.keywords[-1].score, found.keywords[-1].concept) == (
        "Rain",
        0,
        None,
    )


def test_everyday_words_give_way_to_names(demo_index):
    engine = Engine(demo_index)
    text = (SAMPLE / "texts.jsonl").read_text()
    strict, lax = (
        engine.topics(text, link_probability=least, preset="paper").graph.terms for least in (1, 0)
    )
    assert 5 <= len(strict) < len(lax)
    assert labels(strict) == labels(lax)[: len(strict)]


def test_a_tangle_with_cycles_gives_a_bounded_dag(make_index):
    chance, names = random.Random(0), [f"Topic{a}{b}" for a, b in product("abcdefghij", repeat=2)]
    pairs = [(a, b) for a in names for b in chance.sample(names, 4) if a != b]
    engine = Engine(make_index(links=ring(names), categories=pairs[::2], broader=pairs[1::2]))
    found = engine.topics(", ".join(names[:30]), top=100, preset="paper")
    graph = found.graph.to_networkx()
    assert networkx.is_directed_acyclic_graph(graph)
    assert sum(len(terms) for _, terms in graph.nodes(data="terms")) == 30
    for node in found.graph.nodes:
        assert node.genericity == len(networkx.ancestors(graph, node.uri)) + 1
    for topic in found.topics:
        assert topic.score == pytest.approx(
            sum(graph.nodes[c]["score"] for c in graph.predecessors(topic.uri))
        )
        for path in topic.paths:
            assert len(path.uris) <= DEPTH + 1
            assert all(graph.has_edge(*edge) for edge in pairwise(path.uris))


@pytest.mark.parametrize(
    ("language", "dropped", "kept"),
    [
        (
            "en",
            "Vital_articles Algebra_stubs 1936_deaths FA-Class_articles",
            "Monoidal_categories History_of_Wikipedia",
        ),
        ("fr", "Portail:Biographie/Articles_liés Article_à_sourcer Naissance_en_1957", "Article_de_presse"),
        ("de", "Wikipedia:Lesenswert Geboren_1950 Mann", "Mannheim Frauenrechte"),
    ],
)
def test_administrative_names(language, dropped, kept):
    search = administrative(language).search
    assert [name for name in f"{dropped} {kept}".split() if search(f"_{name}_")] == dropped.split()


def test_own_concepts_keep_their_uris(tmp_path):
    (tmp_path / "own.ttl").write_text(
        """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <https://example.org/> .
        :p a skos:Concept ; skos:prefLabel "Pumps"@en .
        :g a skos:Concept ; skos:prefLabel "gear pump"@en ; skos:broader :p .
        :v a skos:Concept ; skos:prefLabel "vane pump"@en ; skos:broader :p ."""
    )
    (tmp_path / "names.csv").write_text("name,uri\nZorbex,https://example.org/z\n")
    kbindex.build([SAMPLE, tmp_path / "own.ttl"], tmp_path / "kb", pipeline="blank:en")
    engine, text = (
        Engine.open(tmp_path / "kb", names=tmp_path / "names.csv"),
        "Zorbex: gear pumps, a vane pump.",
    )
    found = engine.topics(text, preset="paper")
    assert [(topic.label, topic.uri) for topic in found.topics[:1]] == [("Pumps", "https://example.org/p")]
    assert {keyword.uri for keyword in found.keywords} == {f"https://example.org/{name}" for name in "gvz"}
    assert "Pumps" not in labels(engine.topics(text, exclude=["pumps"], preset="paper").topics)


def test_similarity_is_a_measure(demo_index):
    engine = Engine(demo_index)
    texts = [json.loads(line)["text"] for line in (SAMPLE / "texts.jsonl").read_text().splitlines()]
    task, measure = (
        prepare_task(demo_index, "topics", GraphSettings()),
        similarity.measure(demo_index, "topics", GraphSettings()),
    )
    prepared = [pickle.loads(pickle.dumps(engine.run(task, text))) for text in texts]
    scores = measure.scores(prepared, list(product(range(6), repeat=2))).reshape(6, 6)
    assert (scores == scores.T).all()
    assert 0 <= scores.min() <= scores.max() <= 1
    assert scores.diagonal() == pytest.approx(1)
    assert scores.argsort()[:, -2].tolist() == [1, 0, 3, 2, 5, 4]  # the sample's texts come in pairs
    result = engine.similarity(*texts[:2], method="topics")
    assert result.score == scores[0, 1] == result.explanation.parts[0].contribution
    assert sum(match.contribution for match in result.explanation.matches) == pytest.approx(result.score)


def test_evaluation_scores_each_list_beside_the_baseline(figure_2, tmp_path):
    teams = {"one": [{"title": "Linux"}, {"title": "Unix"}]}
    (tmp_path / "documents.jsonl").write_text(json.dumps({"id": "a", "text": TEXT, "teams": teams}))
    keywords, concepts, topics, baseline = figure_2.eval("topics", tmp_path)
    assert [row.metrics["consistency"] for row in (keywords, concepts, topics)] == pytest.approx(
        [2 / 5, 2 / 7, 0]
    )
    assert (baseline.baseline, baseline.method) == (True, "most mentioned (context)")


def test_the_command_and_its_formats(figure_2, tmp_path):
    def run(*options):
        arguments = ["topics", "--index", str(figure_2.index.folder), "--text", TEXT, "--top", "2", *options]
        arguments += ["--preset", "paper"]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert "Linux > Operating System" in run()
    row = json.loads(run("--json"))
    assert list(row) == ["id", "topics", "concepts", "keywords", "senses"]
    assert all({"label", "uri", "score"} <= set(row[name][0]) for name in ("topics", "concepts", "keywords"))
    assert len(json.loads(run("--graph"))["graph"]["edges"]) == 12
    assert (
        run("--format", "annif").splitlines()[0] == f"<{CATEGORY}Computer_Science>\tComputer Science\t0.6639"
    )
    rdf = Graph().parse(data=run("--format", "turtle", "--text", "Linux"))
    assert len(set(rdf.subjects(DCTERMS.subject))) == 2
    assert (URIRef(f"{CATEGORY}Computer_Science"), SKOS.broader, URIRef(f"{CATEGORY}Science")) in rdf
    (tmp_path / "unwanted.txt").write_text("Root\n\nscience\n")
    unwanted = run("--graph", "--exclude", str(tmp_path / "unwanted.txt"), "--exclude", "Computing")
    assert not {"Root", "Science", "Computing"} & {n["label"] for n in json.loads(unwanted)["graph"]["nodes"]}
