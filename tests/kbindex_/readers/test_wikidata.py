"""Wikidata's JSON dump beside a wiki."""

import bz2
import gzip
import json
import random
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

import networkx as nx
import polars as pl
import pytest
from building import built, input_named, memberships
from support import SAMPLE
from xml_dumps import write_xml

import kbindex
from kbengine import Engine
from kbindex.errors import DumpError
from kbindex.ingest.item_types import nearest_classes
from kbindex.readers.records import BadLines, ReadOptions, RecordKind, Unusable
from kbindex.readers.streams import head
from kbindex.readers.survey import survey
from kbindex.readers.wikidata import cache, dump
from kbindex.readers.wikidata.main_classes import main_classes

WD = "http://www.wikidata.org/entity/"
JULIAN = f"{WD}Q1985786"


def claim(value, rank="normal"):
    """A number stands for an item, and None for an unknown value."""
    if isinstance(value, int):
        value = {"entity-type": "item", "numeric-id": value, "id": f"Q{value}"}
    snak = {"snaktype": "value", "datavalue": {"value": value}} if value else {"snaktype": "somevalue"}
    return {"mainsnak": snak, "rank": rank}


def terms(**texts):
    return {language: {"language": language, "value": text} for language, text in texts.items()}


def item(number, title=None, wiki="enwiki", badges=(), rest=(), **claims):
    links = {wiki: {"site": wiki, "title": title, "badges": list(badges)}} if title else {}
    claims = {name: given if isinstance(given, list) else [claim(given)] for name, given in claims.items()}
    return {"type": "item", "id": f"Q{number}", "claims": claims, "sitelinks": links, **dict(rest)}


def aka(language, *names):
    return {"aliases": {language: [{"language": language, "value": name} for name in names]}}


def as_dump(entities, **options):
    return "[\n" + ",\n".join(json.dumps(entity, **options) for entity in entities) + "\n]\n"


def write(folder, entities):
    (path := folder / "wikidata.json").write_text(as_dump(entities, separators=(",", ":")))
    return path


def read(path, wiki="enwiki", **options):
    rows = defaultdict(list)
    for batch in dump.beside(dump.recognise(path, head(path)), wiki).read(ReadOptions(**options)):
        if isinstance(batch, BadLines):
            rows["bad"] += batch.lines.to_list()
        else:
            rows[batch.kind] += batch.frame.rows()
    return rows


def values(folder, *claims):
    facts = read(write(folder, [item(1, "A", P1=list(claims))]))[RecordKind.FACTS]
    return [number or (value, datatype.rpartition("#")[2]) for *_, number, value, datatype in facts]


ENTITIES = [
    item(
        42,
        "Douglas Adams",
        P31=5,
        P106=[claim(900), claim(515)],
        P19=350,
        P2048={"amount": "+1.96", "unit": f"{WD}Q11573"},
        rest={"descriptions": terms(en="English writer", fr="écrivain"), **aka("mul", "Noël Adams")},
    ),
    item(350, "Cambridge", P31=911, P106=900),
    item(7, "Ada Lovelace", P31=5),
    item(8, "Adams", P31=515, rest=aka("en", "Unmarked")),
    item(9, "Cambridge", badges=["Q70893996"], P31=5, rest=aka("en", "Marked")),
    item(10, "Elsewhere", P31=5),
    item(900, P279=36180),
    item(911, P279=902),
    item(902, P279=[claim(911), claim(515), claim(5, "deprecated")]),
    item(515, P279=43229),
    item(11573, P5061={"text": "m", "language": "en"}, rest={"labels": terms(en="metre")}),
    {"type": "property", "id": "P19", "labels": terms(en="place of birth")},
    {"type": "property", "id": "P2048", "labels": terms(mul="height")},
]
PAGES = {"Douglas_Adams": "Born in [[Cambridge]].", "Cambridge": "[[Douglas Adams]]", "Ada_Lovelace": "Hm."}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wikidata")
    wiki = write_xml(folder / "wiki.xml", PAGES, [("Adams", "Douglas_Adams")])
    kbindex.build([wiki, write(folder, ENTITIES)], folder / "kb", pipeline="blank:en")
    return folder / "kb"


def test_types_come_through_classes_that_have_no_page(folder):
    index = kbindex.Index.open(folder)
    expected = {("Douglas_Adams", "Writer"), ("Cambridge", "City"), ("Ada_Lovelace", "Person")}
    assert memberships(index, index.classes) == expected
    assert index.manifest.notes == []


def test_types_and_wpath_need_no_ontology_file(folder):
    engine = Engine.open(folder)
    found = engine.link("Douglas Adams left Cambridge.", types=["Person"])
    assert [mention.text for mention in found] == ["Douglas Adams"]
    near, far = (engine.related("Writer", other, measure="wpath").score for other in ("Person", "City"))
    assert 1 > near > far > 0


def test_sparql_knows_the_mapped_types_and_their_hierarchy(folder):
    def found(pattern):
        rows = Engine.open(folder).sparql(f"SELECT ?s {{ ?s {pattern} }}")["results"]["bindings"]
        return sorted(row["s"]["value"].rpartition("/")[2] for row in rows)

    assert found("a dbo:Writer") == ["Douglas_Adams"]
    assert found("a/rdfs:subClassOf* dbo:Person") == ["Ada_Lovelace", "Douglas_Adams"]


def test_a_redirect_gives_its_target_nothing(folder):
    engine = Engine.open(folder)
    found = engine.lookup("Noël Adams, Unmarked and Marked.")
    assert [mention.text for mention in found] == ["Noël Adams"]
    index = kbindex.Index.open(folder)
    assert [index.facts.wikidata(index.resolve(title)) for title in PAGES] == ["Q42", "Q350", "Q7"]


def test_facts_are_stored_with_the_labels_of_properties_and_units(folder):
    index = kbindex.Index.open(folder)
    facts, adams = index.facts, index.resolve("Douglas_Adams")
    shown = {(facts.label(name), value, unit and facts.label(unit)) for name, value, unit in facts.of(adams)}
    assert shown == {("place of birth", index.resolve("Cambridge"), None), ("height", "1.96", "metre")}
    assert facts.description(adams) == "English writer"


def test_an_ontology_file_gives_its_equivalences_and_wikidata_adds_no_page(tmp_path):
    (tmp_path / "ontology.ttl").write_text(
        "@prefix : <http://dbpedia.org/ontology/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        f":Person a owl:Class . :CollegeTown a owl:Class; owl:equivalentClass <{WD}Q902> ."
    )
    write_xml(tmp_path / "wiki.xml", PAGES)
    write(tmp_path, ENTITIES)
    index = built(tmp_path, tmp_path, partial=True)
    assert set(index.titles) == set(PAGES)
    expected = {("Douglas_Adams", "Person"), ("Cambridge", "CollegeTown"), ("Ada_Lovelace", "Person")}
    assert memberships(index, index.classes) == expected


@pytest.mark.parametrize(("wiki", "language"), [("frwiki", "fr"), ("simplewiki", "en"), ("nowiki", "nb")])
def test_the_wiki_chooses_the_sitelink_and_the_language(tmp_path, wiki, language):
    rest = {"labels": terms(de="Fremd", mul="Any", **{language: "Own"})}
    entities = [item(1, "A", wiki, rest=rest), item(2, "B", wiki, rest={"labels": terms(mul="Any")})]
    found = survey(
        [write(tmp_path, [*entities, item(3, "C")]), write_xml(tmp_path / "w.xml", PAGES, wiki=wiki)]
    )
    batches = found.sources[-1].read(ReadOptions(language=found.language))
    rows = {batch.kind: batch.frame.rows() for batch in batches}
    assert rows == {
        RecordKind.WIKIDATA_IDS: [("A", 1), ("B", 2)],
        RecordKind.ALIASES: [("A", "Own"), ("B", "Any")],
    }


def test_only_the_best_rank_counts(tmp_path):
    assert values(tmp_path, claim(1), claim(2, "preferred"), claim(3, "preferred"), claim(4)) == [2, 3]
    assert values(tmp_path, claim(1, "deprecated"), claim(2), claim(None), claim("text")) == [2]
    assert values(tmp_path, claim(1), claim(None, "preferred")) == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"entity-type": "item", "numeric-id": 5}, 5),
        ({"entity-type": "item", "id": "Q5"}, 5),
        ({"entity-type": "property", "numeric-id": 5, "id": "P5"}, None),
        ({"entity-type": "form", "id": "L5-F1"}, None),
        ({"time": "+00000001952-03-11T00:00:00Z", "precision": 11}, ("1952-03-11", "date")),
        ({"time": "+1952-03-11T00:00:00Z", "precision": 10}, ("1952-03", "gYearMonth")),
        ({"time": "+1952-01-01T00:00:00Z", "precision": 9}, ("1952", "gYear")),
        ({"time": "+1952-00-00T00:00:00Z", "precision": 11}, ("1952", "gYear")),
        ({"time": "+1952-02-30T00:00:00Z", "precision": 11}, ("1952-02", "gYearMonth")),
        ({"time": "+1901-00-00T00:00:00Z", "precision": 7}, None),
        ({"time": "-0044-00-00T00:00:00Z", "precision": 9}, ("-0043", "gYear")),
        (
            {"time": "-0044-03-15T00:00:00Z", "precision": 11, "calendarmodel": JULIAN},
            ("-0043-03-13", "date"),
        ),
        ({"time": "+1582-10-05T00:00:00Z", "precision": 11, "calendarmodel": JULIAN}, ("1582-10-15", "date")),
        ({"time": "+1700-02-29T00:00:00Z", "precision": 11, "calendarmodel": JULIAN}, ("1700-03-11", "date")),
        ({"amount": "-0.50", "unit": "1"}, ("-0.50", "decimal")),
        ({"latitude": "50.5", "longitude": 1e-5, "globe": f"{WD}Q2"}, ("Point(0.00001 50.5)", "wktLiteral")),
        ({"latitude": 0, "longitude": 10, "precision": None}, ("Point(10 0)", "wktLiteral")),
        ({"latitude": 1, "longitude": 2, "globe": f"{WD}Q405"}, None),
    ],
)
def test_values(tmp_path, value, expected):
    assert values(tmp_path, claim(value)) == [expected] * bool(expected)


LAYOUTS = {
    "spaces": as_dump(ENTITIES) + "  ",
    "sorted keys": as_dump(ENTITIES, sort_keys=True, ensure_ascii=False),
    "no closing bracket": as_dump(ENTITIES).removesuffix("\n]\n") + ",\n",
    "lines": "\n".join(map(json.dumps, ENTITIES)),
    "Windows": "\ufeff" + as_dump(ENTITIES).replace("\n", "\r\n"),
    "odd entities": as_dump(
        [
            *ENTITIES,
            {"type": "lexeme", "id": "L1", "lemmas": terms(en="enwiki"), "claims": {"P279": [claim(1)]}},
            {"id": "Q90", "labels": terms(en="enwiki"), "sitelinks": [], "claims": []},
            item(91, "Douglas Adams", "enwikiquote", P31=5),
        ]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same(tmp_path, layout):
    (path := tmp_path / "other.gz").write_bytes(gzip.compress(LAYOUTS[layout].encode()))
    found, expected = read(path, chunk_bytes=500), read(write(tmp_path, ENTITIES))
    assert found.keys() == expected.keys()
    assert all(set(found[kind]) == set(expected[kind]) for kind in expected)


def test_maps_may_be_empty_lists_or_absent(tmp_path):
    empty = item(1, "A", rest={name: [] for name in ("claims", "labels", "descriptions", "aliases")})
    bare = {"id": "Q2", "sitelinks": {"enwiki": {"title": "B"}}}
    assert read(write(tmp_path, [empty, bare])) == {RecordKind.WIKIDATA_IDS: [("A", 1), ("B", 2)]}


def test_a_broken_line_is_counted_and_a_cut_file_refused(tmp_path):
    (path := tmp_path / "cut.json").write_text(as_dump(ENTITIES)[:-20])
    with pytest.raises(DumpError, match=r"cut\.json: cut short"):
        read(path)
    rows = read(path, partial=True)
    assert (len(rows["bad"]), len(rows[RecordKind.WIKIDATA_IDS])) == (1, 5)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (json.dumps(ENTITIES), "one entity on each line"),
        (json.dumps(ENTITIES, indent=1), "one entity on each line"),
        (json.dumps({"entities": {"Q42": ENTITIES[0]}}), "one entity on each line"),
        (f"<{WD}Q1> <http://www.wikidata.org/prop/direct/P31> <{WD}Q5> .", "which page an item has"),
        ("wikibase:Dump a schema:Dataset .", "give the JSON dump"),
    ],
    ids=["one line", "indented", "API", "truthy", "Turtle"],
)
def test_other_forms_get_a_reason(tmp_path, content, reason):
    with pytest.raises(Unusable, match=reason):
        dump.recognise(tmp_path, content.encode())


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("KBINDEX_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(cache, "SMALLEST_KEPT", 0)
    return tmp_path / "home" / "wikidata"


def test_the_result_is_kept_for_one_file_and_wiki(tmp_path, kept, monkeypatch):
    path = write(tmp_path, ENTITIES)
    first = read(path)
    with monkeypatch.context() as patch:
        patch.setattr(dump, "chunks", None)
        assert read(path) == first
    assert RecordKind.WIKIDATA_IDS not in read(path, "frwiki")
    assert read(write(tmp_path, [item(1, "A")])) == {RecordKind.WIKIDATA_IDS: [("A", 1)]}
    assert len(list(kept.iterdir())) == 1


def test_an_unfinished_damaged_or_unwritable_cache_changes_nothing(tmp_path, kept, monkeypatch):
    path = write(tmp_path, ENTITIES)
    batches = dump.recognise(path, head(path)).read(ReadOptions())
    next(batches)
    whole = read(path)  # while the other reading holds the folder
    batches.close()
    assert read(path) == whole
    next(kept.glob("*/*.parquet")).write_bytes(b"")
    assert read(path) == whole
    monkeypatch.setenv("KBINDEX_HOME", str(path))
    assert read(path) == whole


@pytest.mark.parametrize("seed", range(5))
def test_nearest_classes_agree_with_networkx(seed):
    graph = nx.gnm_random_graph(60, 90, seed, directed=True)
    mapped = random.Random(seed).sample(range(60), 6)
    expected = set()
    for node in graph:
        above = {other: far for other, far in nx.shortest_path_length(graph, node).items() if other in mapped}
        expected |= {(node, other) for other, far in above.items() if far == min(above.values())}
    edges = pl.DataFrame(list(graph.edges), ["item", "parent"], orient="row")
    assert set(nearest_classes(edges, pl.DataFrame({"item": mapped, "class": mapped})).rows()) == expected


def test_the_main_classes_have_the_ontologys_parents(shared):
    from kbindex.readers.dbpedia import ontology

    path = shared / "kb/dbpedia-en/ontology-2018.12.28.owl.bz2"
    batches = ontology.recognise(path, head(path)).read(ReadOptions())
    rows = next(b.frame for b in batches if getattr(b, "kind", None) is RecordKind.CLASSES).rows()
    assert ("Person", "item", "5") in rows
    assert {name for name, *_ in main_classes()} - {name for name, *_ in rows} == set()
    assert {row for row in main_classes() if row[1] == "parent"} - set(rows) == set()


def plain_value(kind, value):
    """A value by the simplest means, for comparison. Dates before the year 1 keep only their year."""
    if kind == "wikibase-entityid" and value["entity-type"] == "item":
        return value["numeric-id"]
    if kind == "quantity":
        return Decimal(value["amount"]), value["unit"].rpartition("/")[2]
    if kind == "globecoordinate" and value["globe"] in (None, f"{WD}Q2"):
        return float(value["longitude"]), float(value["latitude"])
    if kind == "time" and value["precision"] >= 9:
        year, month, day = map(int, value["time"].partition("T")[0].rsplit("-", 2))
        if year < 1:
            return (year + (year < 0),)
        parts = tuple(part for part in (year, month, day)[: value["precision"] - 8] if part)
        if len(parts) == 3 and value["calendarmodel"] == JULIAN:
            century = (year - (month < 3)) // 100
            return (date(year, month, 1) + timedelta(day - 1 + century - century // 4 - 2)).timetuple()[:3]
        return parts
    return None


def plain_facts(path):
    with (bz2 if path.suffix == ".bz2" else gzip).open(path, "rt", encoding="utf-8") as lines:
        entities = [json.loads(line.strip().rstrip(",")) for line in lines if line.startswith("{")]
    for entity in entities:
        link = entity.get("sitelinks", {}).get("enwiki")
        if not link or {"Q70893996", "Q70894304"} & set(link["badges"]):
            continue
        for name, claims in entity["claims"].items():
            best = "preferred" if any(claim["rank"] == "preferred" for claim in claims) else "normal"
            for given in (claim["mainsnak"].get("datavalue") for claim in claims if claim["rank"] == best):
                if given and (value := plain_value(given["type"], given["value"])):
                    yield link["title"].replace(" ", "_"), name, value


def as_plain(value, datatype):
    if value.startswith("Point"):
        return tuple(map(float, value[6:-1].split()))
    if datatype.endswith("decimal") or datatype.startswith(WD):
        return Decimal(value), datatype.removeprefix(WD) if datatype.startswith(WD) else "1"
    year, *rest = map(int, value.lstrip("-").split("-"))
    return (-year,) if value.startswith(("-", "0000")) else (year, *rest)


def test_real_facts_equal_a_plain_parsers(shared):
    compared = 0
    for path in (shared / "native/wikidata").glob("*.json*"):
        rows = read(path)
        found = [
            (page, name.rpartition("/")[2], number or as_plain(value, datatype))
            for page, name, _, number, value, datatype in rows[RecordKind.FACTS]
        ]
        assert (found, rows["bad"]) == (list(plain_facts(path)), [])
        compared += len(found)
    assert compared > 25_000


def test_every_real_file_builds_beside_the_demo_or_gets_a_reason(shared, tmp_path, demo_index):
    files = sorted(path for path in (shared / "native/wikidata").rglob("*") if path.is_file())
    index = built([SAMPLE, *files], tmp_path)
    for path in files:
        if ".json" in path.name:
            assert input_named(index, path.name).bad_lines == 0
        else:
            assert "give the JSON dump" in index.manifest.ignored[path.name]
    assert "no item of dump-20150815-sample.json.gz has a page in enwiki" in index.manifest.notes
    assert list(index.titles) == list(demo_index.titles)
    assert index.manifest.counts["wikidata_ids"] > 0
