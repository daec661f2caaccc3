import random

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from kbengine import Engine
from kbengine.corpus.clusters import assignment
from kbengine.corpus.clusters.clustering import clustering, map_of
from kbengine.corpus.clusters.membership import rows_in_cluster
from kbengine.corpus.clusters.naming import names_of
from kbengine.corpus.clusters.partition import partition_of
from kbengine.options.clusters import ClusterOptions
from kbengine.options.search import SearchFilter
from kbindex import Index
from kbindex.errors import QueryError
from kbindex.util.arrays import unit_rows

SUBJECTS = {
    "space": ("Moon landing", "NASA, rocket, astronaut, orbit, capsule, launch, crater, Apollo 11, gravity"),
    "farm": ("mad cow disease", "cattle, beef, herd, vet, quarantine, prion, slaughter, livestock, sheep"),
    "flood": ("river flood", "Elbe, Dresden, dyke, rain, sandbag, bridge, cellar, evacuation, water"),
}


def stories(each=16):
    chance = random.Random(0)
    return [
        {
            "id": f"{subject}-{number}",
            "text": f"Courier. Of the {phrase}, he said: {', '.join(chance.sample(words.split(', '), 5))}.",
        }
        for subject, (phrase, words) in SUBJECTS.items()
        for number in range(each)
    ]


def subjects_of(clusters):
    return sorted(
        sorted({key.split("-")[0] for key in each.documents}) for each in clusters if each.cluster > 0
    )


@pytest.fixture(scope="module")
def engine(request):
    with Engine.open(request.getfixturevalue(getattr(request, "param", "demo_folder"))) as engine:
        yield engine


@pytest.fixture(scope="module")
def make(engine, tmp_path_factory):
    def make(documents):
        corpus = engine.corpus(tmp_path_factory.mktemp("clusters") / "corpus")
        corpus.add(documents)
        return corpus

    return make


@pytest.fixture(scope="module")
def news(make):
    return make([*stories(), {"id": "empty", "text": " "}])


@pytest.mark.parametrize("engine", ["demo_folder", "encoded_folder"], indirect=True)
@pytest.mark.parametrize("count", [None, 3])
def test_subjects_are_found_and_named(news, count):
    *clusters, outliers = news.clusters(count=count)
    assert subjects_of(clusters) == [["farm"], ["flood"], ["space"]]
    assert [each.cluster for each in clusters] == [1, 2, 3]
    assert (outliers.cluster, outliers.documents) == (-1, ("empty",))
    for each in clusters:
        assert SUBJECTS[each.documents[0].split("-")[0]][0] in each.keyphrases
        assert not {"said", "Courier"} & set(" ".join([each.label, *each.keyphrases]).split())
        assert len(each.label.split()) <= 5
        assert each.typical[0] == each.documents[0]
    assert any("NASA" in each.entities for each in clusters)


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_a_count_is_met_with_distinct_labels(news, count):
    clusters = news.clusters(count=count)[:-1]
    sizes = [len(each.documents) for each in clusters]
    assert len({each.label for each in clusters}) == len(clusters) == count
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) == 48


def test_order_and_threads_change_nothing(news, make):
    with threadpool_limits(2):
        assert list(make([{"id": "empty", "text": " "}, *stories()[::-1]]).clusters()) == list(
            news.clusters()
        )


def test_documents_outside_the_sample_join_their_subjects(make, monkeypatch):
    monkeypatch.setattr(assignment, "SAMPLE", 24)
    monkeypatch.setattr(assignment, "_BATCH", 7)
    clusters = make(stories()).clusters(count=3)
    assert subjects_of(clusters) == [["farm"], ["flood"], ["space"]]
    assert [len(each.documents) for each in clusters] == [16] * 3


@pytest.mark.parametrize(
    ("texts", "count", "sizes"),
    [
        (["", " "], 2, {-1: 2}),
        (["The Elbe flooded."], None, {1: 1}),
        (["The Elbe flooded."] * 5, 3, {1: 5}),
        (["The Elbe flooded.", "NASA flew to the Moon."], 9, {1: 1, 2: 1}),
        (["?!", "12 34"], 2, {1: 1, 2: 1}),
    ],
)
def test_odd_corpora(make, texts, count, sizes):
    corpus = make([{"id": at, "text": text} for at, text in enumerate(texts)])
    with corpus._viewer().open() as view:
        found = clustering(view, ClusterOptions(count=count))
    assert {each.cluster: len(each.documents) for each in found.clusters} == sizes
    assert all(each.label and len(each.typical) <= 1 for each in found.clusters)
    assert np.isfinite(map_of(found)[1]).all()


def test_filters_and_removal(make):
    corpus = make(stories(6))
    assert subjects_of(corpus.clusters(count=1, only=SearchFilter(entities="NASA"))) == [["space"]]
    assert len(corpus.clusters(count=3)) == 3
    corpus.remove([each["id"] for each in stories(6)])
    assert list(corpus.clusters(count=3)) == []
    with pytest.raises(QueryError, match="from 1 to 1000"):
        corpus.clusters(count=5000)


def test_the_map_has_an_island_for_each_cluster(news):
    with news._viewer().open() as view:
        found = clustering(view, ClusterOptions())
        clustering(view, ClusterOptions(count=2))
        assert clustering(view, ClusterOptions()) is found
        assert set(view.snapshot.ids(np.flatnonzero(rows_in_cluster(view, 2)))) == set(
            found.clusters[1].documents
        )
    rows, places = map_of(found, most=40)
    labels = found.labels[found.rows.searchsorted(rows)]
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    assert places.shape == (40, 2)
    assert 0 <= places.min() < places.max() <= 1
    assert distances[labels[:, None] != labels].min() > 0.02


def test_a_vector_like_no_other_is_an_outlier_unless_a_count_is_given():
    chance = np.random.default_rng(0)
    vectors = np.vstack([np.eye(50)[np.arange(60) % 3] + chance.normal(0, 0.05, (60, 50)), np.eye(50)[[9]]])
    vectors = unit_rows(vectors.astype(np.float32))
    assert np.flatnonzero(partition_of(vectors, None).is_outlier).tolist() == [60]
    assert not partition_of(vectors, 3).is_outlier.any()


def test_labels_are_whole_noun_phrases_in_their_usual_case(tagged_folder):
    farms = [
        "Mad cow disease spread quickly, officials said.",
        "Vets fear that mad cow disease has spread quickly.",
        "On Monday mad cow disease spread quickly in Kent.",
    ]
    flights = [f"{when}, Neil Armstrong flew again." for when in ("In 1966", "Later", "At last")]
    names = names_of(Index.open(tagged_folder), [farms, flights], [np.zeros(128, np.float32)] * 2)
    assert [label for label, _ in names] == ["Mad cow disease", "Neil Armstrong"]
    assert names[0][1][0] == "mad cow disease"
