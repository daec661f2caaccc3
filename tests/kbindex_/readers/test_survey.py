import gzip
import shutil
from pathlib import Path

import pytest
from building import built, links_of, memberships
from sql_dumps import write_sql
from support import write_dbpedia
from xml_dumps import write_xml

from kbindex.errors import DumpError
from kbindex.readers.mixing import stated_date
from kbindex.readers.survey import survey

LINKS = [("A", "B")]
TEXT = {"A": "[[B]]", "B": "Text."}


def names(*dumps):
    return sorted(source.path.name for source in survey(dumps).sources)


@pytest.mark.parametrize("kind", ["sql", "xml"])
def test_a_wiki_takes_dbpedias_types_but_keeps_its_own_pages(tmp_path, kind):
    wiki = (
        write_sql(tmp_path / "w", ["A", "B"], LINKS) if kind == "sql" else write_xml(tmp_path / "w.xml", TEXT)
    )
    records = {"types": [("A", "City")], "ontology": [("City", "Place")], "labels": ["Deleted"]}
    index = built([wiki, write_dbpedia(tmp_path / "d", redirects=[("B", "A")], **records)], tmp_path)
    assert (list(index.titles), links_of(index)) == (["A", "B"], {("A", "B")})
    assert memberships(index, index.classes) == {("A", "City")}
    assert set(index.manifest.ignored) == {"labels_en.ttl", "redirects_en.ttl"}


def test_sql_adds_the_links_of_templates_to_xml(tmp_path):
    dumps = [write_sql(tmp_path / "s", ["A", "B"], [*LINKS, ("B", "A")]), write_xml(tmp_path / "w.xml", TEXT)]
    index = built(dumps, tmp_path)
    assert links_of(index) == {("A", "B"), ("B", "A")}
    assert (index.manifest.counts["links"], index.manifest.counts["anchors"]) == (2, 1)


def sql(**options):
    return lambda folder: write_sql(folder, ["A", "B"], LINKS, **options)


def xml(name="w.xml", text=TEXT, **options):
    return lambda folder: write_xml(folder / name, text, **options)


def dbpedia(**records):
    return lambda folder: write_dbpedia(folder, **records)


def renamed(folder):
    return (write_dbpedia(folder, [("A", "C")]) / "page_links_en.ttl").rename(
        folder / "wikilinks_lang=en.ttl"
    )


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (sql(), sql(wiki="simplewiki"), "different wikis"),
        (sql(), xml(wiki="simplewiki"), "different wikis"),
        (sql(), sql(date="2024-06-01"), "are both .* tables"),
        (xml("enwiki-20240501.xml"), xml("enwiki-20240601.xml", {"B": "[[A]]"}), "different dates"),
        (sql(wiki="frwiki"), dbpedia(types=[("A", "City")]), "different languages"),
        (sql(), dbpedia(links=LINKS), "both give the links"),
        (dbpedia(links=LINKS), dbpedia(links=[("A", "C")]), "two releases"),
        (dbpedia(links=LINKS), renamed, "two releases"),
        (dbpedia(links=LINKS, ontology=[("A", "B")]), dbpedia(ontology=[("A", "C")]), "two ontologies"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(tmp_path, first, second, message):
    with pytest.raises(DumpError, match=message):
        survey([first(tmp_path / "first"), second(tmp_path / "second")])


@pytest.mark.parametrize("count", [1, 5000])
def test_copies_count_once(tmp_path, count):
    folder = write_dbpedia(tmp_path / "a", LINKS, anchors=[("B", "b", count)], ontology=[("A", "B")])
    expected, anchors = names(folder), folder / "anchor_text_en.ttl"
    shutil.copytree(folder, tmp_path / "b")
    shutil.copy(anchors, tmp_path / "b/anchor_text_en (1).ttl")
    (tmp_path / "b/anchor_text_en.ttl.gz").write_bytes(gzip.compress(anchors.read_bytes()))
    (tmp_path / "b/anchor_text_en.tql").write_bytes(anchors.read_bytes().replace(b" .\n", b" <urn:x> .\n"))
    assert names(tmp_path) == expected


def test_look_alikes_give_way_but_complements_do_not(tmp_path):
    write_dbpedia(tmp_path, LINKS, types=[("A", "City")])
    others = write_dbpedia(tmp_path / "more", [("A", "C")], types=[("A", "Place")])
    (others / "page_links_en.ttl").rename(others / "page_links_unredirected_en.ttl")
    (others / "instance_types_en.ttl").rename(others / "instance_types_transitive_en.ttl")
    assert names(tmp_path) == [
        "instance_types_en.ttl",
        "instance_types_transitive_en.ttl",
        "page_links_en.ttl",
    ]
    assert "page_links_unredirected_en.ttl" in names(others)


def test_an_empty_file_of_links_is_named(tmp_path):
    (tmp_path / "page_links_zh.ttl").write_text("# started 2017-01-01\n# completed 2017-01-01\n")
    with pytest.raises(DumpError, match=r"page_links_zh\.ttl: it is empty"):
        survey([tmp_path])


@pytest.mark.parametrize(
    ("path", "date"),
    [
        ("2016-10/enwiki-20240501-page.sql.gz", "2024-05-01"),
        ("2016-10/core-i18n/en/labels_en.ttl.bz2", "2016-10"),
        ("labels/2022.12.01/labels_lang=en.ttl.bz2", "2022-12-01"),
        ("enwiki-latest-pages-articles1.xml-p20100101p20200101.bz2", None),
    ],
)
def test_dates_are_read_from_paths(path, date):
    assert stated_date(Path(path)) == date


@pytest.mark.parametrize(("second", "noted"), [("2017-07-06", False), ("2019-09-01", True)])
def test_extraction_dates_are_noted_only_when_far_apart(tmp_path, second, noted):
    folder = write_dbpedia(tmp_path / "d", LINKS, types=[("A", "City")])
    for path, day in zip(sorted(folder.iterdir()), ["2017-05-25", second], strict=True):
        path.write_text(f"# started {day}T12:05:32Z\n{path.read_text()}# completed {day}T13:05:32Z\n")
    manifest = built(folder, tmp_path).manifest
    assert [read.date for read in manifest.inputs] == ["2017-05-25", second]
    assert any("different dates" in note for note in manifest.notes) == noted


REAL = {
    "native/aawiki-20260101": "add page.sql.gz, redirect.sql.gz, linktarget.sql.gz",
    "native/chwiki-20240501": None,
    "native/dbpedia-2015-10-en": None,
    "native/dbpedia-databus-2019-de": "no page links",
    "native/dbpedia-ontology": "no page links",
    "native/loginwiki-20240501": "add page.sql.gz",
    "native/ltgwiki-2017": None,
    "native/simplewiki-2013": "add page.sql.gz, redirect.sql.gz",
    "native/xml-minidumps": None,  # both files call themselves enwiki
    "kb/wikipedia-fr": None,
}


@pytest.mark.parametrize("folder", REAL)
def test_real_folders_build_or_are_refused_by_name(tmp_path, shared, folder):
    if REAL[folder]:
        with pytest.raises(DumpError, match=REAL[folder]):
            built(shared / folder, tmp_path)
    else:
        assert built(shared / folder, tmp_path).manifest.counts["links"] > 0


def test_every_file_of_the_large_release_is_taken(shared):
    assert survey([shared / "kb/dbpedia-en"]).ignored == {}
