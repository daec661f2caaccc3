"""Which documents to compare with which, and their scores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import isqrt
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ..documents.analyser import Analyser
from ..documents.records import Analysed, Failure, Identifier, Record, Result
from ..documents.tasks import NAME_STEPS, Task
from ..documents.texts import Texts, as_pairs, as_records
from ..options.similarity import GraphSettings, SimilarityOptions
from ..results.json_lines import as_fields
from ..results.similarity import Similarity
from ..text.document import Document, encode_together
from ..text.joined import JoinedTexts
from . import Measure, measure, needs_words

MAX_PAIRS = 2_000_000  # unless they are listed
_PAIRS_AT_ONCE = 50_000

Progress = Callable[[str, int, int], None]  # told the unit, how many are done, and how many there are
Documents = Iterable[Record | Failure]
Pairing = tuple[list[Record | Failure], Array]  # the documents needed, and rows of two positions among them


@dataclass(frozen=True, slots=True)
class Compared:
    """The similarity of the documents with the ids `a` and `b`."""

    a: Identifier
    b: Identifier
    result: Similarity

    def row(self) -> dict[str, Any]:
        """As JSON gives it."""
        return {"a": self.a, "b": self.b, **as_fields(self.result)}


def compare_documents(
    analyser: Analyser,
    documents: Texts,
    options: SimilarityOptions,
    against: Texts | None = None,
    pairs: Iterable[tuple[Identifier, Identifier]] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Compared | Failure]:
    """What `Engine.similarity_many` gives."""
    others = None if against is None else as_records(against)
    if pairs is not None:
        records, positions = listed_pairs(as_records(documents), others, as_pairs(pairs))
    elif others is not None:
        records, positions = each_against_each(as_records(documents), others)
    else:
        records, positions = all_pairs(as_records(documents))
    index, method = analyser.index, options.chosen_method
    chosen = measure(index, method, options.settings)
    prepared = analyser.run_many(prepare_task(index, method, options.settings), records, workers, scheduler)
    counted = _counted(prepared, "documents", len(records), progress)
    compared = compare(chosen, counted, positions, method, index.fingerprint, options.explain)
    return _counted(compared, "pairs", len(positions), progress)


def prepare_task(index: Index, method: str, settings: GraphSettings) -> Task[Any]:
    """Analyse each document for a method of similarity."""
    steps = (*NAME_STEPS, encode_together) if method == "blend" else NAME_STEPS
    return Task.of(partial(_prepare, method, settings), needs_words(index, method, settings), steps)


def _prepare(method: str, settings: GraphSettings, document: Document) -> Any:
    return document.batch.once(_measure, method, settings).prepare(document)


def _measure(batch: JoinedTexts, method: str, settings: GraphSettings) -> Measure[Any]:
    return measure(batch.index, method, settings)


def _counted(
    outcomes: Iterable[Result | Failure], unit: str, total: int, progress: Progress | None
) -> Iterator[Result | Failure]:
    done = 0
    for outcome in outcomes:
        if progress and not isinstance(outcome, Failure):
            progress(unit, done := done + 1, total)
        yield outcome


def all_pairs(documents: Documents) -> Pairing:
    """Each document with each later one."""
    records = _at_most(documents, (1 + isqrt(1 + 8 * MAX_PAIRS)) // 2)
    if len(records) < 2 and all(isinstance(record, Record) for record in records):
        raise QueryError(
            f"similarity needs two documents and got {len(records)}; give more, or read with `lines=True`"
        )
    return records, np.column_stack(np.triu_indices(len(records), 1))


def each_against_each(documents: Documents, against: Documents) -> Pairing:
    """Each of `documents` with each of `against`."""
    left = _at_most(documents, MAX_PAIRS)
    right = _at_most(against, MAX_PAIRS // max(len(left), 1))
    rows, columns = np.indices((len(left), len(right))).reshape(2, -1)
    return left + right, np.column_stack((rows, len(left) + columns))


def listed_pairs(
    documents: Documents, against: Documents | None, pairs: Iterable[tuple[Identifier, Identifier]]
) -> Pairing:
    """Ids are compared as strings, since a table cannot tell 1 from "1"."""
    names = [(str(a), str(b)) for a, b in pairs]
    records: list[Record | Failure] = []
    if against is None:
        left = right = _gather(documents, (name for pair in names for name in pair), records)
    else:
        left = _gather(documents, (a for a, _ in names), records)
        right = _gather(against, (b for _, b in names), records)
    return records, np.array([(left[a], right[b]) for a, b in names], np.int64).reshape(-1, 2)


def _gather(documents: Documents, names: Iterable[str], records: list[Record | Failure]) -> dict[str, int]:
    """Add the named documents, and every failure, to `records`. Gives the position of each name."""
    wanted = dict.fromkeys(names)
    positions: dict[str, int] = {}
    for record in documents:
        name = str(record.id)
        if name in positions:
            raise QueryError(f"two documents have the id {name!r}, so its pairs are ambiguous; rename one")
        if name in wanted:
            positions[name] = len(records)
        if name in wanted or isinstance(record, Failure):
            records.append(record)
    for name in wanted:
        if name not in positions:
            positions[name] = len(records)
            records.append(Failure(name, "named in a pair, but no document has this id; correct the pairs"))
    return positions


def _at_most(documents: Documents, most: int) -> list[Record | Failure]:
    records = list(islice(documents, most + 1))
    if len(records) > most:
        raise QueryError(
            f"these documents make more than {MAX_PAIRS:,} pairs; list those that you need with `pairs=`, "
            "or compare a few at a time with `against=`"
        )
    return records


def compare(
    measure: Measure[Any],
    outcomes: Iterable[Analysed[Any] | Failure],
    pairs: Array,
    method: str,
    fingerprint: str,
    explain: bool,
) -> Iterator[Compared | Failure]:
    """Give the failures among some prepared documents, then score the pairs in which both are sound."""
    ids, prepared, sound = [], [], []
    for outcome in outcomes:
        ids.append(outcome.id)
        sound.append(isinstance(outcome, Analysed))
        prepared.append(outcome.result if isinstance(outcome, Analysed) else None)
        if isinstance(outcome, Failure):
            yield outcome
    pairs = pairs[np.array(sound, np.bool_)[pairs].all(axis=1)]
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        chunk = pairs[start : start + _PAIRS_AT_ONCE]
        for (a, b), score in zip(chunk.tolist(), measure.scores(prepared, chunk).tolist(), strict=True):
            explanation = measure.explain(prepared[a], prepared[b]) if explain else None
            yield Compared(ids[a], ids[b], Similarity(score, method, fingerprint, explanation))
