"""Learn from catalogued records."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.util.arrays import Array, Ragged, quantised
from kbindex.util.threads import in_threads

from ..documents.analyser import Analyser
from ..documents.records import Failure, Identifier, Record
from ..documents.tasks import Task, for_each
from ..relatedness.caching import cached_on_owner
from ..results.subjects import Trained, UnknownSubjects
from ..text.document import Document
from .analysis import PASSAGES_TRAINED, TextAnalysis, analyse, sample_of, vectors_of
from .catalogue import Bag, Catalogue, Postings, bag_of
from .fitting import fit_ranker
from .model import Model, assignable_entity, encoder_of
from .ranking import MEANING, WORDS, SubjectText, describe
from .suggester import candidates_of, term_keys

# Every record is a neighbour and is counted, but only a sample is encoded and fits the ranker.
_MOST_EXAMPLES = 4000
_MOST_FALLBACK_EXAMPLES = 1500  # for the ranker that stands in when the encoder has changed
_LEAST_ENCODED = 0.25  # of the records; fewer would only skew the search among vectors of another kind
_TITLE = 80  # characters that a model keeps of a record, to show as evidence
_LANGUAGE_SAMPLE = 500  # records


@dataclass(frozen=True, slots=True)
class _Reading:
    title: str
    subjects: list[int]
    analysis: TextAnalysis  # with no vectors yet
    bag: Bag
    passages: list[str]  # for the encoder


@dataclass(slots=True)
class _Gathered:
    """The records so far."""

    ids: list[Identifier] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    subjects: list[list[int]] = field(default_factory=list)
    bags: list[Bag] = field(default_factory=list)
    named: Counter[int] = field(default_factory=Counter)
    named_rightly: Counter[int] = field(default_factory=Counter)
    sample: list[tuple[int, _Reading]] = field(default_factory=list)  # each with its place
    sampler: random.Random = field(default_factory=lambda: random.Random(0))

    def add(self, name: Identifier, reading: _Reading) -> None:
        placed = len(self.ids), reading
        self.ids.append(name)
        self.titles.append(reading.title)
        self.subjects.append(reading.subjects)
        self.bags.append(reading.bag)
        named = set(reading.analysis.occurrences.entities.tolist())
        self.named.update(named)
        self.named_rightly.update(named.intersection(reading.subjects))
        if len(self.sample) < _MOST_EXAMPLES:
            self.sample.append(placed)
        elif (place := self.sampler.randrange(len(self.ids))) < _MOST_EXAMPLES:
            self.sample[place] = placed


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
    task = Task(partial(_read, language), needs_words=False, steps=(for_each(attrgetter("tokens")),))
    for outcome in engine.run_many(task, chain(first, usable), workers, scheduler):
        if isinstance(outcome, Failure):
            screen.fail(outcome)
        else:
            gathered.add(outcome.id, outcome.result)
    if not gathered.ids:
        raise screen.nothing_usable()

    examples = list(in_threads(partial(_encoded, index), gathered.sample))
    model = _model(index, gathered, _record_vectors(index, gathered.subjects, examples), language)
    catalogue = model.catalogue(index, folder)
    if model.vectors.size:
        encoded = [text for text in examples if len(text.analysis.vectors)]  # an empty text has none
        model.about["rankers"][MEANING] = _ranker(index, catalogue, encoded)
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
        analyse(document, candidates_of(index).labels, passages=0),
        bag_of(document.tokens, term_keys(language)),
        sample_of(document, PASSAGES_TRAINED),
    )


@cached_on_owner
def _entities(index: Index) -> Callable[[str], int]:
    return cache(index.resolve)


def _encoded(index: Index, placed: tuple[int, _Reading]) -> SubjectText:
    record, reading = placed
    return SubjectText(
        replace(reading.analysis, vectors=vectors_of(index, reading.passages)), reading.bag, record
    )


def _record_vectors(index: Index, subjects: list[list[int]], examples: list[SubjectText]) -> Array:
    """A record that was not encoded has the sum of its subjects' labels, which serves nearly as well."""
    encoded = {text.record: text.analysis.vectors[0] for text in examples if len(text.analysis.vectors)}
    if index.encoder is None or not encoded:
        return np.zeros((len(subjects), 0), np.int8)
    if len(encoded) < _LEAST_ENCODED * len(subjects):
        encoded = {}
    vectors = np.zeros((len(subjects), index.encoder.dimensions), np.int8)
    for record, entities in enumerate(subjects):
        if record in encoded:
            vectors[record] = encoded[record]
        else:
            labels = candidates_of(index).label_vectors(index.encoder, np.array(entities))
            vectors[record] = quantised(labels.sum(axis=0, keepdims=True))[0]
    return vectors


def _model(index: Index, gathered: _Gathered, vectors: Array, language: str) -> Model:
    """With no rankers yet."""
    assigned = Ragged.of(gathered.subjects)
    entities = np.union1d(assigned.values, list(gathered.named)).astype(np.int64)
    counts = [(gathered.named[entity], gathered.named_rightly[entity]) for entity in entities.tolist()]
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


def _ranker(index: Index, catalogue: Catalogue, examples: list[SubjectText]) -> dict[str, Any]:
    names: list[str] = []
    rows, right = [], []
    for text, found in zip(examples, describe(candidates_of(index), catalogue, examples), strict=True):
        names = names or list(found.features)
        rows.append(found.rows(names))
        right.append(np.isin(found.entities, catalogue.subjects_of(text.record or 0)))
    return fit_ranker(names, np.concatenate(rows), np.concatenate(right))
