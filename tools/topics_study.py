"""How often the top three topics of an abstract hold one of its page's own categories, or a parent.

    python tools/topics_study.py INDEX DUMPS/long_abstracts_en.ttl.bz2 --draw report

The pages of a draw are masked: no name finds them, and they have no categories. A hash of the title puts a
page in one draw at most. Choose parameters on the development draw alone.
"""

import argparse
import bz2
import json
import tempfile
import zlib
from pathlib import Path

import numpy as np

from kbengine import Engine
from kbengine.topics.taxonomy import ALLOWED, Taxonomy
from kbindex import Index
from kbindex.util.arrays import PaddedRagged, offsets_of

BUCKETS = 150
DRAWS = {"development": (0, 2, 3), "report": (1, 4)}
SHORTEST = 300  # characters


def abstracts(file: Path, draw: str) -> dict[str, str]:
    """The texts of a draw, by URI."""
    found = {}
    with bz2.open(file) if file.suffix == ".bz2" else file.open("rb") as lines:
        for line in lines:
            subject = line[: line.find(b" ")]
            if line.startswith(b"<") and zlib.crc32(subject) % BUCKETS in DRAWS[draw]:
                text = json.loads(line[line.index(b'"') : line.rindex(b'"') + 1], strict=False)
                if len(text) >= SHORTEST:
                    found[subject.decode().strip("<>")] = text
    return found


def masked(folder: Path, texts: dict[str, str]) -> tuple[Engine, list[tuple[str, set[str]]]]:
    """An engine that lacks the pages, and each text with the URIs of its right topics."""
    whole = Index.open(folder)
    taxonomy, direct = Taxonomy(whole, frozenset()), whole.categories.of_entity
    pages, cases = [], []
    for uri, text in texts.items():
        if (page := whole.identify(uri)) is None:
            continue
        own = direct[page][taxonomy.check(direct[page]) == ALLOWED]
        if len(own):
            right = [*own.tolist(), *whole.categories.parents.take(own).values.tolist()]
            pages.append(page)
            cases.append((text, set(taxonomy.describe(right)[1])))
    with tempfile.TemporaryDirectory() as scratch:
        blocked = Path(scratch, "blocked.tsv")
        blocked.write_text("entity\n" + "".join(f"{whole.uri(page)}\n" for page in pages), "utf-8")
        engine = Engine.open(folder, block=blocked)
    counts = np.diff(direct.offsets).astype(np.int64)
    is_kept = ~np.isin(np.arange(len(counts)), pages)
    engine.index.categories.of_entity = PaddedRagged(
        offsets_of(counts * is_kept), direct.values[np.repeat(is_kept, counts)]
    )
    return engine, cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--draw", choices=DRAWS, default="development")
    parser.add_argument("--method", choices=("default", "paper"), action="append")
    arguments = parser.parse_args()
    engine, cases = masked(arguments.index, abstracts(arguments.abstracts, arguments.draw))
    for method in arguments.method or ("default", "paper"):
        preset = "paper" if method == "paper" else None
        lists = [engine.topics(text, top=3, preset=preset).topics for text, _ in cases]
        hits = sum(any(t.uri in right for t in found) for found, (_, right) in zip(lists, cases, strict=True))
        print(f"{method}: {hits} of {len(cases)} right ({hits / len(cases):.1%}), {lists.count(())} empty")


if __name__ == "__main__":
    main()
