import bz2
import json
import re
import shutil

import polars as pl
import pytest
from building import built
from sql_dumps import table_dump, write_sql
from support import DBO, SAMPLE, TYPE, resource, write_dbpedia
from xml_dumps import write_xml

import kbindex
from kbengine import Engine
from kbengine.render.html import fragment
from kbengine.results import Fact
from kbindex.errors import DumpError, UnknownEntityError
from kbindex.ingest.budget import Budget
from kbindex.ingest.descriptions import first_sentences
from kbindex.readers.records import GEO, XSD

WD = "http://www.wikidata.org/entity/"
IDS = {"Belgium": 31, "Brussels": 239, "Belgie": 5, "Universe": 1, "Q1": 77, "Atlantis": 25373}
FACTS = [
    ("Belgium", f"{DBO}capital", resource("Bruxelles")),
    ("Belgium", f"{DBO}capital", resource("Brussels")),
    ("Belgium", "http://dbpedia.org/property/capital", resource("Brussels")),
    ("Belgium", f"{DBO}foundingDate", f'"1830-10-04"^^<{XSD}date>'),
    ("Belgium", f"{DBO}populationTotal", f'"11250585"^^<{XSD}nonNegativeInteger>'),
    ("Belgium", f"{DBO}revenue", '"2.5E9"^^<http://dbpedia.org/datatype/usDollar>'),
    ("Brussels", f"{GEO}lat", f'"50.85"^^<{XSD}float>'),
    # None of the rest is kept.
    ("Belgium", f"{DBO}neighbour", resource("Atlantis")),
    ("Belgium", f"{DBO}motto", '"Unity makes strength"@en'),
    ("Belgium", f"{DBO}wikiPageLength", f'"99"^^<{XSD}integer>'),
    ("Belgium", "http://dbpedia.org/property/imageWidth", f'"200"^^<{XSD}integer>'),
    ("Belgium", f"{DBO}area", f'"1\\" . <a> <b> \\"2"^^<{XSD}double>'),
    ("Belgie", f"{DBO}capital", resource("Universe")),
    ("Atlantis", f"{DBO}capital", resource("Brussels")),
]


def write_dumps(folder):
    write_dbpedia(
        folder,
        links=[("Belgium", "Brussels"), ("Brussels", "Belgium"), ("Universe", "Q1"), ("Q1", "Belgium")],
        redirects=[("Bruxelles", "Brussels"), ("Belgie", "Belgium")],
        abstracts=[("Belgium", "Belgium (Dutch: België) is a <b>country</b> in Europe. It is flat.")],
    )
    same = [
        f"{resource(page)} <http://www.w3.org/2002/07/owl#sameAs> <{WD}Q{n}> .\n" for page, n in IDS.items()
    ]
    (folder / "interlanguage_links_en.ttl").write_text("".join(same))
    # Every other line has tabs, which the parser reads in another way.
    lines = [" \t"[n % 2].join([resource(s), f"<{p}>", o, ".\n"]) for n, (s, p, o) in enumerate(FACTS)]
    (folder / "mappingbased_objects_en.ttl").write_text("".join(lines))
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("facts")
    return built(write_dumps(root / "dumps"), root).folder


@pytest.fixture(scope="module")
def engine(folder):
    with Engine.open(folder) as engine:
        yield engine


def values(engine, query):
    return sorted(row["x"]["value"] for row in engine.sparql(query)["results"]["bindings"])


def test_an_entity_has_its_id_description_and_facts(engine):
    found, brussels = engine.entity("Belgium"), "http://dbpedia.org/resource/Brussels"
    assert (found.wikidata, found.description) == ("Q31", "Belgium is a <b>country</b> in Europe.")
    assert found.facts == (
        Fact("capital", "Brussels", f"{DBO}capital", brussels),
        Fact("capital", "Brussels", "http://dbpedia.org/property/capital", brussels),
        Fact("founding date", "1830-10-04", f"{DBO}foundingDate"),
        Fact("population total", "11250585", f"{DBO}populationTotal"),
        Fact("revenue", "2.5E9", f"{DBO}revenue", unit="us dollar"),
    )
    assert len(found.facts_by_property()["capital"]) == 1


def test_ids_and_facts_make_no_entities_and_are_counted(engine):
    info = engine.info()
    assert [info.counts[name] for name in ("entities", "wikidata_ids", "descriptions", "facts")] == [
        4,
        4,
        1,
        6,
    ]
    assert {"Wikidata ids", "Facts about entities"} <= {each.name for each in info.features if each.supported}


@pytest.mark.parametrize(
    "name", ["Q31", " q31", "wd:Q31", f"<{WD}Q31>", "https://www.wikidata.org/wiki/Q31#P36"]
)
def test_an_id_names_its_entity(engine, name):
    assert engine.entity(name).entity == "Belgium"


def test_a_page_titled_like_an_id_stays_reachable(engine):
    assert [engine.entity(name).entity for name in ("Q1", "Q77", "wd:Q1")] == ["Q1", "Q1", "Universe"]


@pytest.mark.parametrize("name", ["Q5", "Q25373", "Q99999999999999"])
def test_ids_of_redirects_and_of_missing_pages_name_nothing(engine, name):
    with pytest.raises(UnknownEntityError):
        engine.entity(name)


def test_mentions_carry_the_id(engine):
    assert [each.wikidata for each in engine.lookup("Belgium and Bruxelles")] == ["Q31", "Q239"]
    assert [each.wikidata for each in engine.link("Belgium", spans=[(0, 7)])] == ["Q31"]


def test_sparql_joins_ids_and_facts_after_a_pack_too(folder, tmp_path):
    kbindex.pack(tmp_path / "kb.kbpack", folder)
    kbindex.unpack(tmp_path / "kb.kbpack", tmp_path / "kb")
    query = (
        "SELECT ?x { [] owl:sameAs wd:Q31; dbp:capital [ geo:lat ?lat; owl:sameAs ?x ] FILTER(?lat > 50) }"
    )
    with Engine.open(tmp_path / "kb") as engine:
        assert values(engine, query) == [f"{WD}Q239"]
        assert len(engine.entity("Q31").facts) == 5


def test_the_page_shows_them_as_text(engine):
    html = fragment("entity", engine.entity("Belgium"))
    assert "a &lt;b&gt;country" in html and "2.5E9 us dollar" in html and "/wiki/Q31" in html


def test_little_memory_gives_the_same_index(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(Budget, "rows", lambda _, size: 2 if size in (300, 1200, 2000) else 1000)
    index = built(write_dumps(tmp_path / "dumps"), tmp_path)
    whole = kbindex.Index.open(folder)
    assert (index.fingerprint, set(index.triples)) == (whole.fingerprint, set(whole.triples))


@pytest.mark.parametrize("tables", [["page_props"], ["page_props", "page"]])
def test_page_props_gives_ids_beside_an_xml_dump(tmp_path, tables):
    pages = {"Belgium": "'''Belgium''' is a state. See [[Ghent]].", "Ghent": "A city."}
    dumps = write_xml(tmp_path / "dumps" / "enwiki.xml", pages, [("Gent", "Ghent")]).parent
    rows = [(1, "wikibase_item", "Q31"), (2, "wikibase-shortdesc", "Q9"), (3, "wikibase_item", "Q7")]
    (dumps / "props.sql").write_bytes(table_dump("page_props", ["pp_page", "pp_propname", "pp_value"], rows))
    if "page" in tables:
        shutil.copy(next(write_sql(tmp_path / "sql", pages, [], [("Gent", "Ghent")]).glob("*-page.*")), dumps)
    facts = built(dumps, tmp_path).facts
    assert [facts.wikidata(0), facts.wikidata(1), facts.description(0)] == [
        "Q31",
        None,
        "Belgium is a state.",
    ]


def test_page_props_needs_some_source_of_page_ids(tmp_path):
    dumps = write_dbpedia(tmp_path / "dumps", links=[("A", "B")])
    (dumps / "props.sql").write_bytes(table_dump("page_props", ["pp_page", "pp_propname"], [(1, "x")]))
    with pytest.raises(DumpError, match=r"add page\.sql\.gz"):
        built(dumps, tmp_path)


@pytest.mark.parametrize(
    ("sentence", "rest"),
    [
        ("John F. Kennedy Jr. Park lies in St. Louis, U.S. state of Missouri.", " It is small."),
        ("Roe v. Wade was decided in 1973.", " Élan followed."),
        ("東京は日本の首都である。", "人口が多い。"),
        ("It has no stop at all, but it ends", "\n\nAnother paragraph."),
        ("It began in the 1970s.", " Then it grew."),
        ("", "Events\n\nRome fell."),
    ],
)
def test_first_sentences(sentence, rest):
    assert first_sentences(pl.Series([sentence + rest])).to_list() == [sentence]


def test_anchors_without_their_repeats_get_counts_from_inlinks(tmp_path, demo_folder):
    dumps = shutil.copytree(SAMPLE, tmp_path / "dumps")
    lines = (dumps / "anchor_text_en.ttl").read_text("utf-8").splitlines(keepends=True)
    (dumps / "anchor_text_en.ttl").write_text("".join(sorted({x for x in lines if x[0] != "#"})), "utf-8")
    kbindex.build(dumps, tmp_path / "kb", pipeline="blank:en")
    with Engine.open(tmp_path / "kb") as engine, Engine.open(demo_folder) as whole:
        info, real = engine.info(), whole.info()
        assert info.counts["names"] == real.counts["names"]
        assert engine.index.senses_of("France").links.sum() >= engine.entity("France").inlinks // 2 > 1
        assert {"Paris", "France"} <= {each.entity for each in engine.link("Paris is the capital of France.")}
    assert any("estimated from inlinks" in note for note in info.notes) and not real.notes
    priors = [each.supported for report in (info, real) for each in report.features if "priors" in each.name]
    assert priors == [False, True]


def test_real_facts_equal_those_of_a_plain_parser(shared, tmp_path):
    file = shared / "kb/dbpedia-facts/mappingbased_objects_en.ttl.bz2"
    index = built([SAMPLE, file], tmp_path)
    uris = {index.uri(entity): entity for entity in range(len(index))}
    expected = set()
    for line in bz2.decompress(file.read_bytes()).decode().splitlines():
        subject, predicate, other = re.findall("<([^>]*)>", line)
        if subject in uris and (target := index.find(other.partition("/resource/")[2])) not in (
            None,
            uris[subject],
        ):
            expected.add((uris[subject], predicate, target))
    stored = {(entity, *fact[:2]) for entity in range(len(index)) for fact in index.facts.of(entity)}
    assert stored == expected and len(stored) > 20


def test_wikidata_facts_are_resolved_labelled_and_comparable(tmp_path):
    def claim(kind, value):
        snak = {"snaktype": "value", "datavalue": {"type": kind, "value": value}}
        return {"mainsnak": snak, "rank": "normal"}

    claims = {
        "P36": [
            claim("wikibase-entityid", {"entity-type": "item", "numeric-id": n, "id": f"Q{n}"})
            for n in (239, 5)
        ],
        "P2046": [claim("quantity", {"amount": "+30528", "unit": f"{WD}Q712226"})],
        "P625": [claim("globecoordinate", {"latitude": 50.5, "longitude": 4.5, "globe": f"{WD}Q2"})],
    }
    item = {
        "type": "item",
        "id": "Q31",
        "claims": claims,
        "sitelinks": {"enwiki": {"site": "enwiki", "title": "Belgium"}},
    }
    dumps, owl = write_dumps(tmp_path / "dumps"), "http://www.w3.org/2002/07/owl#"
    (dumps / "wikidata.json").write_text(f"[\n{json.dumps(item)}\n]\n")
    (dumps / "ontology.nt").write_text(
        f"<{DBO}Place> <{TYPE}> <{owl}Class> .\n<{DBO}capitalCity> <{owl}equivalentProperty> <{WD}P36> .\n"
    )
    with Engine.open(built(dumps, tmp_path).folder) as engine:
        assert [fact.value for fact in engine.entity("Q31").facts_by_property()["capital city"]] == [
            "Brussels"
        ]
        query = "SELECT ?x { [] wdt:P2046 ?area; geo:long ?x; geo:lat ?lat FILTER(?area > 3e4 && ?lat > 50) }"
        assert values(engine, query) == ["4.5"]
