from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbengine.linking import Linker, mentions
from kbengine.linking.context import linker as context
from kbengine.linking.names import find_names
from kbengine.options.text import LinkOptions
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline

BLANK = Pipeline("blank:en")
TYPES = {
    "Place": ["Paris", "London", "Tokyo", "Germany", "Japan", "Hanover", "Dresden"],
    "Person": ["James_Baker", "James_Cook", "Jacques_Chirac"],
    "Organisation": ["Sony", "Siemens", "Microsoft", "Reuters", "General_Motors"],
    "Device": ["Walkman"],
}


@pytest.fixture(scope="module")
def index(make_index):
    titles = [title for each in TYPES.values() for title in each]
    return make_index(
        labels=[*titles, "Paper_mill"],
        links=[(page, to) for page in titles for to in (*titles, "Paper_mill") if page != to],
        ontology=[(name, "Thing") for name in TYPES],
        types=[(title, name) for name, each in TYPES.items() for title in each],
        anchors=[(title, title.replace("_", " "), 9) for title in titles] + [("Paper_mill", "paper mill", 9)],
        abstracts=[("Paper_mill", "Total sales of the bank rose, and the air was thin.")],
    )


def found(index, text):
    """Each name's core, with that of its full form."""
    document = Document(index, text, BLANK)
    names, tokens = find_names(document), document.tokens
    spans = zip(tokens.starts[names.core_firsts], tokens.ends[names.core_ends - 1], strict=True)
    cores = [text[start:end] for start, end in spans]
    return [(core, cores[group]) for core, group in zip(cores, names.groups, strict=True)]


def linked(index, text, spans=None, **options):
    document = Document(index, text, BLANK)
    return mentions(document, Linker(index, LinkOptions(**options))(document, spans))


@pytest.mark.parametrize(
    ("text", "cores"),
    [
        ("Shares in Hanover Paperboard Corp fell.", ["Hanover Paperboard"]),
        ("The iPad Air 2 will ship.", ["iPad Air 2"]),
        ("The iPhone 15 sold well, unlike the Sony.", ["iPhone 15", "Sony"]),
        ("With the Walkman 40 firms grew.", ["Walkman"]),
        ("It rained in Japan Tue Oct 7, and it rains Mon-Fri.", ["Japan"]),
        ("Sony sold 500 MB to 3 TV firms.", ["Sony", "TV"]),
        ("He left the Bank of Ruritania.", ["Bank of Ruritania"]),
        ("We met Microsoft CEO Satya Nadella.", ["Microsoft", "Satya Nadella"]),
        ("On Monday Reuters named Paris and London.", ["Reuters", "Paris", "London"]),
        ("Tokyo-based Sony sued Germany's Siemens.", ["Tokyo", "Sony", "Germany", "Siemens"]),
        ("Japan 's General Motors plant , he said .", ["Japan", "General Motors"]),
        ("Total sales rose in Japan on July 31.", ["Japan"]),
        ("so james baker flew to tokyo", ["james baker", "tokyo"]),
        ("", []),
    ],
)
def test_boundaries(index, text, cores):
    assert [core for core, _ in found(index, text)] == cores


@pytest.mark.parametrize(
    ("text", "full"),
    [
        ("We saw James Quarnby. Then Mr. Quarnby left.", "James Quarnby"),
        ("We saw James Quarnby and wrote to J. Quarnby.", "James Quarnby"),
        ("We saw James Quarnby. It is filed under Quarnby, James.", "James Quarnby"),
        ("We saw the Velmora Water Board. The VWB is small.", "Velmora Water Board"),
        ("We saw Hanover Paperboard Corp. Later, Hanover said no.", "Hanover Paperboard"),
        ("We saw Hanover Paperboard Corp and slept in Hanover.", "Hanover"),
    ],
)
def test_short_forms(index, text, full):
    assert found(index, text)[-1][1] == full


def test_dates_and_titles(index):
    text = "The Prime Minister saw Mr Baker on July 31."
    document = Document(index, text, BLANK)
    names, tokens = find_names(document), document.tokens
    words = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert [words[at] for at in names.is_title.nonzero()[0]] == ["Prime", "Minister", "Mr"]
    assert [words[at] for at in names.is_date.nonzero()[0]] == ["July", "31"]


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [("de", "Er lobte die Stadt Dresden.", "Dresden"), ("fr", "Il vit le Président Chirac.", "Chirac")],
)
def test_capitals_join_nothing_in_other_languages(index, monkeypatch, language, text, name):
    index.terms.of_tokens(Document(index, text, BLANK).tokens)  # settles the stemmer before the change
    monkeypatch.setattr(index, "manifest", replace(index.manifest, language=language))
    assert found(index, text)[-1][0] == name


WORDS = ["James", "Baker", "J", "of", "Bank", "Corp", "Mr", "'s", "2", "May", "de", "VWB", *".,&(-\n"]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(["", " ", " "])), max_size=30))
def test_names_are_ordered_and_groups_are_flat(index, pieces):
    document = Document(index, "".join(word + gap for word, gap in pieces), BLANK)
    names = find_names(document)
    assert (names.first_tokens <= names.core_firsts).all()
    assert (names.core_firsts < names.core_ends).all()
    assert (names.core_ends <= names.end_tokens).all()
    assert (names.end_tokens <= len(document.tokens)).all()
    assert (names.end_tokens[:-1] <= names.first_tokens[1:]).all()
    assert (names.groups[names.groups] == names.groups).all()


STORY = "Dr Ottilie Quarnby saw a paper mill in Dresden. Quarnby's firm is Velmora Paperboard Corp."


def test_kinds_and_types(index):
    described = [(m.entity, m.kind, m.types[:1]) for m in linked(index, STORY, linker="tagme", threshold=0)]
    assert described == [("Paper_mill", "concept", ()), ("Dresden", "name", ("Place",))]
    for only, entity in (("names", "Dresden"), ("concepts", "Paper_mill")):
        assert [m.entity for m in linked(index, STORY, linker="tagme", threshold=0, only=only)] == [entity]


@pytest.mark.parametrize("linker", ["context", "tagme"])
def test_unknown_names(index, linker):
    all_found = linked(index, STORY, linker=linker, threshold=0, unknown=True)
    assert [(m.text, m.kind, m.types, m.name) for m in all_found if m.entity is None] == [
        ("Ottilie Quarnby", "name", ("Person",), "Ottilie Quarnby"),
        ("Quarnby", "name", ("Person",), "Ottilie Quarnby"),
        ("Velmora Paperboard Corp", "name", ("Organisation",), "Velmora Paperboard Corp"),
    ]
    assert [m.start for m in all_found] == sorted(m.start for m in all_found)


def test_a_filtered_link_is_not_unknown(index):
    people = linked(
        index, STORY, linker="tagme", threshold=0, unknown=True, exclude_types=["Place", "Person"]
    )
    assert [m.text for m in people] == ["paper mill", "Velmora Paperboard Corp"]


def test_given_spans_get_guesses_and_no_more_rows(index):
    [mention] = linked(index, STORY, [(3, 18)], linker="tagme", unknown=True)
    assert (mention.entity, mention.types, mention.name) == (None, ("Person",), "Ottilie Quarnby")


@pytest.mark.parametrize("name", ["Siemens and Co", "Siemens and Co Inc", "Siemens Group Plc"])
def test_a_company_is_linked_once_with_all_its_suffixes(index, name):
    links = linked(index, f"Shares of {name} rose in Tokyo.")
    assert [(link.text, link.entity) for link in links] == [(name, "Siemens"), ("Tokyo", "Tokyo")]


def test_by_default_a_name_must_be_surer_than_a_concept(index, monkeypatch):
    text = "A paper mill opened in Dresden."
    both = [link.entity for link in linked(index, text, threshold=0)]
    assert both == ["Paper_mill", "Dresden"]
    monkeypatch.setattr("kbengine.linking.LEAST_SCORE", 0)
    monkeypatch.setattr("kbengine.linking.LEAST_NAME_SCORE", 1)
    assert [link.entity for link in linked(index, text)] == ["Paper_mill"]
    assert [link.entity for link in linked(index, text, threshold=0)] == both
    assert [(link.text, link.entity) for link in linked(index, text, unknown=True)][-1] == ("Dresden", None)


def test_a_doubtful_phrase_does_not_hide_the_name_that_it_begins_with(make_index, monkeypatch):
    titles = ["Japan", "Japan_rice_export_trade", "Tokyo"]
    index = make_index(
        labels=titles,
        links=[(page, to) for page in titles for to in titles if page != to],
        anchors=[("Japan", "Japan", 9), ("Japan_rice_export_trade", "Japan rice export trade", 9)],
    )
    judge = context.judge

    def doubting(index, section, model):
        judged = judge(index, section, model)
        judged.predictions["score"] = np.where(section[0]["words"] > 1, 0.35, 0.8)
        return judged

    monkeypatch.setattr(context, "judge", doubting)
    assert [link.entity for link in linked(index, "We saw the Japan rice export trade.")] == ["Japan"]
