import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbengine import Engine, GraphSettings
from kbengine.documents import read_documents
from kbengine.interfaces.sample import sample_folder
from kbengine.keyphrases.salience.ranking import WEIGHTS, gather, model_name
from kbengine.keyphrases.salience.texts import LinkedTexts
from kbengine.keyphrases.units import Units
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbengine.text.segmentation import as_read, segment

PIECES = ["Paris", "Mr.", "new", "cows", "cow", "of", "de", "WHO", "used", "été", "😀", "\ud800", "C++", "7"]
GAPS = [" ", " ", " ", "", "-", ". ", ", ", "\r\n", "\n\n", "\u00a0"]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), max_size=30)
LINKS = [("Gulf_of_Mexico", "Netherlands"), ("Netherlands", "Gulf_of_Mexico")]


@pytest.fixture(scope="module")
def engine(demo_index):
    return Engine(demo_index)


@pytest.fixture(scope="module")
def bare(make_index):
    """An index with no texts, anchors or categories."""
    return Engine(make_index(partial=True, links=LINKS))


@pytest.fixture(scope="module")
def tagged(tagged_folder):
    return Engine.open(tagged_folder)


def texts(engine, text, top=10):
    return [phrase.text for phrase in engine.keyphrases(text, top=top)]


@settings(max_examples=150)
@given(TEXTS.map("".join), st.sampled_from([1, 3, 10**30]))
def test_offsets_give_the_authors_wording_and_never_overlap(engine, text, top):
    check_offsets(text, engine.keyphrases(text, top=top), top)


@settings(max_examples=50)
@given(st.lists(TEXTS.map("".join), min_size=2, max_size=4))
def test_a_text_gets_the_same_keyphrases_in_any_batch(tagged, batch):
    found = [each.result for each in tagged.keyphrases_many(batch, workers=1)]
    assert found == list(map(tagged.keyphrases, batch))
    for text, phrases in zip(batch, found, strict=True):
        check_offsets(text, phrases, 10)


def test_prose_gets_the_same_keyphrases_in_any_batch(tagged):
    prose = [record.text for record in read_documents(sample_folder() / "texts.jsonl")]
    batch = [
        *prose,
        "",
        prose[0].upper(),
        "| FLOODS HIT TOWNS\n\n" + prose[1],
        "- of the",
        " ".join(prose * 3),
    ]
    found = [each.result for each in tagged.keyphrases_many(batch, workers=1)]
    assert found == list(map(tagged.keyphrases, batch))
    assert any(phrase.entities for phrase in found[-1])


def check_offsets(text, found, top):
    assert len(found) <= top
    assert all(1 >= a.score >= b.score > 0 for a, b in pairwise(found))
    mended = segment(text).mended
    assert all(phrase.text in [as_read(mended[a:b]) for a, b in phrase.offsets] for phrase in found)
    assert all(a[1] <= b[0] for a, b in pairwise(sorted(span for phrase in found for span in phrase.offsets)))


@pytest.mark.parametrize("text", ["", " \n", "of the", "12, 13."])
def test_a_text_without_phrases_has_no_keyphrases(engine, text):
    assert engine.keyphrases(text) == ()


@pytest.mark.parametrize(
    "twins",
    [
        ("World Health Organization", "WHO"),
        ("support vector machines", "SVMs"),
        ("Quorl Zint Agency", "Q.Z.A."),
        ("information retrieval", "retrieval information"),
        ("data base", "database"),
        ("menu labeling rules", "labeling rules"),
    ],
)
def test_only_one_of_two_twins_is_given(tagged, twins):
    text = "It is about the {} and also about the {} again."
    assert len(set(twins) & set(texts(tagged, text.format(*twins)))) == 1
    for twin in twins:
        assert twin in texts(tagged, text.format(twin, "weather"))


def test_two_names_of_one_entity_give_one_keyphrase(engine, demo_folder, tmp_path):
    text = "It is about the Gallic Hexagon, and also about the Upper Zorbdom."
    names = tmp_path / "names.tsv"
    names.write_text("name\tentity\nGallic Hexagon\tFrance\nUpper Zorbdom\tFrance\n")
    assert len(texts(engine, text)) == 2
    (phrase,) = Engine.open(demo_folder, names=[names]).keyphrases(text)
    assert [linked.entity for linked in phrase.entities] == ["France"]


def test_a_surname_counts_for_the_full_name(bare):
    text = "Olga Brandt was there, and so was Mira Zorblat. " + "It was Zorblat. " * 4
    assert texts(bare, text) == ["Mira Zorblat", "Olga Brandt"]


def test_weak_adjectives_and_titles_go_and_participles_stay(tagged):
    text = "Senator Ann Zorblat wants a new irrigation scheme and a distributed database for several farms."
    assert {"Ann Zorblat", "irrigation scheme", "distributed database", "farms"} == set(
        texts(tagged, text, 4)
    )


def test_a_name_may_hold_a_stop_word_and_has_its_entity(bare):
    (phrase,) = bare.keyphrases("It is in the Gulf of Mexico.", top=1)
    assert (phrase.text, [linked.entity for linked in phrase.entities]) == (
        "Gulf of Mexico",
        ["Gulf_of_Mexico"],
    )


def test_a_long_text_is_about_what_it_repeats(bare):
    asides = [f"It was by the zorb{number} quill{number}, as it is." for number in range(200)]
    asides[20::20] = ["It was by the glim frond, as it is."] * 9
    assert texts(bare, " ".join(asides), 1) == ["glim frond"]


def test_french_adjectives_follow_and_de_joins(make_index):
    engine = Engine(make_index(partial=True, pipeline="blank:fr", links=LINKS))
    found = texts(engine, "La base de données est dans une bibliothèque municipale.", 2)
    assert set(found) == {"base de données", "bibliothèque municipale"}


def test_it_feeds_the_graph(engine):
    text = "Paris is the capital of France. The museums of Paris draw visitors from Germany."
    nodes = engine.graph(text, settings=GraphSettings(keyphrases="salience")).nodes
    assert [node.text for node in nodes] == texts(engine, text, 5)


def test_each_model_weighs_exactly_the_features_that_it_meets(engine, bare, tagged):
    models = json.loads(WEIGHTS.read_bytes())
    for index in engine.index, bare.index, tagged.index:
        text = LinkedTexts.of_document(Document(index, "Paris is a large city.", Pipeline(index.pipeline)))
        features, model = gather(text, Units.of(text.words)).features, models[model_name(text)]
        assert set(model["long texts"]) < set(model["any text"]) == set(features)


def test_a_headline_in_capitals_gives_no_phrase_of_its_own(bare):
    text = (
        "TECH GIANTS RACE TO BUILD CHIPS\n\nThe chips are for data centres, and the centres are in the north."
    )
    found = texts(bare, text)
    assert "data centres" in found
    assert not any(map(str.isupper, found))
    assert "DISK DRIVE" in texts(bare, "THE DISK DRIVE IS NOT THERE\nso sorry")


def test_without_a_tagger_a_verb_does_not_join_two_names(bare):
    assert set(texts(bare, "So Velmora Water Board blames BSE.")) == {"Velmora Water Board", "BSE"}


def test_units_and_sign_offs_are_no_keyphrases(bare):
    assert texts(bare, "The dose is 2 nmol.\n\nCheers, Kent") == ["dose"]
