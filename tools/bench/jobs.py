"""The inputs of timed calls. Each maker takes a site and a size, and gives a new job."""

import csv
import json
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kbengine import Engine, Record

from .processes import KBINDEX, run
from .sites import WORDS, Site, existing, numbered


@dataclass(frozen=True)
class Job:
    """One input, in memory for Python and HTTP, and on disk for the command line."""

    site: Site
    amount: int
    counted: str  # what the amount is of
    path: Path = Path()
    items: Sequence[str] = ()  # texts, names or queries
    pairs: Sequence[tuple[str, str]] = ()
    pairs_path: Path = Path()
    stored: Sequence[str] = ()  # the texts that the items are searched for in

    @property
    def engine(self) -> Engine:
        return self.site.engine

    @property
    def records(self) -> list[Record]:
        return numbered(self.items)

    def fresh(self, suffix: str = "") -> Path:
        return self.site.bench.fresh(suffix)


Maker = Callable[[Site, int], Job]


def write_lines(path: Path, rows: Iterable[object]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, "excel-tab" if path.suffix == ".tsv" else "excel").writerows([header, *rows])
    return path


def _of_texts(site: Site, texts: list[str]) -> Job:
    rows = ({"id": record.id, "text": record.text} for record in numbered(texts))
    words = sum(len(text.split()) for text in texts)
    return Job(site, words, "words", write_lines(site.bench.fresh(".jsonl"), rows), texts)


def _paired(job: Job, names: Sequence[str]) -> Job:
    pairs = list(zip(names[::2], names[1::2], strict=True))
    return replace(job, pairs=pairs, pairs_path=write_table(job.fresh(".tsv"), "ab", pairs))


def short_texts(site: Site, size: int) -> Job:
    return _of_texts(site, site.cut(size))


def long_text(site: Site, size: int) -> Job:
    return _of_texts(site, site.cut(1, size * WORDS))


def thousand_words(site: Site, _: int) -> Job:
    return _of_texts(site, site.cut(1, 1000))


def short_pairs(site: Site, size: int) -> Job:
    """A pair has as many words as a short text, so that it can stand beside the same peer."""
    return _paired(_of_texts(site, site.cut(2 * size, WORDS // 2)), list(map(str, range(2 * size))))


def long_pair(site: Site, size: int) -> Job:
    return _paired(_of_texts(site, site.cut(2, size * WORDS // 2)), "01")


def lp50(site: Site, _: int) -> Job:
    return Job(site, 1225, "pairs", existing(site.bench.shared / "eval/similarity/lp50/documents.jsonl"))


def entities(site: Site, size: int) -> Job:
    return Job(site, size, "entities", items=[site.entities.draw(site.rng) for _ in range(size)])


def entity_pairs(site: Site, size: int) -> Job:
    return _paired(Job(site, size, "pairs"), entities(site, 2 * size).items)


def class_pairs(site: Site, size: int) -> Job:
    rows = site.engine.sparql("SELECT DISTINCT ?c { ?c rdfs:subClassOf ?parent }")["results"]["bindings"]
    classes = sorted(row["c"]["value"] for row in rows if "dbpedia.org/ontology/" in row["c"]["value"])
    return _paired(Job(site, size, "pairs"), site.rng.choices(classes, k=2 * size))


def hubs(site: Site, _: int) -> Job:
    """Two of the fifty best-linked entities that texts mention."""
    best = sorted(site.entities.items, key=lambda name: site.engine.entity(name).inlinks)[-50:]
    return Job(site, 1, "pair", items=site.rng.sample(best, 2))


def sparql_rows(site: Site, size: int) -> Job:
    pattern = "?entity a ?class . ?class rdfs:subClassOf ?parent"
    query = f"SELECT * {{ {pattern} }} LIMIT {size} OFFSET {site.rng.randrange(size)}"
    return Job(site, size, "rows", items=[query])


def whole_index(site: Site, _: int) -> Job:
    return Job(site, max(site.engine.info().size >> 20, 1), "MB", site.folder)


def packed_index(site: Site, size: int) -> Job:
    run(KBINDEX, "pack", pack := site.bench.fresh(".kbpack"), "--index", site.folder)
    return replace(whole_index(site, size), path=pack)


def one_call(site: Site, _: int) -> Job:
    return Job(site, 1, "call")


def queries(words: int) -> Maker:
    """So many words each, to search the site's corpus with."""

    def make(site: Site, size: int) -> Job:
        job = _of_texts(site, site.cut(size, words))
        return replace(job, amount=size, counted="queries", stored=site.stored_texts)

    return make


def _near_copy(text: str, other: str, rng: random.Random) -> str:
    """Up to 40% of the words are dropped, swapped for another text's, cut off, or added."""
    words, others, share = text.split(), other.split(), rng.uniform(0, 0.4)
    changed = round(share * len(words))
    versions = (
        [word for word in words if rng.random() > share],
        [word if rng.random() > share else rng.choice(others) for word in words],
        words[: len(words) - changed],
        words + others[:changed],
    )
    return " ".join(rng.choice(versions))


def corpus_with_copies(site: Site, size: int) -> Job:
    """A quarter of its documents are near-copies."""
    texts = site.cut(size - size // 4)
    texts += [_near_copy(text, site.rng.choice(texts), site.rng) for text in texts[: size // 4]]
    return Job(site, size, "documents", site.store(texts, site.bench.fresh()), texts)


def corpus_of_pairs(site: Site, size: int) -> Job:
    size = max(size, 2)
    corpus = site.store(site.cut(size), site.bench.fresh())
    return Job(site, size * (size - 1) // 2, "pairs", corpus)


def labelled_set(site: Site, size: int) -> Job:
    """A set for every task of `eval` on texts. Its labels are arbitrary, as only the time counts."""
    job, folder = short_texts(site, max(size, 3)), site.bench.fresh()
    rows = []
    for record in job.records:
        word, title = record.text.split()[0], site.entities.draw(site.rng)
        mentions, teams = [{"start": 0, "end": len(word), "title": title}], {"team": [{"title": title}]}
        labels = {"mentions": mentions, "keyphrases": [[word]], "teams": teams}
        rows.append({"id": record.id, "text": record.text, **labels})
    folder.mkdir()
    write_lines(folder / "documents.jsonl", rows)
    asked = range(max(size // 10, 1))
    write_lines(folder / "queries.jsonl", ({"id": str(n), "text": job.items[n][:60]} for n in asked))
    write_table(folder / "qrels.tsv", ["query", "document", "relevant"], ((n, n, 1) for n in asked))
    write_table(folder / "pairs.tsv", ["a", "b", "score"], ((n, n + 1, n % 5) for n in range(len(rows) - 1)))
    return replace(job, path=folder)


def rated_entities(site: Site, size: int) -> Job:
    job, folder = entity_pairs(site, max(size, 3)), site.bench.fresh()
    folder.mkdir()
    write_table(folder / "pairs.tsv", ["a", "b", "score"], ((*pair, site.rng.random()) for pair in job.pairs))
    return replace(job, path=folder)
