import gzip

import pytest
import rdflib
from support import SAMPLE, write_dbpedia

import kbindex
from kbengine import Engine
from kbindex.errors import DumpError, UnknownEntityError

EX = "http://example.org/v/"
PREFIXES = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <{EX}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix dbr: <http://dbpedia.org/resource/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
SKOS = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; skos:prefLabel "Workshop"@en .
:tool skos:prefLabel "hand tool"@en, "työkalu"@fi ; skos:narrower :plane ; skos:inScheme :scheme .
:saw skos:prefLabel "fret saw"@en-GB ; skos:altLabel "jigsaw"@en, "lehtisaha"@fi ;
  skos:hiddenLabel "fretsaw" ; skos:broader :tool ; skos:definition "A hand tool for curves."@en .
:plane skos:prefLabel "plane"@en .
:aircraft__1 rdfs:label "plane"@en ; :madeWith :saw .
:awl xl:prefLabel [ xl:literalForm "bradawl"@en ] .
:capital skos:prefLabel "City of Lamps"@en ; skos:exactMatch dbr:Paris ; skos:broader :tool .
:lost skos:prefLabel "Zorbia"@en ; skos:exactMatch dbr:No_such_page .
"""
LONG = "Office for the Study of Very Long Names, Titles and Other Labels"
TABLE = f"""name,uri,aliases,type,description,broader
Zorbex,{EX}zorbex,ZX-9|Big Z,product line,A glue.,\uff21DHESIVES
Adhesives,,,,,
IT,{EX}it,,,,
"{LONG}",{EX}office,737,,,
"""


def build(folder, name, content, *dumps, pipeline="blank:en"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    kbindex.build([folder / name, *dumps], folder / "kb", pipeline=pipeline)
    return Engine.open(folder / "kb")


def found(mentions):
    return [(mention.text, mention.uri.removeprefix(EX)) for mention in mentions]


@pytest.fixture(scope="module")
def skos(tmp_path_factory):
    return build(tmp_path_factory.mktemp("skos"), "tools.ttl", SKOS)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return build(tmp_path_factory.mktemp("table"), "names.csv", TABLE)


def test_labels_of_the_language_are_names(skos):
    text = "A Jigsaw, a fretsaw, a lehtisaha, a bradawl and a hand tool in the Workshop."
    expected = [("Jigsaw", "saw"), ("fretsaw", "saw"), ("bradawl", "awl"), ("hand tool", "tool")]
    assert found(skos.link(text)) == found(skos.lookup(text)) == expected
    assert skos.link(text)[0].entity == "fret_saw"


def test_relations_become_links_and_categories(skos):
    saw = skos.entity("fret saw")
    assert (saw.uri, saw.categories, saw.inlinks) == (f"{EX}saw", ("hand_tool",), 2)
    assert skos.entity(f"<{EX}plane>").categories == ("hand_tool",)
    assert skos.related("fret_saw", f"{EX}plane").score > skos.related("fret_saw", "bradawl").score == 0
    assert skos.sparql(f"ASK {{ <{EX}aircraft__1> <{EX}madeWith>/skos:broader <{EX}tool> }}")["boolean"]


def test_a_shared_label_is_two_concepts(skos):
    assert skos.entity(f"{EX}aircraft__1").entity == skos.entity(f"{EX}plane").entity == "plane"
    assert skos.related(f"{EX}plane", f"{EX}aircraft__1").b_uri == f"{EX}aircraft__1"
    with pytest.raises(UnknownEntityError, match="names 2 concepts"):
        skos.entity("plane")


@pytest.mark.parametrize("syntax", ["xml", "nt"])
def test_syntaxes_give_one_index(skos, tmp_path, syntax):
    content = rdflib.Graph().parse(data=SKOS).serialize(format=syntax).encode()
    assert build(tmp_path, "tools.gz", gzip.compress(content)).index.fingerprint == skos.index.fingerprint
    with pytest.raises(DumpError, match="not valid RDF"):
        build(tmp_path, "cut", content.rstrip().removesuffix(b"</rdf:RDF>").removesuffix(b"."))


def test_the_pipeline_chooses_the_language(tmp_path):
    engine = build(tmp_path, "tools.ttl", SKOS, pipeline="blank:fi")
    assert found(engine.link("lehtisaha, jigsaw, työkalu")) == [("lehtisaha", "saw"), ("työkalu", "tool")]
    with pytest.raises(DumpError, match="no concept has a label in 'de'; it has en, en-gb, fi"):
        build(tmp_path, "tools.ttl", SKOS, pipeline="blank:de")


def test_an_external_entity_is_never_read(tmp_path):
    (tmp_path / "other.txt").write_text("elsewhere")
    xml = f"""<!DOCTYPE rdf:RDF [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>
    <rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:skos="{rdflib.SKOS}">
    <skos:Concept rdf:about="{EX}a"><skos:prefLabel>&e;</skos:prefLabel></skos:Concept></rdf:RDF>"""
    with pytest.raises(DumpError, match="not valid RDF"):
        build(tmp_path, "v.rdf", xml)


def test_beside_dumps_matches_merge_and_own_names_win(tmp_path, demo_index):
    engine = build(tmp_path, "tools.ttl", SKOS + ':ship skos:prefLabel "France"@en .', SAMPLE)
    assert len(engine.index) == len(demo_index) + 7
    assert engine.entity(f"{EX}capital").entity == "Paris"
    assert "hand_tool" in engine.entity("Paris").categories
    text = "From the City of Lamps the France sailed to Zorbia."
    paris = "http://dbpedia.org/resource/Paris"
    expected = [("City of Lamps", paris), ("France", "ship"), ("Zorbia", "lost")]
    assert found(engine.link(text)) == found(engine.lookup(text)) == expected


def test_a_table_is_linked_whatever_the_length_or_wording(table):
    text = f"The {LONG} says it wants ZX 9 for IT and the 737."
    expected = [(LONG, "office"), ("ZX 9", "zorbex"), ("IT", "it"), ("737", "office")]
    assert found(table.link(text)) == found(table.lookup(text)) == expected
    zorbex = table.entity("Big Z")
    assert (zorbex.types, zorbex.categories) == (("ProductLine", "Thing"), ("Adhesives",))
    assert table.entity("adhesives").uri == "urn:kbindex:name:Adhesives"


@pytest.mark.parametrize(
    "content",
    [
        f"<{EX}1>\tglue\t1.1\n<{EX}2>\tnail\n",
        f"uri,notation,label_fi,label_en\n{EX}1,,liima,glue\n{EX}2,,naula,nail\n",
        f"\ufeffOur terms\r\n\r\nLabel;URI\r\nglue;{EX}1\r\n;\r\nnail;{EX}2\r\n",
    ],
)
def test_tables_with_no_links_answer_every_query(tmp_path, content):
    engine = build(tmp_path, "terms.tsv", content)
    assert engine.index.linking_pages == 0
    assert found(engine.link("Use glue or a nail.")) == [("glue", "1"), ("nail", "2")]
    assert (engine.related("glue", "nail").score, engine.nearest("glue")) == (0, ())
    assert engine.similarity("Use the glue.", "Use the glue.").score == pytest.approx(1)
    assert engine.similarity("The glue.", "A nail.").score == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,broader\na,b\n", "line 2: the broader concept 'b' has no row"),
        ("name,uri\na,12\n", "line 2: '12' is not a URI"),
        ("name\n", "no rows"),
        ("name\ncafé\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_tables_are_refused(tmp_path, content, message):
    with pytest.raises(DumpError, match=f"names.csv: {message}"):
        build(tmp_path, "names.csv", content)


def test_a_capitalised_name_leaves_the_plain_word_to_the_dumps(tmp_path):
    links = [("Apple", "Pear"), ("Pear", "Apple"), ("Apple_(band)", "Pear"), ("Pear_(band)", "Pear")]
    table = f"name,uri,entity\nApple,,Apple\nPear,{EX}pear,\n"
    engine = build(tmp_path, "n.csv", table, write_dbpedia(tmp_path / "dumps", links=links))
    apple, pear = (f"http://dbpedia.org/resource/{title}" for title in ("Apple", "Pear"))
    assert found(engine.lookup("apple, pear, Pear")) == [("apple", apple), ("pear", pear), ("Pear", "pear")]


def test_lookup_finds_a_name_that_is_tagged_as_a_verb(tmp_path, tagger):
    engine = build(tmp_path, "n.csv", f"name,uri\nwelding,{EX}1\n", pipeline=tagger)
    assert found(engine.lookup("They were welding the pipes.")) == [("welding", "1")]


def test_a_stop_word_is_a_name_only_by_its_capital(tmp_path):
    engine = build(tmp_path, "n.csv", f"name,uri\nWill,{EX}1\n")
    assert (
        found(engine.lookup("So Will will go.")) == found(engine.link("So Will will go.")) == [("Will", "1")]
    )
