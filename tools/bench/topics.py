"""Time `Engine.topics` on 1,000-word texts, over a generated graph of 2 million categories with cycles.

    python tools/bench/topics.py FOLDER [--pipeline en_core_web_sm]

The index is built in FOLDER on the first run, and kept for later ones.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import kbindex
from kbengine import Engine

sys.path.insert(0, str(Path(__file__).parents[1]))
from generate_dumps import CATEGORIES, Release

SCALE, TEXTS, WORDS, NAMES = 0.01, 20, 1000, 150


class FewArticles(Release):
    """All of a full release's categories, over a hundredth of its articles."""

    def __init__(self) -> None:
        super().__init__(SCALE, seed=0)
        self.titles = self._titles(CATEGORIES)

    def sized(self, count: int) -> int:
        return count if count == CATEGORIES else super().sized(count)

    def text(self) -> str:
        """Words by Zipf's law, and the titles of articles, many of them ambiguous."""
        words = self.words.gather(self.zipf(WORDS, len(self.words), 1.2)).to_numpy().astype(object)
        words[self.rng.choice(WORDS, NAMES, replace=False)] = self.names(self.any_article(NAMES)).to_list()
        return " ".join(" ".join(words).split()[:WORDS])


def build(folder: Path, pipeline: str) -> None:
    release = FewArticles()
    files = {
        "labels_en.ttl": release.labels,
        "disambiguations_en.ttl": release.disambiguations,
        "page_links_en.ttl": release.links,
        "article_categories_en.ttl": release.article_categories,
        "skos_categories_en.ttl": release.category_graph,
    }
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as dumps:
        for name, batches in files.items():
            with Path(dumps, name).open("wb") as file:
                for lines in batches():
                    lines.to_frame().write_csv(file, include_header=False, quote_style="never")
        kbindex.build(dumps, folder, pipeline=pipeline)


def main(folder: Path, pipeline: str) -> None:
    if not (folder / "manifest.json").exists():
        build(folder, pipeline)
    release = FewArticles()
    wall, cpu, sizes = [], [], []
    with Engine.open(folder) as engine:
        manifest = engine.index.manifest
        print(f"{manifest.counts['categories']:,} categories, {manifest.pipeline}", *manifest.notes, sep="; ")
        engine.topics(release.text())  # loads spaCy and the kernels
        for _ in range(TEXTS):
            text = release.text()
            started = time.perf_counter(), time.process_time()
            found = engine.topics(text)
            wall.append(1000 * (time.perf_counter() - started[0]))
            cpu.append(1000 * (time.process_time() - started[1]))
            sizes.append((len(found.graph.terms), len(found.senses), len(found.graph.nodes)))
    print(
        "A text has {:.0f} terms, {:.0f} of them ambiguous, and {:,.0f} concepts".format(*np.mean(sizes, 0))
    )
    for name, times in (("Elapsed", wall), ("CPU", cpu)):
        print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pipeline", default="en_core_web_sm")
    main(**vars(parser.parse_args()))
