"""Write a seeded, made-up DBpedia release of any size, with Wikipedia's skew.

    python tools/generate_dumps.py FOLDER [--scale 1.0] [--seed 0] [--categories]

Scale 1 is English DBpedia 2016-10: 184 M links, 13 M labels, 8 M redirects and 5 M types, with as many
anchor lines as links and 5 M abstracts of 100 words. Its largest hubs have about 500,000 inlinks.
Files are compressed by lbzip2 where it is installed, which is several times faster than Python's bz2.
"""

import argparse
import bz2
import io
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

ARTICLES, REDIRECTS, LINKS, SENSES, CATEGORIES = 5_000_000, 8_000_000, 184_000_000, 1_400_000, 2_000_000
WORDS, CLASSES, ABSTRACT_WORDS, BATCH = 3_000_000, 700, 100, 1_000_000
# Real anchor files repeat most of their lines, and compressing is the cost of generating.
ANCHOR_COPIES = 4

DBR, DBO = "http://dbpedia.org/resource/", "http://dbpedia.org/ontology/"
RDF, RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
COMMON = "the of and in a is to was by for on as with an from at it that its which are or also has"
SYLLABLES = [c + v for c in [*"bcdfghklmnprstvwz", "ch", "st", "tr"] for v in [*"aeiou", "an", "er", "ol"]]


class Release:
    def __init__(self, scale: float, seed: int) -> None:
        self.rng, self.scale = np.random.default_rng(seed), scale
        self.articles, self.redirects = self.sized(ARTICLES), self.sized(REDIRECTS)
        self.words = self._vocabulary(max(int(WORDS * scale**0.6), 1000))
        self.capitalised = self.words.str.to_titlecase()
        # Articles, then redirects, then as many pages that are linked to and do not exist.
        self.titles = self._titles(self.articles + 2 * self.redirects)

    def sized(self, count: int) -> int:
        return max(int(count * self.scale), 10)

    def zipf(self, count: int, size: int, flat: float) -> np.ndarray:
        """Ranks under `size`, with a chance proportional to 1 / (rank + flat)."""
        return np.minimum(flat * ((size / flat + 1) ** self.rng.random(count) - 1), size - 1).astype(np.int64)

    def _vocabulary(self, size: int) -> pl.Series:
        syllables = pl.Series([*SYLLABLES, "é", "ü", ""])
        numbers, base = np.arange(size) + 1, len(SYLLABLES) + 2
        digits = [np.where(numbers >= base**n, numbers // base**n % base, base) for n in range(4)]
        made_up = sum((syllables.gather(digit) for digit in digits), syllables.gather(numbers * 7919 % 160))
        return pl.concat([pl.Series(COMMON.split()), made_up]).unique(maintain_order=True)

    def _phrases(self, count: int, words: pl.Series, separator: str) -> pl.Series:
        lengths = self.rng.choice([1, 2, 3, 4, 5], count, p=[0.15, 0.42, 0.23, 0.13, 0.07])
        parts = {str(n): words.gather(self.zipf(count, len(words), 20 if n else 500)) for n in range(5)}
        used = [pl.when(pl.Series(lengths > n)).then(str(n)) for n in range(5)]
        return (
            pl.DataFrame(parts)
            .select(pl.concat_str(used, separator=separator, ignore_nulls=True))
            .to_series()
        )

    def _titles(self, count: int) -> pl.Series:
        titles = pl.concat([self._phrases(len(rows), self.capitalised, "_") for rows in _batches(count)])
        title, repeat = pl.col("title"), pl.int_range(pl.len()).over("title")
        qualified = pl.format("{}_({})", title, pl.lit(self.words).gather(repeat % len(self.words)))
        quoted = pl.when(pl.int_range(pl.len()) % 500 == 499).then(pl.lit("%3F")).otherwise(pl.lit(""))
        return (
            titles.to_frame("title")
            .select(pl.when(repeat > 0).then(qualified).otherwise(title) + quoted)
            .to_series()
        )

    def targets(self, count: int) -> np.ndarray:
        """Mostly well-known articles; else any article, a redirect or a missing page."""
        kind = self.rng.choice(4, count, p=[0.68, 0.17, 0.08, 0.07])
        aliases = self.articles + self.zipf(count, self.redirects, 1000)
        missing = self.articles + self.redirects + self.rng.integers(self.redirects, size=count)
        return np.choose(
            kind, [self.zipf(count, self.articles, 19), self.any_article(count), aliases, missing]
        )

    def any_article(self, count: int) -> np.ndarray:
        return self.rng.integers(self.articles, size=count)

    def iris(self, pages: np.ndarray) -> pl.Series:
        return f"<{DBR}" + self.titles.gather(pages) + ">"

    def names(self, pages: np.ndarray) -> pl.Series:
        return self.titles.gather(pages).str.replace_many({"_": " ", "%3F": "?"})

    def labels(self) -> Iterator[pl.Series]:
        for pages in _batches(self.articles + self.redirects):
            yield self.iris(pages) + f' <{RDFS}label> "' + self.names(pages) + '"@en .'

    def redirect_lines(self) -> Iterator[pl.Series]:
        for rows in _batches(self.redirects):
            targets = self.zipf(len(rows), self.articles, self.articles / 200)
            chained = self.rng.random(len(rows)) < 0.005
            targets[chained] = self.articles + self.rng.integers(self.redirects, size=chained.sum())
            yield self.iris(rows + self.articles) + f" <{DBO}wikiPageRedirects> " + self.iris(targets) + " ."

    def disambiguations(self) -> Iterator[pl.Series]:
        for rows in _batches(self.sized(SENSES)):
            pages = f"<{DBR}" + self.capitalised.gather(rows // 5 % len(self.words)) + "_(disambiguation)>"
            yield pages + f" <{DBO}wikiPageDisambiguates> " + self.iris(self.any_article(len(rows))) + " ."

    def types(self) -> Iterator[pl.Series]:
        for pages in _batches(self.articles):
            classes = pl.Series(self.zipf(len(pages), CLASSES, 5)).cast(pl.String)
            yield self.iris(pages) + f" <{RDF}type> <{DBO}Class" + classes + "> ."

    def ontology(self) -> Iterator[pl.Series]:
        yield pl.Series(
            f"<{DBO}Class{n}> <{RDFS}subClassOf> <{DBO}Class{n // 5}> ." for n in range(1, CLASSES)
        )

    def links(self) -> Iterator[pl.Series]:
        total = self.sized(LINKS)
        ends = np.cumsum(self.rng.lognormal(0, 1.1, self.articles))
        for rows in _batches(total):
            sources = np.searchsorted(ends, rows * (ends[-1] / total))
            yield (
                self.iris(sources) + f" <{DBO}wikiPageWikiLink> " + self.iris(self.targets(len(rows))) + " ."
            )

    def anchors(self) -> Iterator[pl.Series]:
        """A link's text is its target's title, or the first word of that, or any other words."""
        for rows in _batches(self.sized(LINKS) // ANCHOR_COPIES):
            targets, chance = self.targets(len(rows)), pl.Series(self.rng.random(len(rows)))
            names = self.names(targets)
            others = names.str.replace(" .*", "").zip_with(
                chance < 0.65, self._phrases(len(rows), self.words, " ")
            )
            texts = names.zip_with(chance < 0.6, others)
            yield self.iris(targets) + f' <{DBO}wikiPageWikiLinkText> "' + texts + '"@en .'

    def abstracts(self) -> Iterator[pl.Series]:
        """The page's own name, four others, and words by Zipf's law."""
        for pages in _batches(self.articles, BATCH // 20):
            text = self.names(pages)
            for _ in range(4):
                length = (ABSTRACT_WORDS - 12) // 4
                words = self.words.gather(self.zipf(len(pages) * length, len(self.words), 1.2))
                filler = words.reshape((-1, length)).arr.join(" ")
                text = text + " " + filler + ". " + self.names(self.targets(len(pages)))
            yield self.iris(pages) + f' <{DBO}abstract> "' + text + '."@en .'

    def _categories(self, numbers: np.ndarray) -> pl.Series:
        return f"<{DBR}Category:" + self.titles.gather(numbers) + ">"

    def article_categories(self) -> Iterator[pl.Series]:
        size = self.sized(CATEGORIES)
        for rows in _batches(4 * self.articles):
            categories = self._categories(size - 1 - self.zipf(len(rows), size, size / 50))
            yield self.iris(rows // 4) + " <http://purl.org/dc/terms/subject> " + categories + " ."

    def category_graph(self) -> Iterator[pl.Series]:
        """Two or three parents each, of lower number; one in a hundred is any, which makes cycles."""
        size = self.sized(CATEGORIES)
        for rows in _batches(size * 5 // 2):
            children = rows * 2 // 5
            reach = np.where(self.rng.random(len(rows)) < 0.01, size, children)
            parents = self._categories((reach * self.rng.random(len(rows))).astype(np.int64))
            yield (
                self._categories(children)
                + " <http://www.w3.org/2004/02/skos/core#broader> "
                + parents
                + " ."
            )


class FewArticles(Release):
    """All of a full release's categories, over a hundredth of its articles."""

    def __init__(self) -> None:
        super().__init__(0.01, seed=0)
        self.titles = self._titles(CATEGORIES)

    def sized(self, count: int) -> int:
        return count if count == CATEGORIES else super().sized(count)

    def texts(self, count: int) -> list[str]:
        """Words by Zipf's law, and the titles of articles, many of them ambiguous."""
        words = self.words.gather(self.zipf(count * 1000, len(self.words), 1.2))
        named = self.rng.choice(len(words), len(words) * 15 // 100, replace=False)
        words.scatter(np.sort(named), self.names(self.any_article(len(named))))
        return words.reshape((count, -1)).arr.join(" ").to_list()

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        _write(folder / "labels_en.ttl.bz2", self.labels())
        _write(folder / "disambiguations_en.ttl.bz2", self.disambiguations())
        _write(folder / "page_links_en.ttl.bz2", self.links())
        _write(folder / "article_categories_en.ttl.bz2", self.article_categories())
        _write(folder / "skos_categories_en.ttl.bz2", self.category_graph())


def _batches(count: int, size: int = BATCH) -> Iterator[np.ndarray]:
    return (np.arange(start, min(start + size, count)) for start in range(0, count, size))


def _write(path: Path, batches: Iterator[pl.Series], copies: int = 1) -> None:
    lbzip2 = shutil.which("lbzip2")
    with path.open("wb") as file:
        for lines in batches:
            text = io.BytesIO()
            lines.to_frame().write_csv(text, include_header=False, quote_style="never")
            if lbzip2:
                subprocess.run([lbzip2], input=text.getbuffer(), stdout=file, check=True)
            else:
                file.write(bz2.compress(text.getbuffer()))
    if copies > 1:
        path.write_bytes(path.read_bytes() * copies)


def generate(folder: Path, scale: float, seed: int = 0, categories: bool = False) -> None:
    release = Release(scale, seed)
    files = {
        "ontology.nt": release.ontology,
        "labels_en.ttl": release.labels,
        "redirects_en.ttl": release.redirect_lines,
        "disambiguations_en.ttl": release.disambiguations,
        "instance_types_en.ttl": release.types,
        "page_links_en.ttl": release.links,
        "anchor_text_en.ttl": release.anchors,
        "long_abstracts_en.ttl": release.abstracts,
    }
    if categories:
        files["article_categories_en.ttl"] = release.article_categories
        files["skos_categories_en.ttl"] = release.category_graph
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        _write(folder / f"{name}.bz2", lines(), ANCHOR_COPIES if name.startswith("anchor") else 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--categories", action="store_true", help="add 2 M categories at scale 1, with cycles"
    )
    generate(**vars(parser.parse_args()))
