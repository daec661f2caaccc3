"""Learn from catalogued records."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.util.arrays import Array, Ragged

from ..documents.analyser import Analyser
from ..documents.records import Failure, Identifier, Record
from ..documents.tasks import Task
from ..relatedness.caching import cached_on_owner
from ..results.subjects import Trained, UnknownSubjects
from ..text.document import Document
from .catalogue import Bag, Catalogue, Postings, bag_of
from .clues import Clues, clues_of
from .fitting import fit_ranker
from .model import Model, assignable_entity, encoder_of
from .ranking import MEANING, WORDS, Text, describe
from .suggester import candidates_of, term_keys

# Every record is a neighbour and is counted, but a sample is enough to fit the ranker.
_MOST_EXAMPLES = 9000
_MOST_FALLBACK_EXAMPLES = 1500  # for the ranker that stands in when the encoder has changed
_TITLE = 80  # characters that a model keeps of a record, to show as evidence
_LANGUAGE_SAMPLE = 500  # records


@dataclass(frozen=True, slots=True)
class _Reading:
    title: str
    subjects: list[int]
    clues: Clues
    bag: Bag


@dataclass(slots=True)
class _Gathered:
    """The records so far."""

    ids: list[Identifier] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    subjects: list[list[int]] = field(default_factory=list)
    bags: list[Bag] = field(default_factory=list)
    vectors: list[Array] = field(default_factory=list)
    named: Counter[int] = field(default_factory=Counter)
    named_rightly: Counter[int] = field(default_factory=Counter)
    examples: list[Text] = field(default_factory=list)
    sampler: random.Random = field(default_factory=lambda: random.Random(0))

    def add(self, name: Identifier, reading: _Reading) -> None:
        text = Text(reading.clues, reading.bag, len(self.ids))
        self.ids.append(name)
        self.titles.append(reading.title)
        self.subjects.append(reading.subjects)
        self.bags.append(reading.bag)
        self.vectors.append(reading.clues.vectors[:1].ravel().copy())
        named = set(reading.clues.occurrences.entities.tolist())
        self.named.update(named)
        self.named_rightly.update(named.intersection(reading.subjects))
        if len(self.examples) < _MOST_EXAMPLES:
            self.examples.append(text)
        elif (place := self.sampler.randrange(len(self.ids))) < _MOST_EXAMPLES:
            self.examples[place] = text


def train(
    engine: Analyser,
    records: Iterable[Record | Failure],
    folder: Path,
    workers: int | None = 1,
    scheduler: str | None = None,
) -> Trained:
    index, gathered, screen = engine.index, _Gathered(), _Screen(engine.index)
    usable = screen.usable(records)
    first = list(islice(usable, _LANGUAGE_SAMPLE))
    if not first:
        raise screen.nothing_usable()
    folder.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made should not cost a long run
    language = _language(engine, first)
    task = Task(partial(_read, language), needs_words=False)
    for outcome in engine.run_many(task, chain(first, usable), workers, scheduler):
        if isinstance(outcome, Failure):
            screen.fail(outcome)
        else:
            gathered.add(outcome.id, outcome.result)
    if not gathered.ids:
        raise screen.nothing_usable()

    model = _model(index, gathered, language)
    catalogue, examples = model.catalogue(index, folder), gathered.examples
    if model.vectors.size:
        model.about["rankers"][MEANING] = _ranker(index, catalogue, examples)
        examples = gathered.sampler.sample(examples, min(len(examples), _MOST_FALLBACK_EXAMPLES))
    model.about["rankers"][WORDS] = _ranker(index, catalogue, [text.without_vectors() for text in examples])
    model.save(folder)
    counts = len(gathered.ids), len(catalogue.subjects), screen.left_out
    return Trained(str(folder), *counts, tuple(screen.unknown), tuple(screen.failures))


class _Screen:
    """Lets through the records that can be learnt from, and notes what is wrong with the others."""

    def __init__(self, index: Index) -> None:
        self._index, self._entity = index, cache(partial(assignable_entity, index))
        self.left_out = 0
        self.unknown: list[UnknownSubjects] = []
        self.failures: list[tuple[Identifier, str]] = []

    def usable(self, records: Iterable[Record | Failure]) -> Iterator[Record]:
        """Each with the URIs that its subjects have in the index."""
        for record in records:
            if isinstance(record, Failure):
                self.fail(record)
            elif record.subjects is None:
                self.fail(Failure(record.id, "has no subjects; list their URIs in a field named 'subjects'"))
            else:
                entities = {subject: self._entity(subject) for subject in record.subjects}
                if unknown := tuple(subject for subject, entity in entities.items() if entity is None):
                    self.unknown.append(UnknownSubjects(record.id, unknown))
                uris = tuple(
                    self._index.uri(entity) for entity in set(entities.values()) if entity is not None
                )
                if uris and record.text.strip():
                    yield replace(record, subjects=uris)
                else:
                    self.left_out += 1

    def fail(self, failure: Failure) -> None:
        self.failures.append((failure.id, failure.error))
        self.left_out += 1

    def nothing_usable(self) -> DocumentError:
        if self.unknown:
            name, subject = self.unknown[0].id, self.unknown[0].subjects[0]
            cause = f"{name} has {subject}, which {self._index.folder} lacks; build it from their vocabulary"
        elif self.failures:
            cause = "{}: {}".format(*self.failures[0])
        else:
            cause = "give some with both a text and subjects"
        return DocumentError(f"no record to learn from, so no model was written; {cause}")


def _language(engine: Analyser, records: list[Record]) -> str:
    """That of the texts, which need not be that of the labels. Titles tell it only together."""
    sample = engine.document("\n\n".join(record.text[:500] for record in records))
    return sample.content.language or engine.index.manifest.language


def _read(language: str, document: Document, record: Record) -> _Reading:
    index = document.index
    title = " ".join(document.text.lstrip()[: 4 * _TITLE].split())
    return _Reading(
        title if len(title) <= _TITLE else title[:_TITLE].rsplit(" ", 1)[0] + "…",
        sorted(map(_entities(index), record.subjects or ())),
        clues_of(document, candidates_of(index).labels),
        bag_of(document.tokens, term_keys(language)),
    )


@cached_on_owner
def _entities(index: Index) -> Callable[[str], int]:
    return cache(index.resolve)


def _model(index: Index, gathered: _Gathered, language: str) -> Model:
    """With no rankers yet."""
    assigned = Ragged.of(gathered.subjects)
    entities = np.union1d(assigned.values, list(gathered.named)).astype(np.int64)
    counts = [(gathered.named[entity], gathered.named_rightly[entity]) for entity in entities.tolist()]
    vectors = np.zeros((len(gathered.ids), max(map(len, gathered.vectors))), np.int8)
    for row, vector in zip(vectors, gathered.vectors, strict=True):
        row[: len(vector)] = vector
    about = {
        "index": index.fingerprint,
        "vocabulary": [source.name for source in index.manifest.inputs],
        "encoder": encoder_of(index),
        "language": language,
        "uris": [index.uri(entity) for entity in entities.tolist()],
        "ids": gathered.ids,
        "titles": gathered.titles,
        "rankers": {},
    }
    assigned = Ragged(assigned.offsets, entities.searchsorted(assigned.values))
    return Model(about, entities, assigned, np.array(counts), Postings.of(gathered.bags), vectors)


def _ranker(index: Index, catalogue: Catalogue, examples: list[Text]) -> dict[str, Any]:
    names: list[str] = []
    rows, right = [], []
    for text, found in zip(examples, describe(candidates_of(index), catalogue, examples), strict=True):
        names = names or list(found.features)
        if len(found.features) == len(names):  # a text of no words has no vector
            rows.append(found.rows(names))
            right.append(np.isin(found.entities, catalogue.subjects_of(text.record or 0)))
    return fit_ranker(names, np.concatenate(rows), np.concatenate(right))
