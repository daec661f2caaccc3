"""Time queries on a large corpus that one process holds open. No query or filter follows itself."""

import json
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from kbengine import Corpus, SearchFilter
from kbengine.corpus.methods.base import viewer_of
from kbengine.corpus.occurrences.counting import characteristic
from kbengine.corpus.search.filters import allowed_rows

from .collection import DAYS, FIRST_DAY
from .rows import Row, figure

SEARCH_SECONDS = 0.03
FACET_SECONDS, FACET_DOCUMENTS = 0.05, 100_000  # what the web page needs, in a corpus of that size
ROUNDS, _WARMING = 40, 3
_CLASSES = "Person", "Place", "Organisation", "Work", "Country", "Disease", "Species", "City"


def short_queries(sets: Path) -> list[str]:
    """Headlines, each whole or cut to its first two or four words."""
    texts = _shuffled(sets / "similarity/sts-news", lambda name: "headlines" in name)
    return [" ".join(text.split()[:words]) for text, words in zip(texts, cycle((2, 4, None)))]


def whole_texts(sets: Path) -> list[str]:
    """Paragraphs, which are not among the collection's sources."""
    return _shuffled(sets / "similarity/semeval2014-p2s", lambda name: name.endswith("p"))


def _shuffled(folder: Path, is_wanted: Callable[[str], bool]) -> list[str]:
    with (folder / "documents.jsonl").open(encoding="utf-8") as lines:
        texts = list(dict.fromkeys(row["text"] for row in map(json.loads, lines) if is_wanted(row["id"])))
    random.Random(0).shuffle(texts)
    return texts


def filters(corpus: Corpus) -> dict[str, Iterator[SearchFilter]]:
    """The entities are those in the most documents, which cost the most."""
    chance = random.Random(0)
    names = [each.entity or each.name for each in corpus.entities(top=200, rank="documents")]

    def condition(turn: int) -> str:
        day = FIRST_DAY + timedelta(chance.randrange(DAYS))
        source = chance.choice(("bbc", "scifact", "inspec", "duc2001"))
        return (f"date>={day}", f"views>{chance.randrange(2000)}", f"source={source}")[turn % 3]

    return {
        "a field": (SearchFilter(where=condition(turn)) for turn in count()),
        "an entity": (SearchFilter(entities=name) for name in cycle(names)),
        "a class": (SearchFilter(types=name) for name in cycle(_CLASSES)),
    }


def timed(name: str, calls: Iterable[Callable[[], object]], limit: float | None) -> Row:
    """The median by the clock, after a few calls that open what the rest share."""
    clock, processor = [], []
    for call in islice(calls, _WARMING + ROUNDS):
        started = time.perf_counter(), time.process_time()
        call()
        clock.append(time.perf_counter() - started[0])
        processor.append(time.process_time() - started[1])
    clock, processor = clock[_WARMING:], processor[_WARMING:]
    basis = (
        f"CPU {figure(median(processor), 's')}, 90th percentile {figure(quantiles(clock, n=10)[-1], 's')}, "
        f"load {os.getloadavg()[0]:.1f}"
    )
    return Row(name, (median(clock),), limit=limit, basis=basis)


def searches(corpus: Corpus, sets: Path) -> Iterator[Row]:
    """From the query's text to ten hits with their passages."""
    kinds = {"nothing": cycle([SearchFilter()]), **filters(corpus)}
    for shape, texts in {"a short query": short_queries(sets), "a whole text": whole_texts(sets)}.items():
        unused = iter(texts)
        for kind, narrowed in kinds.items():
            calls = (partial(corpus.search, next(unused), only=only) for only in narrowed)
            yield timed(f"search by {shape}, filtered by {kind}", calls, SEARCH_SECONDS)


def facets(corpus: Corpus) -> Iterator[Row]:
    """What the web page shows beside the hits, each time for a new filter."""

    def mentioned(only: SearchFilter) -> object:
        with viewer_of(corpus).open() as view:
            return characteristic(view, allowed_rows(view, only).astype(np.int8) - 1, 10)

    limit = FACET_SECONDS if corpus.info().documents <= FACET_DOCUMENTS else None
    kinds = filters(corpus)
    asked: dict[str, Callable[..., object]] = {
        "fields": corpus.fields,
        "characteristic entities": mentioned,
        "entities": corpus.entities,
    }
    for name, ask in asked.items():
        calls = (partial(ask, only=next(narrowed)) for narrowed in cycle(kinds.values()))
        yield timed(f"{name} under a new filter", calls, limit)
