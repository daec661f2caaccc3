"""What published thesauri hold: groups, retired concepts, qualifiers, and labels that texts inflect."""

import pytest
from support import write_dbpedia

import kbindex
from kbengine import Engine

EX = "http://example.org/v/"
THESAURUS = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <{EX}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix iso: <http://purl.org/iso25964/skos-thes#> .
:node a <http://zbw.eu/namespaces/zbw-extensions/Thsys> ; skos:prefLabel "geography" ; skos:narrower :wet .
:top a <http://www.yso.fi/onto/yso-meta/Hierarchy> ; skos:prefLabel "objects" .
:group a iso:ConceptGroup ; skos:prefLabel "zoology" ; skos:member :bird .
:array a skos:Collection ; skos:prefLabel "machines" ; skos:member :hoist .
:wet skos:prefLabel "wetland" .
:swamp skos:prefLabel "swamp" ; owl:deprecated true ; dct:isReplacedBy :wet .
:mire rdfs:label "mire" ; skos:altLabel "quagmire" ; owl:deprecated true ; dct:isReplacedBy :swamp .
:bare dct:isReplacedBy :mire .
:fen skos:prefLabel "fen" ; skos:broader :swamp ; owl:deprecated false .
:gone skos:prefLabel "phlogiston" ; owl:deprecated true .
:away skos:prefLabel "aether" ; owl:deprecated true ; dct:isReplacedBy <http://example.org/elsewhere> .
:hen skos:prefLabel "hen" ; dct:isReplacedBy :egg . :egg skos:prefLabel "egg" ; dct:isReplacedBy :hen .
:bird skos:prefLabel "crane (bird)" . :hoist skos:prefLabel "hoist" ; skos:altLabel "jib (arm)" .
:sail skos:prefLabel "sail" ; skos:altLabel "jib" .
"""
ENGLISH = "central bank,interest rate,libraries,leaf,child,new,universe,good,gate,aid,Wales,tax,taxes,build"


def build(folder, name, content, *dumps, language="en"):
    (folder / name).write_text(content, "utf-8")
    kbindex.build([folder / name, *dumps], folder / "kb", pipeline=f"blank:{language}")
    return Engine.open(folder / "kb")


def labels(folder, names, language="en"):
    return build(folder, "names.csv", "name\n" + names.replace(",", "\n"), language=language)


def linked(engine, text):
    found = [mention.entity.replace("_", " ") for mention in engine.link(text)]
    assert found == [mention.entity.replace("_", " ") for mention in engine.lookup(text)]
    assert [each.result for each in engine.link_many([text, text])] == [engine.link(text)] * 2
    return found


@pytest.fixture(scope="module")
def thesaurus(tmp_path_factory):
    return build(tmp_path_factory.mktemp("thesaurus"), "thesaurus.ttl", THESAURUS)


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return labels(tmp_path_factory.mktemp("english"), ENGLISH)


def test_annif_allows_a_notation_on_any_line(tmp_path):
    rows = f'<{EX}1>\t"new" wave\n<{EX}2>\tsatyr play\t82.2\n<{EX}3>\tfarce\n'
    index = build(tmp_path, "subjects.tsv", rows).index
    assert list(map(index.title, range(3))) == ['"new"_wave', "satyr_play", "farce"]


def test_groups_and_retired_concepts_are_not_assignable(thesaurus):
    index = thesaurus.index
    barred = {index.uri(entity).removeprefix(EX) for entity in (~index.assignable).nonzero()[0]}
    assert barred == {"node", "top", "group", "array", "gone", "away", "hen", "egg"}
    assert linked(thesaurus, "On geography, objects, zoology, machines, phlogiston, aether and a hen.") == []


def test_groups_serve_the_hierarchy(thesaurus):
    assert thesaurus.entity("wetland").categories == ("geography",)
    assert thesaurus.entity("hoist").categories == ("machines",)
    assert thesaurus.entity("zoology").uri == f"{EX}group"


def test_retired_concepts_lead_to_their_replacements(thesaurus):
    assert linked(thesaurus, "A swamp, a mire and two quagmires.") == ["wetland"] * 3
    assert {thesaurus.entity(EX + old).uri for old in ("swamp", "mire", "bare")} == {f"{EX}wet"}
    assert thesaurus.entity("fen").categories == ("wetland",)


def test_a_replacement_may_be_an_entity_of_the_dumps(tmp_path):
    content = THESAURUS + ":wet skos:exactMatch <http://dbpedia.org/resource/Paris> ."
    index = build(
        tmp_path, "thesaurus.ttl", content, write_dbpedia(tmp_path / "dumps", links=[("Paris", "Seine")])
    ).index
    assert index.identify(f"{EX}mire") == index.identify("Paris")


def test_qualifiers_may_be_left_out_but_a_whole_label_comes_first(thesaurus):
    assert linked(thesaurus, "Two cranes sat on the jib.") == ["crane (bird)", "sail"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Central banks raised interest rates", ["central bank", "interest rate"]),
        ("A library for children, under the leaves.", ["libraries", "child", "leaf"]),
        ("The Gates of Public Library Buildings", ["gate", "libraries"]),
        ("One tax, or two taxes?", ["tax", "taxes"]),
        ("The news from the university is of goods and a building.", []),
        ("Then Bill Gates spoke about AIDS and a wale.", []),
        ("The central\n\nbanks", []),
        ("", []),
    ],
)
def test_english_plurals(english, text, expected):
    assert linked(english, text) == expected


@pytest.mark.parametrize(
    ("language", "names", "text"),
    [
        ("de", "Öffentliches Gut,Straße,Steuer", "Mit öffentlichen Gütern wie Straßen steuern wir Steuern."),
        ("fr", "banque centrale,chevaux,porte", "Les banques centrales, un cheval qui portait des portes."),
        ("fi", "yleiset kirjastot,lapset,Helsinki", "Yleisissä kirjastoissa on lapsia myös Helsingissä."),
    ],
)
def test_other_languages(tmp_path, language, names, text):
    assert linked(labels(tmp_path, names, language), text) == names.split(",")


def test_a_long_label_beats_its_parts(tmp_path):
    engine = labels(tmp_path, "Foods,Safety,Food safety")
    assert linked(engine, "We care about food safety. " * 40) == ["Food safety"] * 40


def test_extra_names_inflect_and_blocks_hold(english, tmp_path):
    (tmp_path / "more.csv").write_text("name\nzorbex (glue)\n")
    (tmp_path / "never.csv").write_text("name\nleaves\nchild\n")
    engine = Engine.open(english.index.folder, names=tmp_path / "more.csv", block=tmp_path / "never.csv")
    assert linked(engine, "Two zorbexes, a leaf, leaves and children.") == ["zorbex (glue)", "leaf"]
    assert engine.index.assignable.tolist() == [True] * len(engine.index)
