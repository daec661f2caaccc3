"""The reader beside mwparserfromhell, which parses wikitext into a tree."""

import bz2
import random
import re
from itertools import islice
from xml.etree import ElementTree

import mwparserfromhell
import polars as pl
from xml_dumps import write_xml

from kbindex.readers.records import ReadOptions, RecordKind
from kbindex.readers.survey import survey


def read(tmp_path, texts):
    """The links, and the running text of each page."""
    pages = {f"P{number}": text for number, text in enumerate(texts)}
    [source] = survey([write_xml(tmp_path / "wiki.xml", pages)]).sources
    batches = list(source.read(ReadOptions()))
    links, shown = (
        pl.concat(batch.frame for batch in batches if batch.kind is kind)
        for kind in (RecordKind.LINKS, RecordKind.TEXTS)
    )
    return set(links.rows()), dict(shown.select("page", "text").rows())


def targets(tree):
    for link in tree.filter_wikilinks():
        name = "_".join(link.title.strip_code().split("#")[0].replace("_", " ").split())
        if name and ":" not in name:
            yield name[0].upper() + name[1:]


def words(tree):
    """Those outside templates, tables, references, files and categories."""
    for node in tree.filter(recursive=False):
        if str(getattr(node, "tag", "")) in ("ref", "table", "gallery", "math"):
            tree.replace(node, " ")
        elif re.match(r"(?i)\[\[(file|image|category):", str(node)):
            tree.remove(node)
    return re.findall(r"\w+", tree.strip_code())


def test_made_up_pages(tmp_path):
    rng = random.Random(1)
    forms = [
        "w#",
        "[[t#]]s",
        "[[T#|w# w#]]",
        "''w#''",
        "[[doi:10.1/#|w#]]",
        "[http://x.org/# w#]",
        "&eacute;#",
    ]
    forms += ["{{box|a=@|@}}", "<ref>[[t#]]</ref>", "<!-- [[t#]] -->", "[[File:#.png|thumb|[[t#]]]]"]

    def markup():
        form = re.sub("#", lambda _: str(rng.randrange(99)), rng.choice(forms))
        return re.sub("@", lambda _: markup(), form)

    blocks = ["{} {}", "== A ==\n* {} {}", "{{|\n|-\n| {}\n| {}\n|}}"]
    texts = ["\n".join(rng.choice(blocks).format(markup(), markup()) for _ in range(8)) for _ in range(60)]
    links, shown = read(tmp_path, texts)
    trees = {f"P{number}": mwparserfromhell.parse(text) for number, text in enumerate(texts)}
    assert links == {(page, target) for page, tree in trees.items() for target in targets(tree)}
    assert {page: re.findall(r"\w+", text) for page, text in shown.items()} == {
        page: words(tree) for page, tree in trees.items()
    }


def test_real_pages(shared, tmp_path):
    with bz2.open(shared / "kb/wikipedia-en/enwiki-titled-pages-articles.xml.bz2") as file:
        found = (node.text or "" for _, node in ElementTree.iterparse(file) if node.tag.endswith("}text"))
        texts = list(islice((text for text in found if 1000 < len(text) < 15_000), 200))
    links, shown = read(tmp_path, texts)
    trees = {page: mwparserfromhell.parse(texts[int(page[1:])], skip_style_tags=True) for page in shown}
    expected = {(page, target) for page, tree in trees.items() for target in targets(tree)}
    links = {link for link in links if ":" not in link[1]}
    assert len(links ^ expected) < 0.005 * len(expected)
    expected = {(page, word) for page, tree in trees.items() for word in words(tree)}
    ours = {(page, word) for page, text in shown.items() for word in re.findall(r"\w+", text)}
    assert len(expected - ours) < 0.01 * len(expected)
    assert len(ours - expected) < 0.02 * len(expected)  # the oracle drops the words of all templates
