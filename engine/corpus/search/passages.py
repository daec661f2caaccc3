"""Score the passages of a hit against the query, and mark what matches in them."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, positions
from kbindex.util.locks import cached_property

from ...documents.records import Record
from ...results.search import Passage
from ...text.passages import passages_of
from ...text.segmentation import segment
from ..storage.accents import plain_keys
from ..storage.entries import profile_from, spans_from
from ..storage.search_fields import SearchFields
from ..storage.snapshot import Snapshot
from .bags import WeightedWords
from .mentions import are_among, mentions_in
from .phrases import QueryPhrase, Spellings
from .ranking import ANSWERING, PASSAGES, Ranking

_FEEDBACK, _MENTIONS, _PHRASES = 0.2, 0.5, 2.0  # beside 1 for the query's own words and 1 for its meaning
_NO_SPANS = np.empty((0, 2), np.int64)


@dataclass(frozen=True, slots=True)
class Sought:
    """What a hit's passage should show."""

    ranking: Ranking | None  # without a query there is none
    phrases: list[QueryPhrase]
    entities: Array
    marked_keys: Array  # the stems of the query, apart from those that only count in a phrase


class HitText:
    """A stored text beside a query."""

    def __init__(self, index: Index, sought: Sought, record: Record, profile: bytes, mentions: Array) -> None:
        self._sought, self.record, self._packed, self._mentions = sought, record, profile, mentions
        self._spans = spans_from(self._packed).astype(np.int64)
        if not len(self._spans):  # version 0.2.0 stored none
            self._spans = np.array(passages_of(segment(self.record.text)), np.int64).reshape(-1, 2)
        self._tokens = tokenise(self.record.text)
        own = index.terms.keys_of(self._tokens)
        if record.text.isascii():
            self._keys = np.append(own, np.zeros_like(own))
        else:
            self._keys = np.append(own, plain_keys(index, self._tokens, index.terms.of_keys(own)))

    @classmethod
    def of_rows(cls, index: Index, snapshot: Snapshot, sought: Sought, rows: list[int]) -> list[Self]:
        records, packed = snapshot.records(rows), snapshot.packed_analyses(rows)
        linked = (SearchFields.from_bytes(fields).entities for _, fields in packed)
        entities = [own[are_among(own, sought.entities)] for own in linked]
        mentions = mentions_in(index, [record.text for record in records], entities)
        return [
            cls(index, sought, record, profile, spans)
            for record, (profile, _), spans in zip(records, packed, mentions, strict=True)
        ]

    def best_passage(self) -> Passage | None:
        if len(self._spans) <= 1:
            return self.passage(0) if len(self._spans) else None
        return self.passage(int((self._scores + _MENTIONS * self._share(self._mentions)).argmax()))

    def matching_passages(self) -> list[tuple[int, float]]:
        """The number and the score, from 0 to 1, of its best passage and of each other that matches."""
        if not len(self._spans):
            return []
        sought, scores, most = self._sought, self._scores, _PHRASES * bool(self._sought.phrases)
        if sought.ranking:
            most += 1 + bool(sought.ranking.meaning)
            matches = (self._share(self._words) > 0) | (self._likeness >= ANSWERING[PASSAGES])
        else:
            most += _MENTIONS
            scores = scores + _MENTIONS * self._share(self._mentions)
            matches = scores > 0
        matches |= self._share(self._phrases) > 0
        matches[scores.argmax()] = True
        return [(at, min(float(scores[at] / most), 1.0)) for at in np.flatnonzero(matches).tolist()]

    def passage(self, number: int) -> Passage:
        (start, end), record = self._spans[number].tolist(), self.record
        found = np.concatenate([self._words, self._phrases, self._mentions]).clip(start, end)
        marks: list[tuple[int, int]] = []
        for first, last in sorted(found[found[:, 0] < found[:, 1]].tolist()):
            if marks and first < marks[-1][1]:
                marks[-1] = marks[-1][0], max(marks[-1][1], last)
            else:
                marks.append((first, last))
        page = max(bisect_right(record.pages, start), 1) if record.pages else None
        return Passage(start, end, record.text[start:end], page, tuple(marks))

    @cached_property
    def _scores(self) -> Array:
        scores = _PHRASES * self._share(self._phrases) + self._likeness
        if ranking := self._sought.ranking:
            scores += self._held(ranking.words) + _FEEDBACK * self._held(ranking.feedback)
        return np.asarray(scores)

    @cached_property
    def _likeness(self) -> Array:
        if (ranking := self._sought.ranking) and ranking.meaning:
            return ranking.meaning.of_passages(profile_from(self._packed).features["passages"])
        return np.zeros(len(self._spans))

    @cached_property
    def _words(self) -> Array:
        found = are_among(self._keys, self._sought.marked_keys).reshape(2, -1).any(axis=0)
        return np.column_stack((self._tokens.starts[found], self._tokens.ends[found]))

    @cached_property
    def _phrases(self) -> Array:
        if not self._sought.phrases:
            return _NO_SPANS
        words = Spellings.of(self._tokens)
        first, last = np.hstack([phrase.find(words) for phrase in self._sought.phrases])
        return np.column_stack((self._tokens.starts[first], self._tokens.ends[last]))

    def _owners(self, starts: Array) -> Array:
        return self._spans[1:, 0].searchsorted(starts, "right")

    def _share(self, found: Array) -> Array:
        """Nearly 1 for each passage with one of some spans."""
        return _saturated(np.bincount(self._owners(found[:, 0]), minlength=len(self._spans)))

    def _held(self, bag: WeightedWords) -> Array:
        """The share of a bag's weight in each passage."""
        counts = np.zeros((len(self._spans), len(bag.keys) + 1))  # the last column is for other words
        np.add.at(counts, (np.tile(self._owners(self._tokens.starts), 2), positions(bag.keys, self._keys)), 1)
        return np.asarray(_saturated(counts)[:, :-1] @ bag.weights)


def _saturated(counts: Array) -> Array:
    """A repeat adds a little."""
    return counts / (counts + 0.2)
