import gzip
import re
from pathlib import Path

import polars as pl
import pytest
from building import built, input_named, links_of, memberships
from hypothesis import given
from hypothesis import strategies as st
from sql_dumps import LAYOUTS, table_dump, write_sql

from kbindex.errors import DumpError
from kbindex.readers.mediawiki import sql
from kbindex.readers.mediawiki.sql_rows import declared_table
from kbindex.readers.records import ReadOptions, RecordBatch, RecordKind
from kbindex.readers.survey import survey

ODD = "Rock_'n'_\"Roll\"_\\_(é),(1"
WIKI = {
    "pages": ["Venus", "Mars", ODD, "NULL", "Talk:Mars", "Category:Planets", "Category:Stubs"],
    "redirects": [("Red_planet", "Mars"), ("Abroad", "Venus", "es"), ("Shortcut", "Wikipedia:Mars")],
    "disambiguations": ["Morning_star"],
    "links": [
        *[("Venus", target) for target in ("Red_planet", ODD, "NULL", "Missing", "Morning_star")],
        *[("Mars", "Talk:Venus"), ("Mars", "Abroad"), ("Talk:Mars", "Venus"), ("Red_planet", "NULL")],
        *[("Morning_star", "Venus"), (ODD, "Venus"), ("Deleted", "Venus")],
    ],
    "categories": [
        ("Venus", "Planets"),
        ("Mars", "No_page"),
        ("Mars", "Stubs"),
        ("Category:Planets", "Space"),
    ],
    "hidden": ["Stubs"],
}
LINKS = {("Venus", "Mars"), ("Venus", ODD), ("Venus", "NULL"), (ODD, "Venus")}


def records(folder, **options):
    found = {}
    for source in survey([folder]).sources:
        for record in source.read(ReadOptions(**options)):
            if isinstance(record, RecordBatch):
                found.setdefault(record.kind, set()).update(record.frame.rows())
    return found


def table(folder, name):
    return next(folder.glob(f"*-{name}.sql.gz"))


def edit(path, change):
    path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))


def test_the_tables_make_an_index(tmp_path):
    index = built(write_sql(tmp_path / "dumps", **WIKI), tmp_path)
    assert set(index.titles) == {"Venus", "Mars", ODD, "NULL"}
    assert links_of(index) == LINKS
    assert index.page_ids[index.resolve("Red planet")] == 2
    assert memberships(index, index.categories) == {("Venus", "Planets"), ("Mars", "No_page")}
    assert (index.manifest.counts["redirects"], index.manifest.counts["category_edges"]) == (1, 1)
    assert (input_named(index, "pagelinks").dangling_ids, input_named(index, "pagelinks").date) == (
        1,
        "2024-05-01",
    )
    assert index.manifest.notes[0].startswith("1 rows of enwiki-20240501-pagelinks.sql.gz")


@pytest.mark.parametrize("row_per_line", [False, True])
@pytest.mark.parametrize(("name", "layout"), [(name, layout) for name in LAYOUTS for layout in LAYOUTS[name]])
def test_every_layout_gives_the_same_records(tmp_path, name, layout, row_per_line):
    wiki = WIKI | {"redirects": WIKI["redirects"][::2]}  # the oldest layout knows no other wikis
    expected = records(write_sql(tmp_path / "a", **wiki), partial=True)
    folder = write_sql(tmp_path / "b", **wiki, row_per_line=row_per_line, **{name: layout})
    assert records(folder, partial=True, chunk_bytes=150) == expected
    assert expected[RecordKind.DISAMBIGUATIONS] == {("Morning_star", None), ("Morning_star", "Venus")}
    assert expected[RecordKind.HIDDEN_CATEGORIES] == {("Stubs",)}
    assert ("Venus", "Missing") in expected[RecordKind.LINKS]


@given(
    st.lists(
        st.tuples(
            st.integers(-9, 2**62), st.binary(), st.text(st.characters(min_codepoint=32, codec="utf-8"))
        )
    ),
    st.booleans(),
    st.sampled_from([b"\n", b"\r\n"]),
)
def test_any_rows_are_read_back(rows, row_per_line, line_end):
    content = table_dump("t", ["id", "blob", "text"], rows, row_per_line, rows_each=3).replace(
        b"\n", line_end
    )
    frame = declared_table(Path("t"), content).rows(content, {"text": pl.String, "id": pl.Int64})
    assert frame.rows() == [(number, text or None) for number, _, text in rows]


def test_a_title_left_unfilled_is_found_by_its_id(tmp_path):
    folder = write_sql(tmp_path, ["A", "B"], [("A", "B"), ("B", "A")], pagelinks="2024")
    edit(table(folder, "pagelinks"), lambda content: content.replace(b"'A'", b"''"))
    assert records(folder)[RecordKind.LINKS] == {("A", "B"), ("B", "A")}


def test_a_redirect_without_its_row_is_no_article(tmp_path):
    folder = write_sql(tmp_path, **WIKI)
    edit(table(folder, "redirect"), lambda content: re.sub(rb"INSERT.*\n", b"", content))
    assert records(folder)[RecordKind.REDIRECTS] == {
        ("Red_planet", None),
        ("Abroad", None),
        ("Shortcut", None),
    }


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_table_without_its_last_line_is_refused(tmp_path, name):
    folder = write_sql(tmp_path, **WIKI)
    whole = records(folder, partial=True)
    edit(table(folder, name), lambda content: content[: content.index(b"-- Dump completed")])
    with pytest.raises(DumpError, match=f"-{name}.sql.gz: cut short"):
        records(folder)
    assert records(folder, partial=True) == whole


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"INSERT", b"INSERU"), (b"),(", b")-("), (b"),(", b"),)"), (b"(1,0,", b"(1,"), (b"(1,0,", b"(x,0,")],
)
def test_damaged_rows_stop_the_build(tmp_path, old, new):
    folder = write_sql(tmp_path, **WIKI)
    edit(table(folder, "pagelinks"), lambda content: content.replace(old, new, 1))
    with pytest.raises(DumpError, match=r"pagelinks\.sql\.gz: cut short or damaged"):
        records(folder)


def test_a_row_cut_anywhere_is_noticed():
    content = table_dump("t", ["id", "text"], [(1, "it's"), (2, "\\")])
    start = content.index(b"(1,")
    for end in range(start + 1, content.index(b";", start) + 1):
        if not content[:end].endswith(b"),"):  # as between the lines of the row-per-line layout
            with pytest.raises(DumpError):
                declared_table(Path("t"), content).rows(content[:end], {"id": pl.Int64})


@pytest.mark.parametrize("name", ["page", "redirect", "linktarget"])
def test_a_missing_companion_is_named_before_any_work(tmp_path, name):
    table(write_sql(tmp_path, **WIKI), name).unlink()
    with pytest.raises(DumpError, match=f"add {name}.sql.gz, or"):
        survey([tmp_path])


@pytest.mark.parametrize("name", ["page", "pagelinks", "linktarget"])
def test_a_needed_table_without_rows_fails_the_build(tmp_path, name):
    folder = write_sql(tmp_path / "dumps", **WIKI)
    edit(table(folder, name), lambda content: re.sub(rb"INSERT.*\n", b"", content))
    with pytest.raises(DumpError, match=rf"-{name}\.sql\.gz: .* no (rows|pages or links)"):
        built(folder, tmp_path)


def test_tables_whose_ids_do_not_match_are_refused(tmp_path):
    folder = write_sql(tmp_path / "dumps", ["A", "B"], [("A", "B")] + [("Gone", "A")] * 200)
    with pytest.raises(DumpError, match="most of its ids are not in"):
        built(folder, tmp_path)


def test_the_lack_of_page_props_is_noted(tmp_path):
    table(write_sql(tmp_path / "dumps", **WIKI), "page_props").unlink()
    assert any("add the page_props" in note for note in built(tmp_path / "dumps", tmp_path).manifest.notes)


def test_resuming_notices_a_changed_companion(tmp_path, monkeypatch):
    folder = write_sql(tmp_path / "dumps", ["A", "B"], [("A", "B")])
    with monkeypatch.context() as patch:
        patch.setattr("kbindex.ingest.run.publish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            built(folder, tmp_path)
    for name in ("page", "linktarget"):
        edit(table(folder, name), lambda content: content.replace(b"'B'", b"'Renamed'"))
    assert links_of(built(folder, tmp_path)) == {("A", "Renamed")}


def test_the_pages_are_loaded_once_and_then_released(tmp_path, monkeypatch):
    loads, load = [], sql.load_pages
    monkeypatch.setattr(sql, "load_pages", lambda *given: loads.append(1) or load(*given))
    sources = survey([write_sql(tmp_path, **WIKI)]).sources
    for source in sources:
        list(source.read(ReadOptions()))
    assert len(loads) == 1
    sources[0].release()
    list(sources[0].read(ReadOptions()))
    assert len(loads) == 2


def plain_rows(path):
    """One pattern and a loop, sharing nothing with the reader."""
    for line in gzip.decompress(path.read_bytes()).split(b"\n"):
        if line.startswith(b"INSERT"):
            for token in re.findall(rb"'(?:[^'\\]|\\.)*'|[()]|[^,();]+", line.partition(b"VALUES ")[2]):
                if token == b"(":
                    row = []
                elif token == b")":
                    yield row
                else:
                    text = re.sub(rb"\\(.)", rb"\1", token[1:-1]) if token[:1] == b"'" else token
                    row.append(text.decode(errors="replace"))


@pytest.mark.parametrize("by_id", [False, True])
def test_chwiki_equals_a_plain_parser(tmp_path, shared, by_id):
    folder = shared / "native/chwiki-20240501"
    pages = {row[0]: row for row in plain_rows(table(folder, "page")) if row[1] == "0"}
    articles = {row[2] for row in pages.values() if row[3] == "0"}
    redirects = {
        pages[number][2]: title
        for number, space, title, interwiki, _ in plain_rows(table(folder, "redirect"))
        if number in pages and space == "0" and interwiki in ("", "NULL")
    }

    def final(title):
        for _ in range(9):
            title = redirects.get(title, title)
        return title

    rows = list(plain_rows(table(folder, "pagelinks")))
    links = {(pages[row[0]][2], final(row[2])) for row in rows if row[0] in pages and row[1] == "0"}
    links = {(a, b) for a, b in links if a != b and {a, b} <= articles}
    files = list(folder.iterdir())
    if by_id:  # the same rows in today's layout, which goes through the real linktarget table
        files.remove(table(folder, "pagelinks"))
        files.append(tmp_path / "pagelinks.sql")
        values = [(int(row[0]), int(row[3]), int(row[4])) for row in rows]
        columns = ["pl_from", "pl_from_namespace", "pl_target_id"]
        files[-1].write_bytes(table_dump("pagelinks", columns, values, True, "chwiki"))

    index = built(files, tmp_path)
    assert set(index.titles) == articles
    assert links_of(index) == links
    assert index.manifest.counts["links"] == len(links) > 1000
    assert index.manifest.counts["redirects"] == sum(final(title) in articles for title in redirects)
    assert index.manifest.language == "ch"


@pytest.mark.parametrize("pattern", ["aawiki*/*.sql.gz", "simplewiki*/*", "chwiki*/*", "loginwiki*/*"])
def test_real_tables_give_the_plain_parsers_rows(shared, pattern):
    for path in sorted((shared / "native").glob(pattern)):
        content = gzip.decompress(path.read_bytes())
        found = declared_table(path, content)
        first = found.rows(content, {found.columns[0]: pl.Int64}).to_series()
        assert first.to_list() == [int(row[0]) for row in plain_rows(path)]
