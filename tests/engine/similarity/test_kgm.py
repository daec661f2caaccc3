import pickle
import random
from itertools import product

import numpy as np
import pytest

from kbengine.options.similarity import GraphSettings
from kbengine.similarity import blocks, measure
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import QueryError

NO_ENTITIES = "The zorbs of a quuxle, and the flimflams."


@pytest.fixture(scope="module")
def texts(demo_index):
    rng = random.Random(0)
    titles = [title.replace("_", " ") for title in demo_index.titles]
    names = [*rng.sample(titles, 40), "old township", "city", "zorbs", "naïve 😀 co-op"]
    joints = [" and the ", " of ", ". The ", ", ", " is in "]
    made = ["".join(rng.choice(names) + rng.choice(joints) for _ in range(size)) for size in range(1, 60, 4)]
    return [*made, NO_ENTITIES]


@pytest.fixture(scope="module")
def prepare(demo_index):
    pipeline = Pipeline(demo_index.pipeline)
    return lambda matching, text: matching.prepare(Document(demo_index, text, pipeline))


@pytest.fixture(
    scope="module", params=[{}, {"beta": 0.5}, {"preset": "paper"}, {"preset": "paper", "linker": "le-tagme"}]
)
def matching(demo_index, request):
    return measure(demo_index, "kgm", GraphSettings(**request.param))


@pytest.fixture(scope="module")
def graphs(matching, prepare, texts):
    return [prepare(matching, text) for text in texts]


def test_scores_are_symmetric_in_range_and_one_with_itself(matching, graphs):
    size = len(graphs)
    scores = matching.scores(graphs, list(product(range(size), repeat=2))).reshape(size, size)
    assert (scores == scores.T).all()
    assert (scores.diagonal() == 1).all()
    assert ((scores >= 0) & (scores <= 1)).all()
    assert len(np.unique(scores)) > size


def test_a_score_does_not_depend_on_what_else_was_passed(matching, graphs, monkeypatch):
    pairs = list(product(range(len(graphs)), repeat=2))
    alone = [matching.score(graphs[a], graphs[b]) for a, b in pairs]
    assert matching.scores(pickle.loads(pickle.dumps(graphs)), pairs).tolist() == alone
    monkeypatch.setattr(blocks, "BLOCK", 40)
    assert matching.scores(graphs, pairs).tolist() == alone
    assert len(matching.scores(graphs, [])) == 0


def test_explanations_add_up_and_point_into_the_right_text(matching, graphs, texts):
    seen, edge_term = set(), 0
    for a, b in product(range(len(graphs) - 1, 0, -2), repeat=2):
        score, explanation = matching.score(graphs[a], graphs[b]), matching.explain(graphs[a], graphs[b])
        assert sum(part.contribution for part in explanation.parts) == pytest.approx(score, abs=1e-12)
        edge_term += sum(part.contribution for part in explanation.parts if part.name == "edges")
        for part in explanation.parts:
            added = sum(match.contribution for match in explanation.matches if match.part == part.name)
            assert added == pytest.approx(part.contribution)
        for match in explanation.matches:
            seen.add(match.via.split()[0])
            for shown, offsets, text in ((match.a, match.a_offsets, a), (match.b, match.b_offsets, b)):
                written = {texts[text][start:end] for start, end in offsets}
                assert written >= set(shown.replace(" -> ", " -- ").split(" -- "))
    assert ("edge" in seen) == (edge_term > 0)
    assert {"entity", "lemmas"} <= seen <= {"entity", "lemmas", "edge", "class", "shared", "words"}


@pytest.mark.parametrize("empty", ["", " \n", "and of the ..."])
def test_a_text_without_keyphrases_scores_zero_with_others(matching, prepare, graphs, empty):
    nothing = prepare(matching, empty)
    for other in (prepare(matching, "or by the"), graphs[3]):
        assert matching.score(nothing, other) == matching.score(other, nothing) == 0
        assert matching.explain(nothing, other).matches == ()


def test_texts_without_entities_match_by_lemmas(matching, prepare):
    explanation = matching.explain(prepare(matching, NO_ENTITIES), prepare(matching, "A zorb."))
    assert [(match.a, match.b, match.via) for match in explanation.matches] == [
        ("zorbs", "zorb", "lemmas zorb")
    ]


def test_the_same_keyphrases_in_another_text_score_one(matching, prepare):
    assert matching.score(
        prepare(matching, NO_ENTITIES), prepare(matching, NO_ENTITIES + " ")
    ) == pytest.approx(1)


def test_a_shared_word_counts_only_without_the_preset(demo_index, prepare):
    scores = []
    for settings in GraphSettings(), GraphSettings.paper():
        kgm = measure(demo_index, "kgm", settings)
        scores.append(kgm.score(prepare(kgm, "A quuxle zorb."), prepare(kgm, "A flimflam zorb.")))
    assert 1 > scores[0] > scores[1] == 0


def test_an_unknown_method_is_refused(demo_index):
    with pytest.raises(QueryError, match="choose from blend, kgm"):
        measure(demo_index, "cosine", GraphSettings())
