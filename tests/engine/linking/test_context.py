import json
import math
import subprocess
import sys
from dataclasses import astuple
from itertools import pairwise

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from kbengine import Engine
from kbengine.interfaces.cli import main
from kbengine.linking import link
from kbengine.linking.context.coherence import MOST_INLINKS
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import QueryError

PLANET, SINGER, HEALTH = "Mercury_(planet)", "Freddie_Mercury", "World_Health_Organization"
SCENES = {
    "Sky": (PLANET, "Venus", "Saturn"),
    "Rock": (SINGER, "Brian_May", "Wembley"),
    "News": ("Robert_Mugabe", "Zimbabwe", HEALTH, "United_States", "Texaco", "Acme_Holdings", "Tractor"),
    "Cars": ("Gerald_Ford", "Ford_Motor_Company", "Apple", "Apple_Inc."),
}
LINKS = [(f"{scene}_{n}", entity) for scene, all_ in SCENES.items() for entity in all_ for n in range(12)]
NAMED = sorted({entity for _, entity in LINKS} - {PLANET, "Apple"})


@pytest.fixture(scope="module")
def engine(make_index):
    anchors = [(entity, entity.replace("_", " "), 10) for entity in NAMED]
    anchors += [(PLANET, "Mercury", 10), (SINGER, "Mercury", 10), ("Ford_Motor_Company", "Ford", 10)]
    anchors += [("Apple", "apple", 10), ("Apple_Inc.", "Apple", 60), ("United_States", "US", 10)]
    index = make_index(
        links=[*LINKS, *((f"Fan_{n}", "Zimbabwe") for n in range(2 * MOST_INLINKS))],
        anchors=anchors,
        ontology=[("Person", "Thing"), ("Politician", "Person"), ("Place", "Thing"), ("Country", "Place")],
        types=[("Robert_Mugabe", "Politician"), ("Gerald_Ford", "Politician"), ("Zimbabwe", "Country")],
    )
    return Engine(index)


def answers(engine, text, **options):
    return [(found.text, found.entity) for found in engine.link(text, **options)]


def meaning(engine, text, words):
    start = text.rindex(words)
    return engine.link(text, spans=[(start, start + len(words))])[0].entity


def test_the_entities_nearby_choose_the_sense(engine):
    assert meaning(engine, "We saw Venus, Saturn and Mercury.", "Mercury") == PLANET
    assert meaning(engine, "At Wembley, Brian May joined Mercury.", "Mercury") == SINGER


def test_the_words_nearby_choose_the_sense(make_index):
    topics = {
        "Java_(island)": "volcano rice monsoon coast",
        "Java_(language)": "compiler code class bytecode",
    }
    pages = {f"{title}_{n}": words for title, words in topics.items() for n in range(8)} | topics
    index = make_index(
        links=[("List", title) for title in topics],
        anchors=[(title, "Java", 5) for title in topics],
        abstracts=list(pages.items()),
    )
    for title, words in topics.items():
        assert meaning(Engine(index), f"The {words} of Java", "Java") == title


def company_odds(mention):
    scores = {each.entity: each.score for each in (mention, *mention.alternatives)}
    return scores["Apple_Inc."] / scores["Apple"]


def test_capitals_count_except_at_the_start_of_a_sentence(engine):
    assert meaning(engine, "He bought an apple.", "apple") == "Apple"
    assert meaning(engine, "He bought an Apple.", "Apple") == "Apple_Inc."
    opening, inside = (engine.link(text, spans=[(4, 9)])[0] for text in ("So. Apple", "So, Apple"))
    assert company_odds(opening) < company_odds(inside)
    assert answers(engine, "They told us about the US.") == [("US", "United_States")]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_text_in_one_case_still_links(engine, case):
    found = engine.link(case("Robert Mugabe ruled Zimbabwe, and Mugabe stayed."))
    assert [mention.entity for mention in found] == ["Robert_Mugabe", "Zimbabwe", "Robert_Mugabe"]


def test_a_later_short_mention_means_the_earlier_name(engine):
    assert answers(engine, "Then Mugabe spoke.") == []
    assert answers(engine, "Robert Mugabe rose. Then Mugabe spoke.")[1] == ("Mugabe", "Robert_Mugabe")
    assert meaning(engine, "Then Ford spoke.", "Ford") == "Ford_Motor_Company"
    for words in ("Ford", "Mr. Ford", "Ford's"):
        assert meaning(engine, f"Gerald Ford rose. Then {words} spoke.", words) == "Gerald_Ford", words


@pytest.mark.parametrize(
    "name", ["Saturn Paperboard Corp", "Venus Quillfeather", "Zimbabwe Tractor Holdings Ltd", "Texaco Zyx 2"]
)
def test_no_piece_of_an_unknown_name_is_linked(engine, name):
    found = answers(engine, f"They met {name} in Wembley.", threshold=0)
    assert found == [("Wembley", "Wembley")]


def test_a_company_is_linked_with_its_suffix(engine):
    assert answers(engine, "They sued Ford Motor Co in Zimbabwe.")[0] == (
        "Ford Motor Co",
        "Ford_Motor_Company",
    )


def test_a_name_keeps_its_sense_in_a_passage_that_says_nothing_of_it(engine):
    text = "We saw Venus, Saturn and Mercury. " * 3 + "They sold a Tractor to Texaco. " * 200 + "So, Mercury."
    found = [mention for mention in engine.link(text, threshold=0) if mention.text == "Mercury"]
    assert {(mention.entity, mention.confidence.sense) for mention in found} == {
        (PLANET, found[0].confidence.sense)
    }
    assert len(found) == 4


@pytest.mark.parametrize(("rival", "pooled"), [("Avalon_City", True), ("Avalon_(film)", False)])
def test_senses_that_are_nearly_the_same_pool_their_votes(make_index, rival, pooled):
    senses = ("Avalon", rival)
    index = make_index(
        links=[senses, senses[::-1], *((f"Page_{n}", sense) for n in range(10) for sense in senses)],
        anchors=[("Avalon", "Avalon", 10), (rival, "Avalon", 30)],
    )
    (found,) = Engine(index).link("They flew to Avalon.", threshold=0)
    assert len(found.alternatives) == (not pooled)
    odds = found.confidence.sense / (1 - found.confidence.sense)
    assert (sum(astuple(found.confidence.evidence)) == pytest.approx(math.log(odds))) == pooled


def test_an_acronym_means_what_the_text_defines(engine):
    found = answers(engine, "The World Health Organization (WHO) met, and the WHO agreed.")
    assert found == [("World Health Organization", HEALTH), ("WHO", HEALTH), ("WHO", HEALTH)]
    assert answers(engine, "Then the WHO agreed.") == []


@pytest.mark.parametrize(
    ("words", "entity"),
    [
        ("the United States", "United_States"),
        ("President Robert Mugabe", "Robert_Mugabe"),
        ("Robert G. Mugabe", "Robert_Mugabe"),
        ("Zimbabwe’s", "Zimbabwe"),
        ("Texaco Inc", "Texaco"),
        ("TEXACO", "Texaco"),
        ("Ford Motor Co", "Ford_Motor_Company"),
        ("tractors", "Tractor"),
        ("U.S.", "United_States"),
        ("Acme Ltd", "Acme_Holdings"),
        ("Zzyx Corp", None),
    ],
)
def test_a_given_span_need_not_be_a_known_name(engine, words, entity):
    assert meaning(engine, f"Reports of {words} reached Zimbabwe first", words) == entity


def test_a_given_span_in_a_text_without_tokens_has_no_entity(engine):
    assert answers(engine, "  ", spans=[(0, 1)]) == [(" ", None)]


def test_titles_that_begin_with_a_span_are_candidates_unless_blocked(engine, tmp_path):
    assert engine.link("Acme", spans=[(0, 4)], threshold=0)[0].entity == "Acme_Holdings"
    (block := tmp_path / "block.tsv").write_text("entity\nAcme_Holdings\n")
    with Engine.open(engine.index.folder, block=[block]) as blocked:
        assert blocked.link("Acme", spans=[(0, 4)], threshold=0)[0].entity is None


def test_the_parts_make_the_score(engine):
    found = engine.link("We saw Venus, Saturn and Mercury.")[-1]
    why, (other,) = found.confidence, found.alternatives
    assert (other.entity, found.score) == (SINGER, pytest.approx(why.sense * why.worth))
    no_entity = 1 - why.sense - other.score / why.worth
    assert sum(astuple(why.evidence)) == pytest.approx(math.log(why.sense / no_entity))
    assert why.evidence.coherence > 0


def test_a_span_with_no_entity_keeps_its_alternatives(engine):
    (found,) = engine.link("Mercury", spans=[(0, 7)], threshold=0.99)
    assert found.entity is None
    assert {other.entity for other in found.alternatives} == {PLANET, SINGER}


@pytest.mark.parametrize("linker", ["context", "tagme"])
def test_type_filters_follow_inheritance(engine, linker):
    def kept(**options):
        found = engine.link("Robert Mugabe, Zimbabwe, Texaco", linker=linker, **options)
        return [mention.entity for mention in found]

    assert kept(types=["Person"]) == ["Robert_Mugabe"]
    assert kept(types=["dbo:Place", "politician"]) == ["Robert_Mugabe", "Zimbabwe"]
    assert kept(exclude_types=["Place"]) == ["Robert_Mugabe", "Texaco"]
    assert kept(types=["Thing"], exclude_types=["Person"]) == ["Zimbabwe"]
    assert kept(types=["Person"], spans=[(0, 13), (15, 23)]) == ["Robert_Mugabe", None]
    with pytest.raises(QueryError, match="did you mean Person"):
        kept(types=["Persn"])


def test_the_command_filters_and_explains(engine):
    arguments = ["link", "--index", str(engine.index.folder), "--text", "Robert Mugabe of Zimbabwe, Texaco"]
    printed = CliRunner().invoke(
        main, [*arguments, "--types", "Person, Place", "--exclude-types=Country", "--json"]
    )
    (found,) = json.loads(printed.stdout)["mentions"]
    assert found["entity"] == "Robert_Mugabe"
    assert set(found["confidence"]["evidence"]) == {"name", "case", "types", "words", "coherence"}
    assert "coherence" in CliRunner().invoke(main, [*arguments, "--explain"]).stdout


def test_a_long_text_is_linked_in_every_passage(engine):
    text = "Robert Mugabe left. " + "We saw Venus, Saturn and Mercury. " * 200 + "Then Mugabe spoke."
    expected = ["Robert_Mugabe", *["Venus", "Saturn", PLANET] * 200, "Robert_Mugabe"]
    assert [found.entity for found in engine.link(text)] == expected
    spans = [(found.start, found.end) for found in engine.link(text)]
    assert [found.entity for found in engine.link(text, spans=spans)] == expected


WORDS = ["Robert Mugabe", "Mugabe", "the", "US", "Mercury", "Ford", "Motor Company", "Mr", "WHO", "apple"]
WORDS += [".", "(", ")", "'s", "é", "中", "\n\n"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join), st.data())
def test_links_never_overlap_and_every_span_is_answered(engine, text, data):
    document = Document(engine.index, text, Pipeline("blank:en"))
    links = link(document, "context", threshold=0)
    assert all(end <= start for (_, end), (start, _) in pairwise(zip(links.starts, links.ends, strict=True)))
    assert ((links.scores > 0) & (links.scores <= 1)).all()
    if links.verdicts is not None:
        assert links.scores == pytest.approx(links.verdicts["sense"] * links.verdicts["worth"])
    assert (
        link(document, "context", threshold=0.4).starts.tolist() == links.starts[links.scores >= 0.4].tolist()
    )
    cuts = data.draw(st.lists(st.sets(st.integers(0, len(text)), min_size=2, max_size=2), max_size=5))
    spans = {tuple(sorted(cut)) for cut in cuts}
    answered = link(document, "context", spans=list(spans))
    assert sorted(zip(answered.starts, answered.ends, strict=True)) == sorted(spans)


def test_it_works_with_links_alone_and_without_spacy(make_index):
    folder = make_index(links=LINKS).folder
    code = (
        "import sys; from kbengine import Engine\n"
        "print(*(m.entity for m in Engine.open(sys.argv[1]).link('So Robert Mugabe left Zimbabwe.')))\n"
        "print('spacy' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["Robert_Mugabe", "Zimbabwe", "False"]
