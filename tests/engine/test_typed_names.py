"""Names as people type them."""

import pickle

import pytest

from kbengine import Engine, SearchFilter
from kbindex.errors import AmbiguousNameError

PAGES = [
    "United_Kingdom",
    "Margaret_Thatcher",
    "Mercury_(planet)",
    "Mercury_(element)",
    "Alan_García",
    "Rose",
    "Rosé",
    "Łódź",
    "Gross_national_product",
    "Grand_North_Peak_railway",
]


@pytest.fixture(scope="module")
def engine(make_index):
    stubs = ["Lodz", "UK", "Mercury", "Zorbex", "Quillet", "Bloom", "Alan_Garcia_(jockey)"]
    anchors = [
        *(
            ("United_Kingdom", "UK", 30),
            ("UK", "UK", 10),
            ("Margaret_Thatcher", "Thatcher", 9),
            ("Rose", "Zorbex", 1),
        ),
        *(("Mercury_(planet)", "Mercury", 8), ("Mercury_(element)", "Mercury", 7), ("Zorbex", "Zorbex", 9)),
        *(("Quillet", "Quillet", 9), ("Rose", "Quillet", 8)),
        *(("Bloom", "Bloom", 9), ("Rose", "Bloom", 8), ("Rosé", "Bloom", 7)),
        *(("Gross_national_product", "GNP", 8), ("Grand_North_Peak_railway", "GNP", 8)),
        *(
            ("Alan_García", "Alan García", 9),
            ("Łódź", "Łódź", 20),
            ("Rosé", "rosé", 20),
            ("United_Kingdom", "United Kingdom", 50),
        ),
    ]
    return Engine(
        make_index(partial=True, links=[(a, b) for a in PAGES for b in PAGES + stubs], anchors=anchors)
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("UK", "United_Kingdom"),
        ("uk", "United_Kingdom"),
        ("Thatcher", "Margaret_Thatcher"),
        ("Zorbex", "Zorbex"),
        ("Quillet", "Quillet"),  # it has no page, but is as likely as the sense that has one
        ("Bloom", "Bloom"),
        ("GNP", "Gross_national_product"),
        ("http://dbpedia.org/resource/UK", "UK"),
        ("Alan Garcia", "Alan_García"),
        ("Lodz", "Łódź"),
    ],
)
def test_a_name_means_its_usual_sense(engine, typed, meant):
    assert engine.entity(typed).entity == engine.related(typed, "Rose").a == meant


def test_an_ambiguous_name_offers_its_senses(engine):
    with pytest.raises(AmbiguousNameError, match="choose from Mercury_") as caught:
        engine.entity("Mercury")
    assert pickle.loads(pickle.dumps(caught.value)).senses == ("Mercury_(planet)", "Mercury_(element)")


def test_a_word_that_is_a_name_itself_gains_no_accents(engine):
    assert list(map(engine.index.title, engine.index.senses_of("rose").entities)) == ["Rose"]


def test_a_filter_takes_the_usual_sense(engine, tmp_path):
    corpus = engine.corpus(tmp_path / "corpus")
    corpus.add({"in": "Rain fell on the United Kingdom.", "out": "Rain fell on the sea."})
    assert [hit.id for hit in corpus.search("rain", only=SearchFilter(entities="UK"))] == ["in"]


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("I think it will rain.", []),
        ("Will it rain?", []),
        ("Will smiled.", [0]),
        ("Will is here. Ask Will.", [0, 18]),
    ],
)
def test_an_extra_name_is_not_found_in_a_stop_word(demo_folder, tmp_path, text, starts):
    (tmp_path / "names.csv").write_text("name\nWill\n")
    mentions = Engine.open(demo_folder, names=tmp_path / "names.csv").link(text)
    assert [mention.start for mention in mentions if mention.entity == "Will"] == starts
