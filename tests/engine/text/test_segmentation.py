import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbindex
from kbengine import Engine
from kbengine.keyphrases.phrases import find_phrases
from kbengine.text.name_tokens import tokens_of
from kbengine.text.pipeline import Pipeline
from kbengine.text.segmentation import as_read, segment
from kbindex.names.tokens import IN_HEADLINE, NOT_PROSE, OPENS_SENTENCE, OPENS_UNIT, POSSESSIVE

BLANK = Pipeline("blank:en")
NAMES = [
    *("Norway", "Norway Post", "McDonald's", "Bose–Einstein condensate", "Amazon.com", "Windows 3", "Don"),
    *("Paris – Roubaix", "European Union", "スイス", "東京", "Alien", "Twitter"),
]


def sentences(text):
    return [text[start:end] for start, end in segment(text).sentence_spans()]


def flagged(text, flag):
    tokens = tokens_of(segment(text))
    return [text[tokens.starts[at] : tokens.ends[at]] for at in (tokens.flags & flag).nonzero()[0]]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    rows = [
        f'<https://example.org/{at}> a s:Concept; s:prefLabel "{name}"@en .' for at, name in enumerate(NAMES)
    ]
    source = folder / "names.ttl"
    source.write_text("\n".join(["@prefix s: <http://www.w3.org/2004/02/skos/core#> .", *rows]), "utf-8")
    kbindex.build(source, folder / "kb", pipeline="blank:en")
    with Engine.open(folder / "kb") as opened:
        yield opened


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Norway’s fish and McDonald’s fries", ["Norway", "McDonald’s"]),
        ("a Bose–Einstein condensate from Amazon.com", ["Bose–Einstein condensate", "Amazon.com"]),
        ("He won Paris – Roubaix twice.", ["Paris – Roubaix"]),
        ("It is slow in Norway — post takes a week.", ["Norway"]),
        ("Norway\tPost", ["Norway"]),
        ("* Norway\n* Post", ["Norway"]),
        ("Sweden\nNorway\nPost offices", ["Norway"]),
        ("The parcel was lost by Norway\nPost in the spring.", ["Norway\nPost"]),
        ("> The talks with the Euro-\r\n> pean Union failed.", ["Euro-\r\n> pean Union"]),
        ("a large and Norway-\nbased firm", ["Norway"]),
        ("Norway¹ Post", ["Norway"]),
        ("Windows 3.1 is old. Don't use it.", []),
        ("See https://example.org/twitter or norway@example.org.", []),
        ("スイスから東\n京へ。スイスロール", ["スイス", "東\n京"]),
    ],
)
def test_names_follow_the_units(engine, text, names):
    assert [mention.text for mention in engine.link(text, linker="tagme", threshold=0)] == names


def test_sentences_include_headings_items_and_cells():
    text = "Results\nDr. Li et al. saw 3.5 cases in the U.S. The rest fled.[2] Why?\n1. Heat\n2. Cold\na\tb"
    assert sentences(text) == [
        *("Results", "Dr. Li et al. saw 3.5 cases in the U.S.", "The rest fled.", "Why?"),
        *("1. Heat", "2. Cold", "a", "b"),
    ]
    assert sentences("Take vitamin D. Doctors like J. Li do.") == [
        "Take vitamin D.",
        "Doctors like J. Li do.",
    ]
    assert sentences("东京很大。北京也很大。") == ["东京很大。", "北京也很大。"]


@pytest.mark.parametrize("width", range(24, 90, 5))
def test_wrapped_prose_is_not_cut(width):
    prose = (
        "On Monday the United Nations Security Council and President Nelson Mandela of South Africa "
        "asked the World Health Organization for 30 Red Cross doctors, whom New Zealand had promised "
        "to Sri Lanka in May."
    )
    found = segment(textwrap.fill(prose, width))
    assert (found.sentences, found.breaks, as_read(found.mended)) == ([0], [0], prose)


def test_flags():
    text = "RAIN IN SPAIN\nIt's Spain's turn -- see www.a.es. \"Yes\""
    assert flagged(text, IN_HEADLINE) == ["RAIN", "IN", "SPAIN"]
    assert flagged(text, OPENS_UNIT) == ["RAIN", "It", "see"]
    assert flagged(text, OPENS_SENTENCE) == ["RAIN", "It", '"', "Yes"]
    assert flagged(text, POSSESSIVE) == ["'", "s"]
    assert "".join(flagged(text, NOT_PROSE)) == "www.a.es"


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("4G masts and F# code", ["4G masts", "F# code"]),
        ("They don’t have hepatitis A.", ["hepatitis A"]),
        (
            "The harbour pi-\nlots and the Oslo-\nbased ferry\nfleet.",
            ["harbour pilots", "Oslo-based ferry fleet"],
        ),
        ("Forms are at http://example.org/a-b or desk@example.org", ["Forms"]),
        ("Bone loss¹² and km² [3]", ["Bone loss", "km²"]),
    ],
)
def test_phrases_follow_the_units(text, phrases):
    assert [phrase.text for phrase in find_phrases(next(BLANK.tag([text])))] == phrases


PARTS = [
    "Ab",
    "c",
    "5",
    "-",
    "\n",
    "\r\n",
    " ",
    "\t",
    ".",
    "'s",
    "\u00ad",
    "¹",
    "[1]",
    ">",
    "@",
    "www.",
    "東",
    "—",
]


@given(st.lists(st.sampled_from(PARTS)).map("".join))
def test_offsets_point_into_the_text_as_given(text):
    found = segment(text)
    assert len(found.mended) == len(text)
    assert found.sentences == sorted(set(found.sentences))
    for units in tokens_of(found), next(BLANK.tag([text])):
        assert (units.starts < units.ends).all()
        assert (units.ends[:-1] <= units.starts[1:]).all()
        assert (units.ends <= len(text)).all()


def test_a_mail_route_is_an_address_and_an_exclamation_is_not():
    text = "Path: uunet!amethyst!relay.example.org!desk\nStop!now, please."
    assert [text[start:end] for start, end in segment(text).addresses] == [text.split()[1]]


@pytest.mark.parametrize("word", ["ｽｲｽ", "ト\u3099イツ", "スヽメ"])
def test_a_katakana_word_is_whole_however_it_is_encoded(word):
    assert segment(f"その{word}の").whole == [(2, 2 + len(word))]
