"""Write a seeded, made-up English wiki of any size, with Wikipedia's skew, and its Wikidata dump.

    python -m tools.generate_wiki FOLDER [--articles 7000000] [--links 5] [--words 15] [--facts 2] ...

The defaults give very short pages, so that 7 million can be built in minutes. For each article there are
0.4 categories, as on English Wikipedia, and 0.2 Wikidata classes. Files are plain, as compressing them
would cost more than all the rest.
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from .generate_dumps import ARTICLES, CATEGORIES, CLASSES, DBO, RDFS, REDIRECTS, Release

BATCH, SHARD = 50_000, 2_000_000  # pages
WIKIDATA = "http://www.wikidata.org/entity/"
HUMAN = 5  # the item for Person
HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
<siteinfo><dbname>enwiki</dbname><namespaces><namespace key="0" case="first-letter" />
<namespace key="14" case="first-letter">Category</namespace></namespaces></siteinfo>"""
PROPERTIES = {
    31: ("instance of", "wikibase-item"),
    279: ("subclass of", "wikibase-item"),
    17: ("country", "wikibase-item"),
    571: ("inception", "time"),
    131: ("located in", "wikibase-item"),
    1082: ("population", "quantity"),
    625: ("coordinate location", "globe-coordinate"),
}
# By datatype: the name of its values' type, and a value with a place for a number.
VALUES = {
    "wikibase-item": ("wikibase-entityid", '{"entity-type":"item","numeric-id":#,"id":"Q#"}'),
    "time": (
        "time",
        f'{{"time":"+#-01-01T00:00:00Z","precision":9,"calendarmodel":"{WIKIDATA}Q1985727"}}',
    ),
    "quantity": ("quantity", '{"amount":"+#","unit":"1"}'),
    "globe-coordinate": ("globecoordinate", f'{{"latitude":50.#,"longitude":4.#,"globe":"{WIKIDATA}Q2"}}'),
}


@dataclass(frozen=True)
class Shape:
    """The number of articles, and what each has on average."""

    articles: int = 7_000_000
    links: int = 5
    words: int = 15  # besides those of its links
    redirects: float = 0.5
    facts: int = 2  # besides its type; at most 5
    seed: int = 0


def _batches(first: int, end: int) -> Iterator[np.ndarray]:
    return (np.arange(start, min(start + BATCH, end)) for start in range(first, end, BATCH))


def _joined(*parts: str | pl.Series | np.ndarray) -> pl.Series:
    columns = (pl.lit(part) if isinstance(part, str) else pl.lit(pl.Series(part)) for part in parts)
    return pl.select(pl.concat_str(columns)).to_series()


def _runs(pieces: pl.Series, lengths: np.ndarray) -> pl.Series:
    """The pieces, joined in runs of these lengths."""
    rows = pl.Series(np.repeat(np.arange(len(lengths)), lengths)).set_sorted()
    runs = pl.DataFrame({"row": rows, "piece": pieces}).group_by("row", maintain_order=True).agg("piece")
    return runs["piece"].list.join(" ")


def _page(
    numbers: np.ndarray, titles: pl.Series, space: int, text: pl.Series, *mark: str | pl.Series
) -> pl.Series:
    head = ("<page><title>", titles, f"</title><ns>{space}</ns><id>", numbers + 1, "</id>", *mark)
    return _joined(*head, "<revision><text>", text, "</text></revision></page>")


def _claim(number: int, values: np.ndarray) -> pl.Series:
    datatype = PROPERTIES[number][1]
    kind, value = VALUES[datatype]
    snak = f'"snaktype":"value","property":"P{number}","datavalue":{{"value":{value},"type":"{kind}"}}'
    statement = f'"mainsnak":{{{snak},"datatype":"{datatype}"}},"type":"statement","rank":"normal"'
    first, *rest = f'"P{number}":[{{{statement}}}]'.split("#")
    return _joined(first, *chain.from_iterable((values, part) for part in rest))


class Wiki(Release):
    """Page numbers run through the articles, the redirects and the categories, and ids are one more."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        super().__init__((shape.articles + 0.5) / ARTICLES, shape.seed)
        self.titles = self.titles.str.replace_many({"_": " ", "%3F": "?"})
        self.categories = self.sized(CATEGORIES)
        self.classes = max(self.articles // 5, CLASSES)

    def sized(self, count: int) -> int:
        return super().sized(int(ARTICLES * self.shape.redirects) if count == REDIRECTS else count)

    def names(self, pages: np.ndarray) -> pl.Series:
        return self.titles.gather(pages)

    def filler(self, count: int, length: int) -> pl.Series:
        words = self.words.gather(self.zipf(count * length, len(self.words), 1.2))
        return words.reshape((-1, length)).arr.join(" ")

    def texts(self, count: int) -> list[str]:
        """Documents of about 80 words, which name eight pages each."""
        sentences = _joined(self.filler(8 * count, 7), " ", self.names(self.targets(8 * count)), ".")
        return _runs(sentences, np.full(count, 8)).to_list()

    def _in_category(self, numbers: np.ndarray) -> pl.Series:
        return _joined("\n[[Category:", self.names(numbers), "]]")

    def _articles(self, pages: np.ndarray) -> pl.Series:
        """A link shows its target's title, or the first word of that, or other words."""
        links, words = self.shape.links, self.shape.words
        lengths = np.maximum(np.rint(links * self.rng.lognormal(-0.32, 0.8, len(pages))), 1).astype(np.int64)
        count = int(lengths.sum())
        names, chance = self.names(self.targets(count)), self.rng.random(count)
        labels = pl.repeat("", count, eager=True)
        short, other = np.flatnonzero(chance < 0.08), np.flatnonzero(chance > 0.85)
        labels.scatter(short, "|" + names.gather(short).str.replace(" .*", ""))
        labels.scatter(other, "|" + self._phrases(len(other), self.words, " "))
        body = _runs(_joined(self.filler(count, max(words // links, 1)), " [[", names, labels, "]]"), lengths)
        size = self.categories
        groups = (self._in_category(size - 1 - self.zipf(len(pages), size, size / 50)) for _ in range(2))
        return _joined("{{Infobox|id=", pages, "}}\n'''", self.names(pages), "''' ", body, ".", *groups)

    def pages(self) -> Iterator[pl.Series]:
        for numbers in _batches(0, self.articles):
            yield _page(numbers, self.names(numbers), 0, self._articles(numbers))
        first = self.articles + self.redirects
        for numbers in _batches(self.articles, first):
            targets = self.names(self.zipf(len(numbers), self.articles, self.articles / 200))
            text = _joined("#REDIRECT [[", targets, "]]")
            yield _page(numbers, self.names(numbers), 0, text, '<redirect title="', targets, '" />')
        for numbers in _batches(0, self.categories):
            # Parents have lower numbers, but one in a hundred is any, which makes cycles.
            reach = np.where(self.rng.random((2, len(numbers))) < 0.01, self.categories, numbers)
            parents = (reach * self.rng.random(reach.shape)).astype(np.int64)
            text = _joined(*map(self._in_category, parents))
            yield _page(first + numbers, "Category:" + self.names(numbers), 14, text)

    def _items(self, ids: np.ndarray, labels: pl.Series, claims: list[pl.Series], linked: bool) -> pl.Series:
        def in_english(texts: pl.Series) -> tuple[str, pl.Series, str]:
            return '{"en":{"language":"en","value":"', texts, '"}}'

        sitelink = ('"enwiki":{"site":"enwiki","title":"', labels, '","badges":[]}') if linked else ()
        return _joined(
            *('{"type":"item","id":"Q', ids, '","labels":', *in_english(labels)),
            *(',"descriptions":', *in_english(self.filler(len(ids), 4)), ',"aliases":{},"claims":{'),
            *list(chain.from_iterable((",", claim) for claim in claims))[1:],
            *('},"sitelinks":{', *sitelink, "}},"),
        )

    def entities(self) -> Iterator[pl.Series]:
        """Classes, then an item for each article and as many without a page, then the properties."""
        first = self.classes + 1
        for ids in _batches(1, first):
            parents = np.maximum(np.where(ids < CLASSES, ids // 5, ids * self.rng.random(len(ids))), 1)
            yield self._items(ids, self.filler(len(ids), 2), [_claim(279, parents.astype(np.int64))], False)
        for pages in _batches(0, self.articles):
            count = len(pages)
            kinds = np.where(self.rng.random(count) < 0.28, HUMAN, 1 + self.zipf(count, self.classes, 5))
            values = {
                31: kinds,
                17: first + self.zipf(count, min(self.articles, 200), 5),
                571: 2020 - self.zipf(count, 1000, 30),
                131: first + self.zipf(count, self.articles, 19),
                1082: self.zipf(count, 10**7, 100),
                625: self.rng.integers(10**5, size=count),
            }
            claims = [_claim(number, values[number]) for number in list(values)[: 1 + self.shape.facts]]
            yield self._items(first + pages, self.names(pages), claims, True)
            yield self._items(first + self.articles + pages, self.filler(count, 3), claims[:1], False)
        yield pl.Series(
            f'{{"type":"property","datatype":"{datatype}","id":"P{number}",'
            f'"labels":{{"en":{{"language":"en","value":"{label}"}}}},"claims":{{}}}}'
            + ","
            * (place < len(PROPERTIES))
            for place, (number, (label, datatype)) in enumerate(PROPERTIES.items(), 1)
        )

    def ontology(self) -> Iterator[pl.Series]:
        names = [f"<{DBO}{'Person' if n == HUMAN else f'Class{n}'}>" for n in range(CLASSES)]
        for n in range(1, CLASSES):
            same = f"{names[n]} <http://www.w3.org/2002/07/owl#equivalentClass> <{WIKIDATA}Q{n}> ."
            yield pl.Series([f"{names[n]} <{RDFS}subClassOf> {names[n // 5]} .", same])


def _write(path: Path, *parts: str | Iterable[pl.Series]) -> None:
    with path.open("wb") as file:
        for part in parts:
            for lines in [pl.Series([part])] if isinstance(part, str) else part:
                lines.to_frame().write_csv(file, include_header=False, quote_style="never")


def generate(folder: Path, shape: Shape) -> None:
    wiki = Wiki(shape)
    folder.mkdir(parents=True, exist_ok=True)
    batches, written = wiki.pages(), 0

    def shard(first: pl.Series) -> Iterator[pl.Series]:
        nonlocal written
        end = written + SHARD
        for pages in chain([first], batches):
            written += len(pages)
            yield pages
            if written >= end:
                return

    for number, pages in enumerate(batches, 1):
        start = written + 1
        _write(folder / "shard", HEADER, shard(pages), "</mediawiki>")
        (folder / "shard").rename(folder / f"enwiki-pages-articles{number}.xml-p{start}p{written}")
    _write(folder / "wikidata-all.json", "[", wiki.entities(), "]")
    _write(folder / "ontology.nt", wiki.ontology())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    for name, default in asdict(Shape()).items():
        parser.add_argument(f"--{name}", type=type(default), default=default, help=f"by default {default:,}")
    arguments = vars(parser.parse_args())
    generate(arguments.pop("folder"), Shape(**arguments))
