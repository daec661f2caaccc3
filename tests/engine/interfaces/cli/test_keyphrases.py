import pytest

TEXT = ("--text", "Paris is the capital of France. The museums of Paris draw visitors from Germany.")
BLANK = ("--pipeline", "blank:en")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def entities(documents):
    return [linked["entity"] for phrase in documents[0]["keyphrases"] for linked in phrase["entities"]]


def test_an_index_gives_entities_and_a_pipeline_goes_without(rows):
    assert "France" in entities(rows("keyphrases", *TEXT, "--method", "topicrank-single-central"))
    alone = rows("keyphrases", *TEXT, "--method", "topicrank-single-central", *BLANK)
    assert alone[0]["keyphrases"]
    assert entities(alone) == []


def test_with_no_index_the_english_tagger_is_used(rows, tagger):
    (document,) = rows("keyphrases", *TEXT, "--method", "kcore", KBINDEX=None)
    assert {"museums", "visitors"} < {phrase["text"] for phrase in document["keyphrases"]}


@pytest.mark.parametrize(
    ("options", "index", "status", "message"),
    [
        ((), None, 1, "needs none: tfidf, textrank"),
        (("--method", "tfidf", *BLANK), None, 1, "two or more"),
        (("--method", "kcore"), "missing", 1, "no index here"),
        (("--method", "kcore", "--index", "missing"), None, 1, "no index here"),
        (("--method", "kcore", "--index", "kb", *BLANK), None, 2, "without an index"),
        (("--method", "kcore", "--pipeline", "blank:zzz"), None, 1, "cannot load"),
        (("--method", "kcore", "--pipeline", "no_such_model"), None, 1, "not installed"),
    ],
)
def test_what_is_missing_is_named(run, options, index, status, message):
    assert message in run("keyphrases", *TEXT, *options, status=status, KBINDEX=index).stderr


def test_a_method_gives_the_graph_its_nodes(rows, run):
    (graph,) = rows("graph", *TEXT, "--keyphrases", "textrank", "--preset", "paper")
    (listed,) = rows("keyphrases", *TEXT, "--method", "textrank", "--top", 5)
    assert [node["text"] for node in graph["nodes"]] == [phrase["text"] for phrase in listed["keyphrases"]]
    assert "--method kgm" in run("similarity", *TEXT, *TEXT, "--keyphrases", "textrank", status=1).stderr
