import polars as pl
import pytest
from xml_dumps import write_xml

from kbindex.readers.records import ReadOptions, RecordKind
from kbindex.readers.survey import survey

FRENCH = {0: "", 3: "Discussion utilisateur", 6: "Fichier", 14: "Catégorie", 102: "Annexe"}


@pytest.fixture
def read(tmp_path):
    """The rows of one kind that some pages give."""

    def rows(kind, pages, chunk_bytes=1 << 20, **site):
        [source] = survey([write_xml(tmp_path / "wiki.xml", pages, **site)]).sources
        batches = source.read(ReadOptions(chunk_bytes=chunk_bytes))
        return pl.concat(batch.frame for batch in batches if batch.kind is kind).rows()

    return rows


@pytest.mark.parametrize(
    ("wikitext", "anchors"),
    [
        ("[[cat]]s, [[cat]]s and [[Cat|a ''big''<br>one]].", [("Cat", "cats"), ("Cat", "a big one")]),
        ("[[cat]]<nowiki/>s [[кот]]ы [[猫]]です", [("Cat", "cat"), ("Кот", "коты"), ("猫", "猫")]),
        ("[[ :new__york\u200e\xa0 City #Parks|x]] [[#Here]]", [("New_york_City", "x")]),
        ("[[caf%C3%A9|x]] [[AT&amp;T]] [[e\u0301|x]]", [("Café", "x"), ("AT&T", "AT&T"), ("É", "x")]),
        ("[[ß]] [[ﬁn]] [[ა]] [[ⅰ]]", [(title, title) for title in ("ß", "ﬁn", "ა", "ⅰ")]),
        ("[[a<b]] [[{{x}}]] [[a~~~]] [[../a]] [[a%2541]] [[%FF]] [[a\nb]] [[" + "é" * 128 + "]]", []),
        ("<!-- [[A]] --><nowiki>[[B]]</nowiki><MATH a=b>[[C]]</MATH><!-- [[D]]", []),
        ("<nowiki><!--</nowiki>[[A]]<nowiki />[[B]]<nowiki>x</nowiki>", [("A", "A"), ("B", "B")]),
        ("<ref>[[A]]</ref>{{box|x=[[B]]}}[[File:c.jpg|of [[C]]]]", [("A", "A"), ("B", "B"), ("C", "C")]),
        ("[[fr:A]] [[bat-smg:A]] [[:de:A|a]] [[Wikt:a]] [[talk : A]] [[Image:a.png]] [[:Category:A]]", []),
        ("[[CSI: Miami|x]] [[2001: A Film|x]]", [("CSI:_Miami", "x"), ("2001:_A_Film", "x")]),
        ("[[A|{{template}}]] [[B|{{lang|fr|b}}]]", [("B", "b")]),
    ],
)
def test_anchors(read, wikitext, anchors):
    assert read(RecordKind.ANCHORS, {"Page": wikitext}) == anchors


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("'''A''' [[cat]]s [[Dog|dog]] [[:fr:B|b]]&nbsp;&#99;", "A cats dog b c"),
        ("a<ref name=x/> b<ref name=y>no {{cite}}</ref> c<!-- no -->", "a b c"),
        ("a {{x|{{y|{z}}}|[[No]]}} b\n{|\n|no {{x}}\n|}\nc {{ d", "a b c {{ d"),
        ("a [[File:x.jpg|thumb|no [[No|no]] [http://x no]]] [[Alias:x.png|no]] b", "a b"),
        ("== A ==\n* b [https://x.org/y c]\n__TOC__[[Category:No]][[de:No]]", "A b c"),
        (
            "{{lang|fr|[[A|a]] b|italic=no}} {{Lang-de|c}} {{transl|ar|DIN|d}} {{lang|fr|2=e=f}}",
            "a b c d e=f",
        ),
        ("{{convert|5|km|mi|0}} {{cvt|1|to|2|m|abbr=on}} {{convert|6|ft|2|in|m}}", "5 km 1 to 2 m 6 ft 2 in"),
        ("{{nihongo|Tokyo|東京|Tōkyō}} {{nihongo||猫}} {{nihongo}}", "Tokyo (東京, Tōkyō) 猫"),
        ("{{nowrap|a {{lang|fr|b}}{{sfn|no}}}} {{box|{{lang|fr|no}}}} {{language|no}}", "a b"),
        ("a " + "{{clade\n|1=" * 20 + "no" + "}}" * 20 + "\nb", "a b"),
        ("[[doi:10.1/2|a study]] [[hdl:1/2|b]] [[fr:No]]", "a study b"),
        ("a\n{{start}}\n! no\n|-\n| x=1 | no\nno\n|}\nb\n\n!Kung c", "a b !Kung c"),
        ("a\n{| class=x\n|-\n! no\n| no\n{{end}}\nb", "a b"),
    ],
)
def test_running_text(read, wikitext, text):
    [(_, found, _)] = read(RecordKind.TEXTS, {"Page": wikitext})
    assert found.split() == text.split()


def test_tags_that_are_never_closed_are_text_and_take_no_longer(read):
    """If each were searched from, this page would take many minutes."""
    unclosed = "<ref>a <table>no</table><NOWIKI>b <!-- no -->[http://x<i> " * 40_000
    pages = {"Closed": "c<ref>no</ref>", "Open": f"<ref>no</ref><nowiki>no</nowiki>{unclosed}"}
    texts = [text.split() for _, text, _ in read(RecordKind.TEXTS, pages)]
    assert texts == [["c"], ["a", "b", "["] * 40_000]


@pytest.mark.parametrize("chunk_bytes", [40, 1 << 20])
def test_the_last_revision_counts(read, chunk_bytes):
    pages = {"A": ["[[Old]]", "[[New]] </page>"], "Blanked": ["[[Old]]", ""], "Template:T": "[[A]]"}
    assert read(RecordKind.LINKS, pages, chunk_bytes) == [("A", "New")]
    assert read(RecordKind.PAGE_IDS, pages, chunk_bytes) == [("A", 1), ("Blanked", 2)]


def test_redirects(read):
    redirects = [("A & B", 'The "C"'), ("Out", "Wikipedia:About"), ("Abroad", "es:Casa"), ("Talk:A", "B")]
    expected = [("A_&_B", 'The_"C"'), ("Out", None), ("Abroad", None)]
    assert read(RecordKind.REDIRECTS, {}, redirects=redirects) == expected
    assert read(RecordKind.REDIRECTS, {"Unmarked": "#redirect [[b#c]]", "List": "# [[B]]"}) == [
        ("Unmarked", "B")
    ]


def test_disambiguation_pages(read):
    pages = {
        "Mercury": "* ''[[Hg]]'', a [[metal]]\n* A ship, [[HMS Mercury]]\n{{Disambiguation|geo}}",
        "Magic": "__DISAMBIG__",
        "Java (disambiguation)": "[[Java]] is an [[island]]",
        "Article": "{{Disambiguation needed}} {{Homonymie}} <!-- {{disambig}} -->",
    }
    assert read(RecordKind.DISAMBIGUATIONS, pages) == [
        ("Mercury", "Hg"),
        ("Mercury", "HMS_Mercury"),
        ("Magic", None),
        ("Java_(disambiguation)", "Java"),
    ]


def test_namespaces_and_templates_follow_the_site(read):
    site = {"wiki": "frwiki", "namespaces": FRENCH, "version": "0.10"}
    pages = {
        "Chat": "[[catégorie: félin|clé]] [[Category:Animal]] [[:Catégorie:Non]] [[annexe:A]] [[Lion]]",
        "Lion": "[[Discussion_utilisateur:A]] {{homonymie}}",
        "Catégorie:Félin": "[[Catégorie:Animal]]",
        "Catégorie:Ébauche": "__HIDDENCAT__",
        "Catégorie:Suivi": "{{Catégorie cachée}}",
    }
    assert read(RecordKind.LINKS, pages, **site) == [("Chat", "Lion")]
    assert read(RecordKind.DISAMBIGUATIONS, pages, **site) == [("Lion", None)]
    assert read(RecordKind.CATEGORIES, pages, **site) == [("Chat", "Félin"), ("Chat", "Animal")]
    assert read(RecordKind.BROADER, pages, **site) == [("Félin", "Animal")]
    assert read(RecordKind.HIDDEN_CATEGORIES, pages, **site) == [("Ébauche",), ("Suivi",)]


def test_a_case_sensitive_wiki_keeps_small_letters(read):
    assert read(RecordKind.LINKS, {"a": "[[b]]"}, case="case-sensitive") == [("a", "b")]
