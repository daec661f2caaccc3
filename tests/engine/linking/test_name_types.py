"""What speaks against a name, or against its being a person's or a place's."""

import pytest

from kbengine import Engine
from kbengine.linking.names import find_names
from kbengine.linking.types import PERSON, PLACE
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline

BLANK = Pipeline("blank:en")
STORMS = [f"Cyclone_{a}{b}x" for a in "BCDFGHJKLMNP" for b in "aeiouyrlnm"]


@pytest.fixture(scope="module")
def index(make_index):
    people = ["Cyclone_Jones", "Anna_Berg", "Anna_Lind"]
    return make_index(
        labels=[*people, *STORMS, "Weather"],
        links=[("Weather", title) for title in people],
        ontology=[("Person", "Thing")],
        types=[(title, "Person") for title in people],
        abstracts=[("Weather", "The methods and results of the project: a cyclone, and patients who vote.")],
    )


def typed(index, text):
    document = Document(index, text, BLANK)
    names, tokens = find_names(document), document.tokens
    spans = zip(tokens.starts[names.core_firsts], tokens.ends[names.core_ends - 1], strict=True)
    rows = zip(spans, names.types, names.is_vague, strict=True)
    return {text[start:end]: kind for (start, end), kind, is_vague in rows if not is_vague}


@pytest.mark.parametrize(
    ("text", "name", "is_person"),
    [
        ("We saw Velmora Quarnby there.", "Velmora Quarnby", True),
        ("We saw Velmora Quarnby there. Then the Velmora Quarnby sank.", "Velmora Quarnby", False),
        ("We saw Velmora Quarnby, and so did Velmora Corp.", "Velmora Quarnby", False),
        ("We met Dr Velmora Quarnby at the Velmora Quarnby lecture.", "Velmora Quarnby", True),
        ("We saw Project Quarnby, and then Quarnby ended.", "Project Quarnby", False),
        ("We saw Cyclone Quarnby, and then Quarnby ended.", "Cyclone Quarnby", False),
        ("We saw Anna Quarnby, and then Quarnby left.", "Anna Quarnby", True),
        ("We saw Velmora McQuarn there.", "Velmora McQuarn", True),
        ("We saw Velmora siRNA there.", "Velmora siRNA", False),
    ],
)
def test_people(index, text, name, is_person):
    assert (typed(index, text)[name] == PERSON) == is_person


def test_a_code_is_no_place(index):
    found = typed(index, "It grew in Velmora, but not in QuarG2.")
    assert found["Velmora"] == PLACE != found["QuarG2"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("It is rare. METHODS We asked them. RESULTS Patients came back later.", []),
        ("RESULTS QRN1 rose in all of those that we had tested there.", ["QRN1"]),
        ("QUARNO sold its share of it. It was the last one that it had.", ["QUARNO"]),
    ],
)
def test_a_run_in_heading_is_no_name(index, text, names):
    assert list(typed(index, text)) == names


def test_a_blocked_name_is_not_unknown(demo_folder, tmp_path):
    (tmp_path / "block.csv").write_text("name\nottilie quarnby\nVelmora\n")
    text = "Dr Ottilie Quarnby met Dr Henrik Zorblat. Then Quarnby left Velmora Corp."
    with Engine.open(demo_folder, block=tmp_path / "block.csv") as engine:
        assert [each.text for each in engine.link(text, unknown=True) if each.name] == ["Henrik Zorblat"]
