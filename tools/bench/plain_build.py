"""The baseline for builds: a Python object for each triple, dicts, and one automaton of all names.

It reads all but abstracts and page ids, and computes no PageRank or link probability.
"""

import bz2
import json
import sys
from array import array
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import ahocorasick
import lmdb
from pyoxigraph import RdfFormat, Store, parse


def plain_build(dumps: Path, target: Path) -> None:
    def opened(pattern: str) -> Any:
        path = next(dumps.glob(f"{pattern}*"))
        return bz2.open(path) if path.suffix == ".bz2" else path.open("rb")

    def pairs(name: str) -> list[tuple[str, str]]:
        with opened(name) as file:
            triples: Any = parse(file, RdfFormat.N_TRIPLES, lenient=True)
            return [(triple.subject.value, triple.object.value) for triple in triples]

    target.mkdir()
    store = Store(str(target / "graph"))
    with opened("ontology") as file:
        store.bulk_load(file, RdfFormat.RDF_XML)
    for name in ("instance_types", "redirects", "disambiguations", "article_categories", "skos_categories"):
        with opened(name) as file:
            store.bulk_load(file, RdfFormat.N_TRIPLES, lenient=True)

    redirects = dict(pairs("redirects"))
    numbers: dict[str, int] = {}

    def number(page: str) -> int:
        return numbers.setdefault(redirects.get(page, page), len(numbers))

    inlinks, senses = defaultdict[int, set[int]](set), defaultdict[str, Counter[int]](Counter)
    for source, page in pairs("page_links"):
        inlinks[number(page)].add(number(source))
    for page, text in pairs("labels") + pairs("anchor_text"):
        senses[text.lower()][number(page)] += 1

    automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
    with lmdb.open(str(target / "tables"), map_size=1 << 36) as env, env.begin(write=True) as tables:
        for entity, sources in inlinks.items():
            tables.put(b"in%d" % entity, array("I", sorted(sources)).tobytes())
        for row, (name, counts) in enumerate(senses.items()):
            tables.put(b"name%d" % row, json.dumps(counts).encode())
            automaton.add_word(name, row)
    automaton.make_automaton()
    automaton.save(str(target / "automaton"))


if __name__ == "__main__":
    plain_build(Path(sys.argv[1]), Path(sys.argv[2]))
