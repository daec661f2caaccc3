import math
import random

import pytest

from kbengine.keyphrases import keyphrases
from kbengine.keyphrases.candidates import PhraseCandidates
from kbengine.keyphrases.wikirank import cover, wikirank
from kbengine.options.text import KeyphraseOptions
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import QueryError

BLANK = Pipeline("blank:en")
TEXT = "Paris, old Paris and Paris. France, or Lutetia. The zorbs."


def algorithm_1(concepts, counts):
    weights, left, picked = dict(counts), list(range(len(concepts))), []
    while left:
        totals = {p: sum(weights[c] for c in concepts[p]) for p in left}
        best = max(left, key=totals.get)
        picked.append((best, totals[best]))
        left.remove(best)
        for concept in concepts[best]:
            weights[concept] /= 1.5
    return picked


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(
        links=[("Guide", "Paris"), ("Guide", "France"), ("Paris", "France"), ("France", "Guide")],
        redirects=[("Lutetia", "Paris")],
        abstracts=[("Paris", "Paris is in France."), ("France", "France is large."), ("Guide", "To France.")],
    )


def test_the_heap_picks_what_algorithm_1_picks():
    rng = random.Random(0)
    for _ in range(200):
        counts = {concept: rng.randint(1, 6) for concept in range(8)}
        concepts = [rng.sample(range(8), rng.randint(0, 3)) for _ in range(rng.randint(0, 25))]
        assert list(cover(concepts, counts)) == algorithm_1(concepts, counts)


def test_concepts_weigh_their_mentions_and_fade(index):
    found = keyphrases(Document(index, TEXT, BLANK), "wikirank", 10, "lookup")
    assert [phrase.score for phrase in found] == pytest.approx([4, 4 / 1.5, 4 / 1.5**2, 1, 0])
    entities = {phrase.text: [linked.entity for linked in phrase.entities] for phrase in found}
    assert entities == {
        "Paris": ["Paris"],
        "old Paris": ["Paris"],
        "Lutetia": ["Paris"],
        "France": ["France"],
        "zorbs": [],
    }


def test_idf_comes_from_the_texts_of_the_knowledge_base(index):
    candidates = PhraseCandidates(Document(index, "France, Paris France, zorbs", BLANK), "lookup")
    assert candidates.idf == pytest.approx([math.log2(4 / 4), math.log2(4 / 2), math.log2(4 / 1)])


def test_candidates_below_the_cut_are_dropped(index):
    candidates = PhraseCandidates(Document(index, "France, zorbs", BLANK), "lookup")
    assert wikirank(candidates, 2, kept=2) == [(0, 1), (1, 0)]
    assert wikirank(candidates, 2, kept=1) == [(1, 0)]
    assert wikirank(candidates, 20, kept=1) == [(0, 1), (1, 0)]


def test_empty_text_and_wrong_arguments(index):
    document = Document(index, "", BLANK)
    assert keyphrases(document, "wikirank", 10, "tagme") == ()
    for method, top in (("rake", 10), ("wikirank", 0)):
        with pytest.raises(QueryError):
            KeyphraseOptions(method, top)
