"""Twelve ways in which other tools have failed on these dumps, each with the report that tells of it."""

import bz2
import gzip
import re
import shutil

import pytest
from building import built, input_named, links_of, memberships
from sql_dumps import table_dump, write_sql
from support import DBO, TYPE, resource, write_dbpedia
from xml_dumps import write_xml

from kbindex.errors import DumpError

PAGES, LINKS = ["A", "B"], {("A", "B")}


def replace_table(folder, name, columns, rows):
    next(folder.glob(f"*-{name}.sql.gz")).write_bytes(gzip.compress(table_dump(name, columns.split(), rows)))


def test_the_sort_key_never_takes_the_categorys_place(tmp_path):
    """dkpro/dkpro-jwpl#491"""
    categories = [("A", "Birds"), ("Category:Birds", "Animals")]
    folder = write_sql(tmp_path / "d", [*PAGES, "Category:Birds"], LINKS, categories=categories)
    index = built(folder, tmp_path)
    assert memberships(index, index.categories) == {("A", "Birds")}
    assert (list(index.categories.names), list(index.categories.parents[1])) == (["Animals", "Birds"], [0])


@pytest.mark.parametrize("layout", ["2013", "2024", "current"])
def test_links_survive_the_move_of_titles_to_linktarget(tmp_path, layout):
    """brawer/wikidata-qrank#43"""
    assert links_of(built(write_sql(tmp_path / "d", PAGES, LINKS, pagelinks=layout), tmp_path)) == LINKS


def test_columns_may_come_and_go(tmp_path):
    """kensho-technologies/kwnlp-sql-parser#1"""
    folder = write_sql(tmp_path / "d", PAGES, LINKS)
    columns = "page_title page_novelty page_is_redirect page_namespace page_id"
    replace_table(folder, "page", columns, [("A", "x", 0, 0, 1), ("B", None, 0, 0, 2)])
    assert links_of(built(folder, tmp_path)) == LINKS


@pytest.mark.parametrize(
    ("rows", "count"), [([], 0), ([(1, "displaytitle", "\\'),(\\"), (3, "disambiguation", "")], 1)]
)
def test_page_props_may_hold_escaped_quotes_or_no_rows(tmp_path, rows, count):
    """brawer/wikidata-qrank#26 and #28"""
    folder = write_sql(tmp_path / "d", [*PAGES, "C"], LINKS)
    replace_table(folder, "page_props", "pp_page pp_propname pp_value", rows)
    assert built(folder, tmp_path).manifest.counts["disambiguations"] == count


@pytest.mark.parametrize("layout", ["2013", "current"])
def test_a_link_to_another_namespace_does_not_count_for_the_article(tmp_path, layout):
    """dkpro/dkpro-jwpl#97"""
    links = [*LINKS, ("A", "Wikipedia:Stub"), ("A", "Category:Stub")]
    folder = write_sql(tmp_path / "d", [*PAGES, "Stub", "Wikipedia:Stub"], links, pagelinks=layout)
    assert links_of(built(folder, tmp_path)) == LINKS


def test_a_title_that_is_no_utf8_is_reported_and_not_emptied(tmp_path):
    """osm-search/wikipedia-wikidata#39"""
    folder = write_sql(tmp_path / "d", PAGES, LINKS)
    rows = [(1, 0, "A", 0), (2, 0, "B", 0), (3, 0, b"\xff\xfe", 0), (4, 0, b"B\xe9", 0)]
    replace_table(folder, "page", "page_id page_namespace page_title page_is_redirect", rows)
    index = built(folder, tmp_path)
    assert list(index.titles) == PAGES
    assert input_named(index, "-page.sql").bad_samples == ["\ufffd\ufffd", "B\ufffd"]


def test_every_bzip2_stream_is_read(tmp_path):
    """apache/jena#1371"""
    links = {("A", "B"), ("B", "C"), ("C", "A")}
    path = write_dbpedia(tmp_path / "d", links) / "page_links_en.ttl"
    streams = [bz2.compress(line) for line in path.read_bytes().splitlines(keepends=True)]
    path.write_bytes(b"".join(streams))
    assert links_of(built(path, tmp_path)) == links
    path.write_bytes(b"".join([*streams[:2], b"X", streams[2][1:]]))
    with pytest.raises(DumpError, match="damaged"):
        built(path, tmp_path)


def test_bzip2_may_be_spelt_out_in_the_name(tmp_path):
    """dbpedia/databus#162"""
    content = (write_dbpedia(tmp_path / "d", LINKS) / "page_links_en.ttl").read_bytes()
    (tmp_path / "wikilinks_lang=en.ttl.bzip2").write_bytes(bz2.compress(content))
    assert links_of(built(tmp_path / "wikilinks_lang=en.ttl.bzip2", tmp_path)) == LINKS


def test_an_invalid_iri_costs_only_its_own_line(tmp_path):
    """dbpedia/extraction-framework#586"""
    folder = write_dbpedia(tmp_path / "d", LINKS, types=[("A", "City"), ("B", "City")])
    path = folder / "instance_types_en.ttl"
    bad = f'<http://dbpedia.org/resource/Mini__\\"Mark_I\\"__1> <{TYPE}> <{DBO}Automobile> .'
    path.write_text(path.read_text().replace("\n", f"\n{bad}\n", 1))
    index = built(folder, tmp_path)
    assert memberships(index, index.classes) == {("A", "City"), ("B", "City")}
    assert ["Mark_I" in sample for sample in input_named(index, "types").bad_samples] == [True]


def test_a_bad_integer_does_not_stop_the_build(tmp_path):
    """ad-freiburg/qlever#1583"""
    folder = write_dbpedia(
        tmp_path / "d", LINKS, page_ids=[("A", 1), ("A", "9" * 30), ("B", "2.x"), ("B", 2)]
    )
    index = built(folder, tmp_path)
    assert list(index.page_ids) == [1, 2]
    assert input_named(index, "page_ids").bad_lines == 2
    assert input_named(index, "page_ids").bad_samples[1].startswith(resource("B"))


@pytest.mark.parametrize("version", ["0.10", "0.11", "0.12"])
def test_any_version_of_the_xml_schema_is_read(tmp_path, version):
    """zjunlp/EasyInstruct#30"""
    path = write_xml(tmp_path / "wiki.xml", {"A": "[[B]]", "B": "Text."}, version=version)
    assert links_of(built(path, tmp_path)) == LINKS


@pytest.mark.parametrize("latest", [False, True])
def test_inputs_of_different_dates_are_noticed(tmp_path, latest):
    """dbpedia-spotlight/dbpedia-spotlight#215"""
    folder = write_sql(tmp_path / "d", PAGES, LINKS)
    next(folder.glob("*-redirect.sql.gz")).unlink()
    shutil.move(
        next(write_sql(tmp_path / "old", PAGES, LINKS, date="2024-03-01").glob("*-redirect*")), folder
    )
    for path in list(folder.iterdir()) * latest:  # then only their last lines tell
        path.rename(folder / re.sub(r"\d{8}", "latest", path.name))
    index = built(folder, tmp_path)
    assert input_named(index, "redirect").date == "2024-03-01"
    assert re.search(r"redirect.sql.gz \(2024-03-01\) and .* \(2024-05-01\)", index.manifest.notes[0])
