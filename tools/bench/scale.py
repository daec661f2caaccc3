"""Store a million documents without an encoder and 100,000 with one, and time what users do with them.

    python -m tools.bench.scale WORK --eval EVAL --plain KB --encoder KB [--again STAGE ...]

WORK needs 15 GB. It keeps the documents, the corpora and each stage's results, so a second run does only
the stages that have no results, or only those after --again. A stage that was cut short resumes.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from kbengine import Corpus, Engine
from kbindex.errors import CorpusError

from . import scale_queries, scale_vectors
from .collection import documents, source_texts
from .processes import KBINDEX, run
from .rows import Row, figure, table

SIZES = {"plain": 1_000_000, "enc": 100_000}
MOST_MB, ENTITIES_SECONDS, CLUSTERS_SECONDS = 4096, 2, 600
_FEW = 10  # the documents of a small add


@dataclass(frozen=True)
class Collection:
    folder: Path
    index: Path
    size: int
    sets: Path  # the evaluation sets

    def open(self) -> Corpus:
        return Engine.open(self.index).corpus(self.folder)

    def cached(self) -> Corpus:
        """With its files and the index's in the system's cache, as they are on a machine that serves them."""
        for file in filter(Path.is_file, [*self.folder.rglob("*"), *self.index.rglob("*")]):
            with file.open("rb") as stream:
                while stream.read(1 << 20):
                    pass
        return self.open()

    def stored(self) -> int:
        try:
            return Corpus(self.folder).info().documents
        except CorpusError:
            return 0

    def command(self, name: str, *arguments: object, limit: float | None = None) -> tuple[Row, Row]:
        """The time and the private memory of `kbindex corpus ...`, with its workers."""
        usage = run(KBINDEX, "corpus", *arguments, "--corpus", self.folder, "--index", self.index, "--json")
        basis = f"CPU {figure(usage.cpu_seconds, 's')}, load {os.getloadavg()[0]:.1f}"
        return (
            Row(name, (usage.seconds,), limit=limit, basis=basis),
            Row(f"{name} / private memory", (usage.private_mb,), "MB", MOST_MB),
        )


def add(collection: Collection) -> Iterable[Row]:
    file = collection.folder.with_name(f"documents-{collection.size}.jsonl")
    if not file.exists():
        with file.with_suffix(".part").open("w") as lines:
            for document in documents(source_texts(collection.sets), collection.size):
                print(json.dumps(document), file=lines)
        file.with_suffix(".part").rename(file)
    resumed = f", resumed after {stored:,}" if (stored := collection.stored()) else ""
    return collection.command(f"corpus add{resumed}", "add", file)


def entities(collection: Collection) -> Iterator[Row]:
    """It leaves the corpus with the documents that it had."""
    corpus = collection.open()
    corpus.entities()  # so that no command compiles
    texts = scale_queries.whole_texts(collection.sets)[-_FEW:]
    ids = [f"extra-{number}" for number in range(_FEW)]
    extra = collection.folder.with_name("extra.jsonl")
    extra.write_text("".join(json.dumps({"id": ids[at], "text": texts[at]}) + "\n" for at in range(_FEW)))
    yield collection.command(f"corpus add of {_FEW} more", "add", extra)[0]
    yield collection.command("corpus entities after that add", "entities", limit=ENTITIES_SECONDS)[0]
    yield collection.command(f"corpus remove of those {_FEW}", "remove", *ids)[0]
    yield from collection.command("corpus entities after that removal", "entities", limit=ENTITIES_SECONDS)


def vectors(collection: Collection) -> Iterable[Row]:
    corpus = collection.open()
    return scale_vectors.rows(corpus, collection.sets, 10 * collection.size) if corpus.index.encoder else ()


STAGES: dict[str, Callable[[Collection], Iterable[Row]]] = {
    "add": add,
    "entities": entities,
    "search": lambda collection: scale_queries.searches(collection.cached(), collection.sets),
    "page": lambda collection: scale_queries.facets(collection.open()),
    "vectors": vectors,
    "clusters": lambda collection: collection.command("corpus clusters", "clusters", limit=CLUSTERS_SECONDS),
}


def results(collection: Collection, again: list[str]) -> Iterator[Row]:
    for stage, measure in STAGES.items():
        file = collection.folder.with_name(f"{collection.folder.name}.{stage}.json")
        if stage in again if again else not file.exists():
            print(f"{collection.folder.name}: {stage}", file=sys.stderr)
            rows = list(measure(collection))
            # The size is counted, not assumed, so that an unfinished corpus cannot pass for a whole one.
            name = f"{collection.folder.name}, {collection.stored():,} documents"
            file.write_text(json.dumps([asdict(row) | {"name": f"{name} / {row.name}"} for row in rows]))
        if file.exists():
            yield from (Row(**row) for row in json.loads(file.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--eval", type=Path, required=True, metavar="DIR", help="the evaluation sets")
    parser.add_argument("--plain", type=Path, metavar="KB", help="an index without an encoder")
    parser.add_argument("--encoder", type=Path, metavar="KB", help="an index with one")
    parser.add_argument("--again", nargs="+", default=[], choices=STAGES, help="run just these stages")
    parser.add_argument("--share", type=float, default=1, help="of the full sizes, for a trial")
    arguments = parser.parse_args()
    if not (arguments.plain or arguments.encoder):
        parser.error("give --plain, --encoder or both")
    arguments.work.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    for name, index in {"enc": arguments.encoder, "plain": arguments.plain}.items():
        if index:
            size = round(SIZES[name] * arguments.share)
            rows += results(Collection(arguments.work / name, index, size, arguments.eval), arguments.again)
    print(table(rows))
    return int(any(row.verdict == "missed" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
