import pytest

from kbengine.linking import link, lookup, mentions
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.store.pipelines import locate

BLANK = Pipeline("blank:en")
NINE, TEN = (" ".join(f"Part{letter}" for letter in "abcdefghij"[:size]) for size in (9, 10))
TITLES = [
    *("Hubble_Space_Telescope", "Telescope", "Space_telescope", "Low_Earth_orbit", "Earth", "Orbit"),
    *("United_States", "World_Health_Organization", "The_Who", "SAT", "Red_meat", "Red_Meat", "The"),
    *("Mercury_(planet)", "Mercury_(element)", "New_York", "York_Minster", "York", "Paris", "Paris,_Texas"),
    *("Gone_with_the_Wind", "Wind", "The_Edge", NINE.replace(" ", "_"), TEN.replace(" ", "_")),
]


@pytest.fixture(scope="module")
def read(make_index):
    index = make_index(
        labels=TITLES,
        links=[("Earth", title) for title in TITLES] + [("Orbit", "Mercury_(planet)")],
        redirects=[
            ("Hubble_Telescope", "Hubble_Space_Telescope"),
            ("US", "United_States"),
            ("WHO", "World_Health_Organization"),
        ],
        disambiguations=[
            ("Mercury", "Mercury_(element)"),
            ("Mercury", "Mercury_(planet)"),
            ("Paris_(disambiguation)", "Paris,_Texas"),
        ],
    )
    return lambda text, pipeline=BLANK: Document(index, text, pipeline)


def outline(document):
    return [(main.entity, [child.entity for child in main.children]) for main in lookup(document)]


def test_the_papers_hubble_example(read):
    document = read("Look. The Hubble Telescope is a space telescope that was launched into low Earth orbit.")
    assert outline(document) == [
        ("Hubble_Space_Telescope", ["Telescope"]),
        ("Space_telescope", ["Telescope"]),
        ("Low_Earth_orbit", ["Earth", "Orbit"]),
    ]
    hubble = lookup(document)[0]
    assert (hubble.text, hubble.sentence, hubble.start_token, hubble.end_token) == (
        "Hubble Telescope",
        1,
        3,
        5,
    )
    assert hubble.uri == "http://dbpedia.org/resource/Hubble_Space_Telescope"


def test_main_entities_overlaps_and_bags(read):
    assert outline(read("New York Minster")) == [("New_York", ["York"]), ("York_Minster", ["York"])]
    assert outline(read("Paris, Texas")) == [("Paris", [])]
    assert outline(read(TEN)) == [(NINE.replace(" ", "_"), [])]


def test_a_disambiguation_name_is_unidentified_and_links_nothing(read):
    document = read("Mercury and Earth")
    mercury = lookup(document)[0]
    assert (mercury.entity, mercury.uri) == (None, None)
    assert mercury.candidates == ("Mercury_(planet)", "Mercury_(element)")
    assert [mention.entity for mention in mentions(document, link(document, "lookup"))] == ["Earth"]


def test_capitals_tell_names_apart(read):
    assert outline(read("Who told us who sat on the who")) == []
    assert outline(read("The WHO is at the edge")) == [("World_Health_Organization", [])]
    assert [entity for entity, _ in outline(read("WHO, US, SAT, The Who, red meat, Red Meat"))] == [
        *("World_Health_Organization", "United_States", "SAT", "The_Who", "Red_meat", "Red_Meat")
    ]


def test_a_verb_ends_a_run(read, tagger):
    text = "The leaves have gone with the wind."
    assert outline(read(text)) == [("Gone_with_the_Wind", ["Wind"])]
    assert outline(read(text, Pipeline(locate(tagger)))) == [("Wind", [])]
