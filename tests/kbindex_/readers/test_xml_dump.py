import bz2
import html
import random
import re
from collections import defaultdict
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from sql_dumps import write_sql
from support import write_dbpedia
from xml_dumps import write_xml

import kbindex
from kbindex.errors import DumpError
from kbindex.names.flags import Shape
from kbindex.readers.survey import survey

PAGES = {"Cat": "Not a [[dog]].", "Dog": "It chases [[cat]]s.", "Mouse": "It fears [[cat]]s."}


@pytest.fixture
def build(tmp_path):
    def built(*dumps, name="kb", partial=False):
        kbindex.build(dumps, tmp_path / name, partial=partial, pipeline="blank:xx")
        return kbindex.Index.open(tmp_path / name)

    return built


def inlinks(index):
    return {index.title(e): {index.title(page) for page in index.inlinks(e)} for e in range(len(index))}


@pytest.mark.parametrize(
    ("name", "first_id", "is_excerpt"),
    [("wiki.xml", 1, False), ("wiki.xml", 50_000, True), ("pages-articles1.xml-p1p9", 1, True)],
)
def test_partial_is_advised_only_for_what_looks_like_an_excerpt(tmp_path, build, name, first_id, is_excerpt):
    dump = write_xml(tmp_path / name, {"A": "[[B]] [[Red]] [[Also red]]", "B": "Text."})
    dump.write_text(dump.read_text().replace("<id>1<", f"<id>{first_id}<"))
    [note] = build(dump).manifest.notes
    assert note.startswith("2 links lead to missing pages")
    assert ("partial=True" in note) == is_excerpt


def test_one_wiki_gives_the_same_links_as_dbpedia_sql_and_xml(tmp_path, build):
    rng = random.Random(3)
    articles = ["AT&T", 'The_"Thing"', "Café", "C++", "Who?", "100%_Love", "CSI:_Miami", "L'été", "A/B", "猫"]
    articles += [f"Page_{n}" for n in range(30)]
    redirects = [("Coffee", "Café"), ("Joe", "Coffee"), ("Loop", "Loop"), ("Lost", "Missing")]
    targets = [*articles, *dict(redirects), "Mercury", "Missing", "Wikipedia:Café", "File:Café"]
    links = [(page, target) for page in articles for target in rng.sample(targets, 9)] + [("Mercury", "Café")]
    wikitext = defaultdict(str, Mercury="{{disambiguation}}\n")
    for page, target in links:
        written = target[0].lower() + target[1:].replace("_", " ")
        wikitext[page] += rng.choice(["* [[{}]]s\n", "* [[{}#History|that]]\n"]).format(written)

    pages = [*articles, "Mercury", *dict(redirects)]
    dbpedia = write_dbpedia(tmp_path / "ttl", links, redirects, [("Mercury", "Café")], labels=pages)
    sql = write_sql(tmp_path / "sql", pages, links, redirects, ["Mercury"])
    xml = write_xml(tmp_path / "wiki.xml.bz2", wikitext, redirects)

    expected = {title: set() for title in articles}
    for page, target in links:
        target = "Café" if target in ("Coffee", "Joe") else target
        if page in expected and target in expected and page != target:
            expected[target].add(page)
    for number, dumps in enumerate([[dbpedia], [sql], [xml], [sql, xml]]):
        assert inlinks(build(*dumps, name=f"kb{number}")) == expected


def test_link_probability_is_the_share_of_pages_with_the_anchor(tmp_path, build):
    texts = (
        30 * ["[[Turkey]] and Turkey"]
        + 60 * ["In Turkey, [[Turkey|that land]]"]
        + 10 * ["{{box|[[Turkey]]}}"]
    )
    texts += 50 * ["A roast turkey"] + 50 * ["<ref>Turkey</ref> <!-- Turkey --> [[File:a.png|Turkey]]"]
    texts += 20 * ["{{box|[[Turkey|Turkey today]]}} That\n\nland"]
    pages = {"Turkey": "", **{f"Page {n}": text for n, text in enumerate(texts)}}
    names = build(write_xml(tmp_path / "wiki.xml", pages)).names
    ids = np.array([names.find(name) for name in ("turkey", "turkey", "that land")])
    assert names.frequency(ids).tolist() == [150, 150, 60]
    probabilities = names.link_probability(ids, np.array([Shape.INITIAL, Shape.LOWER, Shape.LOWER]))
    assert probabilities == pytest.approx([40 / 100, 0, 1], abs=0.015)


def test_it_takes_types_from_dbpedia_and_counts_anchors_once(tmp_path, build):
    dbpedia = write_dbpedia(
        tmp_path / "ttl",
        types=[("Cat", "Mammal")],
        ontology=[("Mammal", "Animal")],
        anchors=[("Cat", "cats", 2)],
        abstracts=[("Cat", "A cat.")],
    )
    manifest = build(write_xml(tmp_path / "wiki.xml", PAGES), dbpedia).manifest
    assert (manifest.counts["anchors"], manifest.counts["texts"], manifest.counts["typed_entities"]) == (
        3,
        3,
        1,
    )
    assert set(manifest.ignored) == {"anchor_text_en.ttl", "long_abstracts_en.ttl"}


def test_shards_make_one_wiki_and_a_second_form_is_ignored(tmp_path, build):
    folder, stem = tmp_path / "dumps", "enwiki-20260101-pages-articles"
    for n, (title, text) in enumerate(PAGES.items(), 1):
        write_xml(folder / f"{stem}-multistream{n}.xml-p{n}p{n}.bz2", {title: text})
    (folder / f"{stem}-multistream-index1.txt-p1p1.bz2").write_bytes(bz2.compress(b"600:1:Cat\n"))
    sharded = build(folder)
    assert inlinks(sharded) == {"Cat": {"Dog", "Mouse"}, "Dog": {"Cat"}, "Mouse": set()}
    [reason] = sharded.manifest.ignored.values()
    assert "index of a multistream dump" in reason
    whole = write_xml(folder / f"{stem}.xml.bz2", PAGES)
    assert [source.path for source in survey([folder]).sources] == [whole]


@pytest.mark.parametrize(
    ("wiki", "lang", "language"), [("nowiki", "nb", "no"), ("simplewiki", "en", "en"), ("my_db", "de", "de")]
)
def test_language(tmp_path, wiki, lang, language):
    assert survey([write_xml(tmp_path / "wiki.xml", PAGES, wiki=wiki, lang=lang)]).language == language


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (rb"</mediawiki>", b"", "closing tag is missing"),
        (rb"fears.*", b"", "closing tag is missing"),
        (rb"</page>(?=\s*</mediawiki>)", b"", "closing tag is missing"),
        (rb"</page>(?=\s*<page>)", b"", "tag is missing in the page Cat"),
        (rb"</text>", b"", "tag is missing in the page Cat"),
        (rb"fears", b"\xff", "not UTF-8"),
        (rb"<page>.*</page>", b"", "holds no page"),
        (rb"<text .*?</text>", b'<text bytes="14" id="5" />', "without the pages' text"),
    ],
)
def test_a_faulty_dump_is_refused(tmp_path, build, pattern, replacement, message):
    dump = write_xml(tmp_path / "wiki.xml", PAGES)
    dump.write_bytes(re.sub(pattern, replacement, dump.read_bytes(), flags=re.S))
    with pytest.raises(DumpError, match=f"wiki.xml.*{message}"):
        build(dump, partial=True)


def plain_parse(dump):
    """The redirects of a wiki, and each article's inlinks."""

    def title(target):
        name = "_".join(html.unescape(unquote(target)).split("#")[0].replace("_", " ").split()).lstrip(":")
        return name[:1].upper() + name[1:]

    texts, redirects = {}, {}
    for page in ElementTree.fromstring(bz2.decompress(dump.read_bytes())).iterfind("{*}page"):
        if page.findtext("{*}ns") == "0":
            name, redirect = title(page.findtext("{*}title")), page.find("{*}redirect")
            if redirect is None:
                texts[name] = page.findtext("{*}revision/{*}text")
            else:
                redirects[name] = title(redirect.get("title"))
    marked = re.compile(r"(?i)\{\{(zeimeibu škiršona|disambig)")  # this wiki's template and its redirects
    ambiguous = {name for name, text in texts.items() if marked.search(text)}
    texts = {name: text for name, text in texts.items() if name not in ambiguous}
    linking = {name: set() for name in texts}
    for name, text in texts.items():
        text = re.sub(r"(?s)<!--.*?-->|<nowiki>.*?</nowiki>", "", text)
        for target in map(title, re.findall(r"\[\[([^\[\]|]+)(?:\|[^\[\]]*)?\]\]", text)):
            for _ in range(5):
                target = redirects.get(target, target)
            if target in linking and target != name:
                linking[target].add(name)
    return {name for name, target in redirects.items() if redirects.get(target, target) in texts}, linking


def test_a_real_wiki_equals_a_plain_parse(shared, build):
    dump = shared / "native/ltgwiki-2017/ltgwiki-pages-articles.xml.bz2"
    redirects, linking = plain_parse(dump)
    index = build(dump)
    assert inlinks(index) == linking
    assert "partial=True" not in str(index.manifest.notes)
    counts = [index.manifest.counts[name] for name in ("entities", "redirects", "links")]
    assert counts == [len(linking), len(redirects), sum(map(len, linking.values()))]


@pytest.mark.parametrize("name", ["en-wiki.xml.bz2", "fr-wiki.xml.bz2"])
def test_real_excerpts_build(shared, build, name):
    assert build(shared / "native/xml-minidumps" / name, partial=True).manifest.counts["links"] > 800
