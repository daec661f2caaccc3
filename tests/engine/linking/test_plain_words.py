import pytest

from kbengine import Engine


@pytest.fixture(scope="module")
def engine(make_index):
    titles = ["Ada_Thrifty", "World_Wide_Web", "Vitamin_C", "Heron_(Egyptian_bird)"]
    names = ["Thrifty", "Web", "Ascorbate", "Heron"]
    return Engine(
        make_index(
            links=[(f"Page_{number}", title) for number in range(30) for title in titles],
            redirects=list(zip(names, titles, strict=True)),
            anchors=[("World_Wide_Web", "web", 20), ("Ada_Thrifty", "Thrifty", 20)],
        )
    )


def linked(engine, text):
    return {mention.text: mention.entity for mention in engine.link(text, threshold=0.1)}


def test_a_word_in_lower_case_is_not_a_proper_name(engine):
    assert linked(engine, "They met a thrifty cook.") == {}
    assert linked(engine, "They met Thrifty at noon.") == {"Thrifty": "Ada_Thrifty"}


def test_unless_links_write_it_so_or_the_text_has_no_capitals_or_it_is_given(engine):
    assert linked(engine, "They searched the web.") == {"web": "World_Wide_Web"}
    assert linked(engine, "they met thrifty at noon") == {"thrifty": "Ada_Thrifty"}
    assert engine.link("They met thrifty.", spans=[(9, 16)])[0].entity == "Ada_Thrifty"


def test_a_letter_or_a_qualifier_makes_no_proper_name(engine):
    found = linked(engine, "They gave ascorbate to a heron.")
    assert found == {"ascorbate": "Vitamin_C", "heron": "Heron_(Egyptian_bird)"}
