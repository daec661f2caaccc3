"""Jobs that are sources to build from: generated ones of any size, and the real samples."""

import bz2
import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import polars as pl

from ..generate_dumps import LINKS
from ..generate_wiki import Shape, generate
from .jobs import Job, Maker, write_table
from .sites import DEMO, Site, existing

LINKS_A_PAGE, ROWS_A_LINE = 25, 40_000
FRENCH = "kb/wikipedia-fr/frwiki-sample-pages-articles-multistream.xml.bz2"
ENGLISH = "kb/wikipedia-en/enwiki-titled-pages-articles.xml.bz2"


def demo(site: Site, _: int) -> Job:
    return Job(site, 1, "build", DEMO)


def sample(site: Site, _: int) -> Job:
    return Job(site, 1, "build", existing(site.bench.sample))


def french(site: Site, _: int) -> Job:
    return Job(site, 1, "build", existing(site.bench.shared / FRENCH))


def wikitext(site: Site, _: int) -> Job:
    """Real English articles, which are 52 MB without the XML around them."""
    return Job(site, 52, "MB", existing(site.bench.shared / ENGLISH))


def dbpedia(site: Site, millionths: int) -> Job:
    """So many millionths of English DBpedia."""
    return Job(site, LINKS * millionths // 10**6, "links", site.bench.release(millionths / 10**6))


def _names(site: Site, size: int) -> list[str]:
    """Distinct, and of plain words, so that no format needs them escaped."""
    words = [word for word in site.cut(1, 3 * size + 100)[0].split() if word.isalpha()]
    return [f"{site.rng.choice(words).title()} {site.rng.choice(words)} {number}" for number in range(size)]


def xml(site: Site, size: int) -> Job:
    """Articles of 400 words, with a template, a reference, a category and 20 links."""
    titles, path = _names(site, max(size, 2)), site.bench.fresh(".xml.bz2")
    spaces = {0: "", 10: "Template", 14: "Category"}
    listed = "".join(
        f'<namespace key="{key}" case="first-letter">{spaces[key]}</namespace>' for key in spaces
    )
    with bz2.open(path, "wt", encoding="utf-8") as file:
        file.write(
            '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">\n'
        )
        file.write(f"<siteinfo><dbname>enwiki</dbname><namespaces>{listed}</namespaces></siteinfo>\n")
        for number, title in enumerate(titles, 1):
            body = " ".join(f"{text} [[{site.rng.choice(titles)}]]" for text in site.cut(20, 20))
            text = f"{{{{Infobox|name={title}}}}} {body}<ref>Source</ref>\n[[Category:Group {number // 20}]]"
            file.write(f"<page>\n<title>{title}</title>\n<ns>0</ns>\n<id>{number}</id>\n")
            file.write(f"<revision>\n<text>{escape(text)}</text>\n</revision>\n</page>\n")
        file.write("</mediawiki>\n")
    return Job(site, len(titles), "articles", path)


def wiki_with_wikidata(site: Site, size: int) -> Job:
    """Very short articles in XML, each with its item in Wikidata's JSON."""
    generate(folder := site.bench.fresh(), Shape(articles := max(size, 10)))
    return Job(site, articles, "articles", folder)


def _write_sql(folder: Path, name: str, frame: pl.DataFrame) -> None:
    with gzip.open(folder / f"{name}.sql.gz", "wt", compresslevel=1, encoding="utf-8") as file:
        columns = "".join(f"  `{column}` blob,\n" for column in frame.columns)
        file.write(f"-- Host: db1    Database: enwiki\nCREATE TABLE `{name}` (\n{columns});\n")
        for part in frame.iter_slices(ROWS_A_LINE):
            rows = part.select(pl.concat_str(pl.all(), separator=",").str.join("),(")).item()
            file.write(f"INSERT INTO `{name}` VALUES ({rows});\n")
        file.write("-- Dump completed on 2024-05-01 12:00:00\n")


def sql(layout: str) -> Maker:
    """`pagelinks` with "ids" or "titles" as targets. Every row joins two articles, which is the most work."""

    def make(site: Site, rows: int) -> Job:
        rng, size = np.random.default_rng(site.rng.getrandbits(32)), rows // LINKS_A_PAGE + 2
        ids = pl.Series(np.arange(1, size + 1) * 3)
        titles = "'Page_\\'" + pl.Series(rng.permutation(size)).cast(pl.String) + "\\'_(été)'"
        # As in real dumps, rows come in the order of their targets, and a few targets have most links.
        targets = np.sort((size * rng.random(rows) ** 3).astype(np.uint32))
        sources = {"pl_from": ids.gather(rng.integers(size, size=rows)), "pl_from_namespace": 0}
        tables: dict[str, dict[str, Any]] = {
            "page": {"page_id": ids, "page_namespace": 0, "page_title": titles, "page_is_redirect": 0},
            "redirect": {"rd_from": [], "rd_namespace": [], "rd_title": []},
            "pagelinks": {**sources, "pl_namespace": 0, "pl_title": titles.gather(targets)},
        }
        if layout == "ids":
            tables["pagelinks"] = {**sources, "pl_target_id": targets + 1}
            tables["linktarget"] = {"lt_id": ids // 3, "lt_namespace": 0, "lt_title": titles}
        (folder := site.bench.fresh()).mkdir()
        for name, columns in tables.items():
            _write_sql(folder, name, pl.DataFrame(columns))
        return Job(site, rows, "rows", folder)

    return make


def _concepts(site: Site, size: int) -> Iterable[tuple[str, str, str, str, str]]:
    """The URI, name, alias, description and parent's URI of each."""
    names = _names(site, 2 * size + 4)
    for number, text in enumerate(site.cut(size + 2, 20)):
        uri, parent = (f"https://example.org/{n}" for n in (number + 1, number // 5 + 1 if number else 2))
        yield (
            uri,
            names[2 * number],
            names[2 * number + 1],
            " ".join(filter(str.isalpha, text.split())),
            parent,
        )


def skos(site: Site, size: int) -> Job:
    lines = (
        f'<{uri}> a skos:Concept; skos:prefLabel "{name}"@en; skos:altLabel "{alias}"@en;\n'
        f'  skos:definition "{text}"@en; skos:broader <{parent}> .\n'
        for uri, name, alias, text, parent in _concepts(site, size)
    )
    path = site.bench.fresh(".ttl")
    path.write_text("@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n" + "".join(lines), "utf-8")
    return Job(site, size, "concepts", path)


def table(site: Site, size: int) -> Job:
    header = ["uri", "name", "aliases", "description", "broader"]
    return Job(site, size, "concepts", write_table(site.bench.fresh(".csv"), header, _concepts(site, size)))
