"""What differs from wiki to wiki, and the forms in which a dump comes."""

import polars as pl
import pytest
from sql_dumps import write_sql
from xml_dumps import write_xml

from kbindex.errors import DumpError
from kbindex.readers.records import ReadOptions, RecordKind
from kbindex.readers.survey import survey


def rows(kind, *dumps, chunk_bytes=1 << 20):
    sources = [source for source in survey(dumps).sources if RecordKind.TEXTS in source.kinds]
    batches = [batch for source in sources for batch in source.read(ReadOptions(chunk_bytes=chunk_bytes))]
    return pl.concat(batch.frame for batch in batches if batch.kind is kind).rows()


@pytest.fixture
def read(tmp_path):
    return lambda kind, wiki, pages: rows(kind, write_xml(tmp_path / "wiki.xml", pages, wiki=wiki))


@pytest.mark.parametrize(("wiki", "title"), [("trwiki", "İklim"), ("azwiki", "İklim"), ("dewiki", "Iklim")])
def test_the_capital_of_i(read, wiki, title):
    links = read(RecordKind.LINKS, wiki, {"A": "[[iklim]] [[\u0131rmak]]"})
    assert links == [("A", title), ("A", "Irmak")]


def test_a_chinese_link_finds_its_page_in_either_script(read):
    pages = dict.fromkeys(["數學", "汉语", "後", "后", "Category:語言"], "")
    pages["甲"] = "[[数学]] [[漢語]] [[後]] [[后]] [[沒有]] [[分类:语言]]"
    assert [to for _, to in read(RecordKind.LINKS, "zhwiki", pages)] == ["數學", "汉语", "後", "后", "沒有"]
    assert read(RecordKind.CATEGORIES, "zhwiki", pages) == [("甲", "語言")]
    assert ("甲", "数学") in read(RecordKind.LINKS, "jawiki", pages)


def test_conversion_rules(read):
    pages = {"甲": "-{H|zh-cn:无}-一-{二}--{zh-hans:三; zh-hant:叁;}--{A|zh:四}-[[乙|-{R|五}-]]-{}--{{x}}-"}
    assert read(RecordKind.TEXTS, "zhwiki", pages) == [("甲", "一二三四五- -", "五")]


@pytest.mark.parametrize(
    ("wiki", "alias"), [("zhwiki", "分类"), ("zhwiki", "cat"), ("jawiki", "カテゴリ"), ("ruwiki", "к")]
)
def test_category_aliases(read, wiki, alias):
    pages = {"A": f"Text[[{alias}:B|key]]"}
    assert read(RecordKind.CATEGORIES, wiki, pages) == [("A", "B")]
    assert read(RecordKind.TEXTS, wiki, pages) == [("A", "Text", "")]
    assert read(RecordKind.CATEGORIES, "enwiki", pages) == []


def test_french_templates_in_a_sentence(read):
    pages = {"A": "{{date|3|mai}}, {{unité|5|km}}, {{formatnum:12}}, {{s-|XVI|e}}, {{1er}}, 2{{e}}{{en}}"}
    assert read(RecordKind.TEXTS, "frwiki", pages) == [("A", "3 mai, 5 km, 12, XVIe siècle, 1er, 2e", "")]


def test_french_disambiguation_templates_are_known_by_their_form(read):
    marks = ["Films homonymes", "Communes françaises homonymes", "homonymie vidéoludique", "Patronyme basque"]
    others = ["Voir homonymes", "Homonymes", "Homonyme", "Voir homonymie", "Toponymie historique du Nord"]
    pages = {f"P{n}": f"{{{{{name}|x}}}}" for n, name in enumerate(marks + others)}
    assert [page for page, _ in read(RecordKind.DISAMBIGUATIONS, "frwiki", pages)] == ["P0", "P1", "P2", "P3"]


def test_a_wikis_own_templates_count_from_any_shard_of_a_content_export(tmp_path):
    templates = {
        "Base": "<includeonly>{{#ifeq:{{NAMESPACE}}||__DISAMBIG__}}</includeonly>",
        "Built on": "{{base|x}} {{Built on}}",
        "Unless": "{{#if:{{{nocat|}}}||__DISAMBIG__}}",
        "Documented": "<noinclude>{{Base}}</noinclude><!-- __DISAMBIG__ --><nowiki>__DISAMBIG__</nowiki>",
        "Box": "{{#switch:{{{type|}}}|list=|names={{Base}}}} {{#ifeq:{{{type}}}|names|__DISAMBIG__}}",
    }
    pages = {name: f"* [[Sense]]\n{{{{ {name.lower()}\n}}}}" for name in [*templates, "Short"]}
    write_xml(tmp_path / "eowiki-2026-01-01-p1p6.xml.bz2", pages, wiki="eowiki")
    write_xml(
        tmp_path / "eowiki-2026-01-01-p7p12.xml.bz2",
        {f"Template:{name}": text for name, text in templates.items()},
        [("Template:Short", "Template:Built on")],
        wiki="eowiki",
    )
    assert [source.date for source in survey([tmp_path]).sources] == ["2026-01-01"] * 2
    expected = [(page, "Sense") for page in ("Base", "Built_on", "Unless", "Short")]
    assert rows(RecordKind.DISAMBIGUATIONS, tmp_path) == expected


def test_a_content_export_beside_a_whole_dump_is_read_once(tmp_path):
    pages = {"A": "[[B]]", "B": "[[A]]"}
    for number, title in enumerate(pages, 1):
        write_xml(tmp_path / f"enwiki-2026-01-01-p{number}p{number}.xml.bz2", {title: pages[title]})
    whole = write_xml(tmp_path / "enwiki-20260101-pages-articles.xml.bz2", pages)
    assert [source.path for source in survey([tmp_path]).sources] == [whole]


def test_page_props_names_the_pages_and_the_wikitext_their_senses(tmp_path):
    pages = {"Mercury": "* [[Hg]] {{unheard of}}", "Hg": "[[Mercury]]"}
    sql = write_sql(tmp_path / "sql", list(pages), [("Hg", "Mercury")], [], ["Mercury"])
    xml = write_xml(tmp_path / "wiki.xml", pages, wiki=survey([sql]).sources[0].wiki)
    assert rows(RecordKind.DISAMBIGUATIONS, xml, sql) == [("Mercury", "Hg")]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_other_encodings(tmp_path, encoding):
    dump = write_xml(tmp_path / "wiki.xml", {"Café": "[[猫]] 🐈", "猫": "[[Café]]"})
    expected = rows(RecordKind.TEXTS, dump)
    dump.write_bytes(dump.read_text().encode(encoding))
    assert rows(RecordKind.TEXTS, dump, chunk_bytes=41) == expected
    dump.write_bytes(dump.read_bytes()[:-3])
    with pytest.raises(DumpError, match=r"wiki\.xml.*copy it again"):
        rows(RecordKind.TEXTS, dump)


def test_the_pass_for_templates_can_be_stopped_but_is_no_progress(tmp_path):
    """A build learns of Ctrl-C only when its reader advances."""
    dump, steps = write_xml(tmp_path / "wiki.xml", {"A": "[[B]]"}, wiki="frwiki"), []
    list(survey([dump]).sources[0].read(ReadOptions(advance=steps.append)))
    assert steps == [0, dump.stat().st_size]
