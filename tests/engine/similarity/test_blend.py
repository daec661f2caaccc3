import json
import math
import pickle
import random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLE

from kbengine import Engine
from kbengine.options.similarity import PARTS, GraphSettings
from kbengine.relatedness.milne_witten import milne_witten
from kbengine.similarity import blocks, measure
from kbengine.similarity.blend.evidence import evidence
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import QueryError

ROWS = map(json.loads, (SAMPLE / "texts.jsonl").read_text(encoding="utf-8").splitlines())
TEXTS = {row["id"]: row["text"] for row in ROWS}
WORDS = [*" ".join(TEXTS.values()).split(), "😀", "\n\n", "zzyzx"]
texts = st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join)


@pytest.fixture(scope="module")
def engine(demo_folder):
    return Engine.open(demo_folder)


@pytest.fixture(scope="module")
def profiles(demo_index):
    blend, pipeline = measure(demo_index, "blend", GraphSettings()), Pipeline("blank:en")
    return [blend.prepare(Document(demo_index, text, pipeline)) for text in [*TEXTS.values(), "", "Elbe"]]


def test_each_text_is_nearest_to_the_other_on_its_subject(engine):
    names = list(TEXTS)
    for at, name in enumerate(names):
        scores = {
            other: engine.similarity(TEXTS[name], TEXTS[other]).score for other in names if other != name
        }
        assert max(scores, key=scores.get) == names[at ^ 1]


@settings(max_examples=60)
@given(texts, texts)
def test_the_score_is_symmetric_in_range_and_the_sum_of_its_explanation(engine, a, b):
    result = engine.similarity(a, b)
    assert 0 <= result.score <= 1
    assert result.score == engine.similarity(b, a).score
    for part in result.explanation.parts:
        added = [match.contribution for match in result.explanation.matches if match.part == part.name]
        assert sum(added) == pytest.approx(part.contribution, abs=1e-9)
    assert sum(part.contribution for part in result.explanation.parts) == pytest.approx(result.score)
    for match in result.explanation.matches:
        for text, wording, offsets in ((a, match.a, match.a_offsets), (b, match.b, match.b_offsets)):
            assert wording == (text[slice(*offsets[0])] if offsets else "")


@settings(max_examples=40)
@given(texts)
def test_a_text_scores_one_with_itself_and_nothing_with_an_empty_one(engine, text):
    assert engine.similarity(f"{text} zzyzx", f"{text} zzyzx").score == 1
    assert engine.similarity(text, "").score == 0


@pytest.mark.parametrize("text", ["To be or not to be", "😀🎉", "?!"])
def test_a_text_of_only_stop_words_or_symbols_is_compared_by_them(engine, text):
    result = engine.similarity(text, text.upper())
    assert result.score == 1
    assert sum(match.contribution for match in result.explanation.matches) == pytest.approx(1)
    assert 0 < engine.similarity(text, f"{text} with us").score < 1
    assert engine.similarity(text, "It was his").score == engine.similarity(text, f"{text} Elbe").score == 0


def test_matches_that_name_words_come_before_the_remainders(engine):
    matches = engine.similarity(TEXTS["mad-cow"], TEXTS["farm-outbreak"]).explanation.matches
    named = [bool(match.a) for match in matches]
    assert named[0] and not named[-1]
    assert named == sorted(named, reverse=True)


def test_the_evidence_equals_plain_python(demo_index, profiles):
    def cosine(a, b):
        other = dict(zip(b.ids.tolist(), b.weights, strict=True))
        return sum(weight * other.get(key, 0) for key, weight in zip(a.ids.tolist(), a.weights, strict=True))

    def best_matches(a, b):
        nearest = [max((milne_witten(demo_index, x, y) for y in b.ids), default=0) for x in a.ids]
        return sum(weight * score**3 for weight, score in zip(a.weights, nearest, strict=True))

    def plain(*both):
        a, b = (SimpleNamespace(**profile.features) for profile in both)
        first, second = (dict(zip(p.words.ids.tolist(), p.words.weights, strict=True)) for p in (a, b))
        shared = sum(min(first[key], second[key]) for key in first.keys() & second.keys())
        return [
            shared and shared / math.sqrt(sum(first.values()) * sum(second.values())),
            (best_matches(a.entities, b.entities) + best_matches(b.entities, a.entities)) / 2,
            cosine(a.context, b.context),
            cosine(a.concepts, b.concepts),
            max(a.theme @ b.theme, 0),
            0,  # passages, without an encoder
        ]

    pairs = np.indices((len(profiles),) * 2).reshape(2, -1).T.copy()
    found, _ = evidence(demo_index, profiles, pairs)
    np.testing.assert_allclose(found, [plain(profiles[a], profiles[b]) for a, b in pairs], atol=1e-5)


def test_a_score_does_not_depend_on_the_other_pairs(demo_index, profiles, monkeypatch):
    blend = measure(demo_index, "blend", GraphSettings())
    pairs = [(a, b) for a in range(len(profiles)) for b in range(a)]
    alone = [blend.score(profiles[a], profiles[b]) for a, b in pairs]
    monkeypatch.setattr(blocks, "BLOCK", 30)
    assert blend.scores(pickle.loads(pickle.dumps(profiles)), pairs).tolist() == alone


def test_a_headline_finds_its_long_report(engine):
    def report(*names):
        sentences = " ".join(TEXTS[name] for name in names).split(". ")
        return ". ".join(random.Random(0).choices(sentences, k=1500))

    floods, space = report("elbe-flood", "yangtze-flood"), report("hubble", "mars-probe")
    headline = "River floods force evacuation of Dresden"
    assert engine.similarity(headline, floods).score > 2 * engine.similarity(headline, space).score
    assert engine.similarity(floods, space).score < 0.3 < engine.similarity(floods, TEXTS["elbe-flood"]).score


def test_an_index_without_texts_uses_the_parts_that_it_has(make_index):
    links = [(f"Page_{n}", target) for n in range(4) for target in ("Elbe", "Dresden")]
    engine = Engine(make_index(links=[*links, *((f"Other_{n}", "Mars") for n in range(9))]))
    near, far = (engine.similarity("On the Elbe", text) for text in ("In Dresden", "On Mars"))
    assert near.score > far.score == 0
    assert {part.name for part in near.explanation.parts if part.contribution} == {"entities", "context"}


@pytest.mark.parametrize("part", [part for part in PARTS if part != "passages"])
def test_one_part_can_be_scored_alone(engine, part):
    result = engine.similarity(
        TEXTS["elbe-flood"], TEXTS["yangtze-flood"], settings=GraphSettings(parts=(part,))
    )
    assert [found.name for found in result.explanation.parts if found.contribution] == [part]


def test_a_setting_of_another_method_is_refused(engine):
    with pytest.raises(QueryError, match="method="):
        engine.similarity("a", "b", settings=GraphSettings(edges=()))
