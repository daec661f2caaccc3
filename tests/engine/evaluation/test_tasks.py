from math import log2

import pytest
from scipy import stats

import kbindex
from kbengine import Engine
from kbindex.errors import DocumentError, QueryError

TEXTS = ["The Elbe flooded Dresden.", "Dresden lies on the Elbe.", "Mad cow disease in Britain.", "Rain.", ""]
DOCUMENTS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]


def by_method(rows):
    return {row.method: row for row in rows if row.subset is None}


@pytest.fixture(scope="module")
def small(make_index):
    index = make_index(
        partial=True,
        links=[("Elbe", "Dresden"), ("Dresden", "Elbe"), ("Elbe", "Paris"), ("Elbe", "Paris,_Texas")],
        redirects=[("Labe", "Elbe")],
        anchors=[
            ("Elbe", "Elbe", 5),
            ("Dresden", "Dresden", 5),
            ("Paris", "Paris", 9),
            ("Paris,_Texas", "Paris", 2),
        ],
    )
    return Engine(index)


def test_similarity_on_the_test_split_and_its_subsets(engine, write_set):
    pairs = "a b score split subset\n0 1 4 test x\n0 2 1 test x\n1 3 2 test y\n2 4 0 test y\n0 3 9 train y\n"
    folder = write_set(documents=DOCUMENTS, pairs=pairs)
    rows = engine.eval("similarity", folder, methods=["kgm"])
    assert [(row.subset, row.method, row.count) for row in rows] == [
        (subset, method, count)
        for subset, count in ((None, 4), ("x", 2), ("y", 2))
        for method in ("kgm", "tf-idf")
    ]
    scores = [
        engine.similarity(TEXTS[a], TEXTS[b], method="kgm").score for a, b in ((0, 1), (0, 2), (1, 3), (2, 4))
    ]
    assert rows[0].metrics["pearson"] == pytest.approx(stats.pearsonr(scores, [4, 1, 2, 0]).statistic)
    assert rows[1].metrics["pearson"] == pytest.approx(stats.pearsonr([1, 0, 0, 0], [4, 1, 2, 0]).statistic)
    assert rows == engine.eval("similarity", folder, methods=["kgm"], split="Test")
    assert engine.eval("similarity", folder, split="train, test")[0].count == 5


def test_linking_follows_redirects_and_counts_what_the_index_lacks(small, write_set):
    gold = [(0, 4, "Labe"), (6, 11, "Paris,_Texas"), (13, 20, None), (22, 30, "Atlantis")]
    mentions = [{"start": start, "end": end, "title": title} for start, end, title in gold]
    documents = [
        {"text": "Elbe, Paris, Dresden, Atlantis", "mentions": mentions},
        {"text": "", "mentions": []},
    ]
    rows = by_method(small.eval("linking", write_set(documents=documents), methods=["lookup"]))
    assert (rows["lookup"].count, rows["lookup"].missing) == (3, 1)
    assert rows["lookup"].metrics == pytest.approx(
        dict.fromkeys(("accuracy", "precision", "recall", "f1", "name_precision", "name_recall"), 1 / 3)
    )
    assert rows["commonest sense"].metrics == {"accuracy": 1 / 3}
    assert rows["candidate ceiling"].metrics == {"accuracy": 2 / 3}


def test_two_titles_of_one_entity_are_one_answer(small, write_set):
    mentions = [{"start": 0, "end": 4, "title": title} for title in ("Elbe", "Labe")]
    folder = write_set(documents=[{"text": "Elbe, Dresden", "mentions": mentions}])
    found = small.eval("linking", folder, methods=["lookup"])[0].metrics
    assert found == pytest.approx(
        {"accuracy": 1, "precision": 1 / 2, "recall": 1, "f1": 2 / 3, "name_precision": 1, "name_recall": 1}
    )


def test_a_ranked_set_is_scored_by_seed(small, write_set):
    body = "\nElbe Labe 2 1\nElbe Atlantis 1 2\nParis Paris 2 1\nParis Lemuria 1 2\nElbe Mu 1 2\n"
    body += "Dresden Dresden 1 2\nDresden Mu 2 1\n"
    (ranked,) = small.eval("relatedness", write_set(pairs="a b score rank" + body), methods=["milne-witten"])
    assert (ranked.count, ranked.missing, ranked.metrics) == (7, 4, {"spearman": pytest.approx(1 / 3)})
    (pooled,) = small.eval("relatedness", write_set(pairs="a b score note" + body), methods=["milne-witten"])
    expected = stats.spearmanr([1, 0, 1, 0, 0, 1, 0], [2, 1, 2, 1, 1, 1, 2]).statistic
    assert pooled.metrics["spearman"] == pytest.approx(expected)


def test_keyphrases_are_averaged_over_documents(engine, write_set):
    documents = [
        {"text": "Ants, bees, cats, dogs, eels, foxes and foxes.", "keyphrases": [["fox"], ["wolf"]]},
        {"text": "", "keyphrases": ["fox"]},
    ]
    rows = by_method(engine.eval("keyphrases", write_set(documents=documents), methods=["wikirank"]))
    assert rows["first phrases"].metrics["recall@5"] == 0
    assert rows["most frequent phrases"].metrics["precision@5"] == pytest.approx(1 / 5 / 2)
    assert rows["wikirank"].metrics["f1@10"] == pytest.approx(2 / (6 + 2) / 2)
    assert rows["wikirank"].intervals["f1@10"] == pytest.approx((0, 2 / (6 + 2)))


def test_topics_against_each_team(small, write_set):
    teams = {
        "one": [{"title": "Labe"}, {"title": "Mu"}],
        "two": [{"title": t} for t in ("Elbe", "Mu", "Paris")],
    }
    folder = write_set(documents=[{"text": "Elbe, Dresden, Elbe", "teams": teams}])
    found, own = small.eval("topics", folder, methods=["lookup"])
    assert found.metrics["consistency"] == pytest.approx((2 / 4 + 2 / 5) / 2)
    assert (found.count, found.missing, own.metrics["consistency"]) == (5, 2, 4 / 5)


def test_retrieval_leaves_out_queries_with_nothing_relevant(engine, write_set):
    queries = [{"id": "q", "text": "Mad cow disease"}, {"id": "r", "text": "Rain"}]
    qrels = "query document relevant\nq 2 1\nq 1 1\nq 0 0\nr 3 0\n"
    folder = write_set(documents=DOCUMENTS, queries=queries, qrels=qrels)
    found, bm25 = engine.eval("retrieval", folder, methods=["kgm"])
    expected = {"ndcg@10": 1.5 / (1 + 1 / log2(3)), "map": (1 + 2 / 3) / 2, "precision@10": 0.2}
    assert bm25.metrics == pytest.approx(expected)
    assert found.count == 2
    assert found.metrics["map"] >= (1 + 2 / 5) / 2  # the story about the disease is first
    searched, _ = engine.eval("retrieval", folder)
    assert searched.method == "search"
    assert searched.metrics["map"] >= (1 + 2 / 5) / 2


@pytest.mark.parametrize(
    ("task", "files", "message"),
    [
        ("similarity", {}, r"pairs.tsv: no such file"),
        ("relatedness", {"pairs": "a b\nx y\n"}, "no header row names"),
        ("relatedness", {"pairs": "a b score\n"}, "no rows"),
        ("relatedness", {"pairs": "a b score\nx y nan\n"}, r"pairs.tsv:2: the score 'nan'"),
        ("relatedness", {"pairs": "a b score\nx y 1\n"}, "nothing to correlate"),
        ("relatedness", {"pairs": "a b score split\nx y 1 dev\n"}, "no split 'test'; choose from dev, all"),
        ("similarity", {"documents": DOCUMENTS, "pairs": "a b score\n0 7 1\n"}, "has no id '7'"),
        ("similarity", {"documents": DOCUMENTS * 2, "pairs": "a b score\n0 1 1\n"}, ":6: .* used twice"),
        ("linking", {"documents": [[]]}, ":1: not a JSON object"),
        ("linking", {"documents": [{"mentions": []}]}, 'no "text"'),
        ("linking", {"documents": [{"text": "a", "mentions": [{"start": 0, "end": 1}]}]}, "malformed"),
        ("linking", {"documents": [{"text": "", "mentions": [{"start": 0, "end": 1, "title": "A"}]}]}, "0:1"),
        ("linking", {"documents": [{"text": "a", "mentions": []}]}, "no mention has"),
        ("keyphrases", {"documents": [{"text": "a", "keyphrases": [3]}]}, "malformed"),
        ("topics", {"documents": [{"text": "a", "teams": {"one": [{}]}}]}, "malformed"),
        (
            "retrieval",
            {"documents": DOCUMENTS, "queries": DOCUMENTS, "qrels": "query document relevant\n0 0 0\n"},
            "no query has",
        ),
    ],
)
def test_a_malformed_set_gets_one_line(engine, write_set, task, files, message):
    with pytest.raises(DocumentError, match=message) as caught:
        engine.eval(task, write_set(**files))
    assert "\n" not in str(caught.value)


def test_unknown_tasks_and_methods(engine):
    with pytest.raises(QueryError, match="not a task"):
        engine.eval("parsing", ".")
    with pytest.raises(QueryError, match="not a method for linking"):
        engine.eval("linking", ".", methods=["kgm"])


def test_a_gold_label_that_concepts_share_agrees_with_any_one_of_them(tmp_path, write_set):
    (tmp_path / "own.ttl").write_text("""
        @prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <https://example.org/> .
        :all a skos:Concept ; skos:prefLabel "equipment"@en .
        :tool a skos:Concept ; skos:prefLabel "plane"@en ; skos:altLabel "jointer"@en ; skos:broader :all .
        :jet a skos:Concept ; skos:prefLabel "plane"@en ; skos:altLabel "airliner"@en ; skos:broader :all .
    """)
    kbindex.build(tmp_path / "own.ttl", tmp_path / "kb", pipeline="blank:en")
    teams = {"one": [{"title": "plane"}], "two": [{"title": "https://example.org/jet"}]}
    cases = {"A jointer.": 1 / 2, "An airliner.": 1, "An airliner and a jointer.": 2 / 3, "Rain.": 0}
    folder = write_set(documents=[{"text": text, "subset": text, "teams": teams} for text in cases])
    with Engine.open(tmp_path / "kb") as own:
        rows = own.eval("topics", folder, methods=["conceptual", "lookup"])
    scores = {row.subset: row.metrics["consistency"] for row in rows if "lookup" in row.method and row.subset}
    assert scores == pytest.approx(cases)
    assert by_method(rows)["teams"].metrics["consistency"] == 1
    assert by_method(rows)["conceptual topics"].missing == 0
