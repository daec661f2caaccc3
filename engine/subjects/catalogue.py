"""Catalogued records: those most like a text, and what they say for each candidate."""

from dataclasses import dataclass

import numpy as np

from kbindex.names.terms import TermKeys
from kbindex.names.tokens import HAS_LETTER, Tokens
from kbindex.util.arrays import Array, Ragged, offsets_of, run_starts, spans, unit_rows

from .candidates import Features, places, sums
from .vectors import Vectors, highest

NEIGHBOURS = 40
_MOST_TERMS = 500  # of a record: the most frequent
_MOST_PROPOSED = 60  # by each kind of neighbour
_MAIN_TERMS, _MOST_READ = 20, 500  # of a text, and the records read for each
_COMMONEST = 10  # subjects, which are always candidates


@dataclass(frozen=True, slots=True)
class Bag:
    """A text's terms."""

    keys: Array
    counts: Array


def bag_of(tokens: Tokens, keys_of: TermKeys) -> Bag:
    keys = keys_of(tokens)
    keys, counts = np.unique(keys[(keys > 0) & (tokens.flags & HAS_LETTER > 0)], return_counts=True)
    kept = np.argsort(-counts, kind="stable")[:_MOST_TERMS]
    return Bag(keys[kept], counts[kept])


@dataclass(frozen=True, slots=True)
class Postings:
    """The records that have each term, with its tf-idf weight in each."""

    terms: Array  # sorted keys
    offsets: Array
    records: Array
    weights: Array

    @classmethod
    def of(cls, bags: list[Bag]) -> "Postings":
        keys = np.concatenate([bag.keys for bag in bags])
        order = np.argsort(keys, kind="stable")
        records = np.arange(len(bags), dtype=np.int32).repeat([len(bag.keys) for bag in bags])[order]
        offsets = np.append(run_starts(keys[order]).nonzero()[0], len(keys))
        frequency = np.diff(offsets)
        counts = np.concatenate([bag.counts for bag in bags])[order]
        weights = _weights(counts, frequency.repeat(frequency), len(bags))
        weights /= np.sqrt(sums(records, weights**2, len(bags)))[records]
        return cls(keys[order][offsets[:-1]], offsets, records, weights.astype(np.float32))

    def cosines(self, bag: Bag, records: int, is_stored: bool) -> Array:
        rows = places(self.terms, bag.keys)
        starts = self.offsets[rows]
        frequency = self.offsets.take(rows + 1, mode="clip") - starts
        weights = unit_rows(_weights(bag.counts, frequency - is_stored, records))
        _, entries = spans(starts, frequency)
        return sums(self.records[entries], self.weights[entries] * weights.repeat(frequency), records)


def _weights(counts: Array, frequency: Array, records: int) -> Array:
    weights: Array = (1 + np.log(counts)) * np.log((records + 2) / (frequency + 1))
    return weights


@dataclass(frozen=True, slots=True)
class Likeness:
    """How like a text each record is, by one measure."""

    cosines: Array
    nearest: Array  # records
    assigned: Ragged  # the entities of each
    subjects: Array  # all of those, as sorted rows of the catalogue
    votes: Array  # for each of those, from 0 to 1


class Catalogue:
    """Subjects are the entities of one index. A record that trains the ranker is left out of all counts."""

    def __init__(
        self, assigned: Ragged, named: Array, counts: Array, postings: Postings, vectors: Array
    ) -> None:
        """`counts` says of each `named` entity how many records name it, and how many of those have it."""
        self.size, self.postings, self.vectors = len(assigned), postings, Vectors(vectors)
        self.subjects, rows = np.unique(assigned.values, return_inverse=True)
        self._rows = Ragged(assigned.offsets, rows)
        self._frequency = np.bincount(rows, minlength=len(self.subjects) + 1)  # the last is for any other
        self._records = Ragged(offsets_of(self._frequency), assigned.rows()[np.argsort(rows, kind="stable")])
        self._named, self._counts = named, np.vstack([counts, (0, 0)])
        self._usual_precision = (counts[:, 1].sum() + 1) / (counts[:, 0].sum() + 10)
        self._commonest = highest(self._frequency, _COMMONEST)

    def subjects_of(self, record: int) -> Array:
        found: Array = self.subjects[self._rows[record]]
        return found

    def likeness(self, cosines: Array, power: int, own: int | None) -> Likeness:
        if own is not None:
            cosines[own] = 0
        nearest = highest(cosines, NEIGHBOURS)
        assigned = self._rows.take(nearest)
        subjects, which = np.unique(assigned.values, return_inverse=True)
        weights = cosines[nearest].astype(np.float64) ** power
        votes = sums(which, weights[assigned.rows()], len(subjects)) / max(weights.sum(), 1e-30)
        entities = Ragged(assigned.offsets, self.subjects[assigned.values])
        return Likeness(cosines, nearest, entities, subjects, votes)

    def proposed(self, measures: dict[str, Likeness], own: int | None) -> Array:
        rows = [each.subjects[highest(each.votes, _MOST_PROPOSED)] for each in measures.values()]
        common = self._commonest[self._frequency[self._commonest] > (own is not None)]
        found: Array = self.subjects[np.concatenate([common, *rows])]
        return found

    def associations(self, entities: Array, bag: Bag, own: int | None) -> Features:
        """How often the records with each of a text's main terms have each candidate."""
        count, postings = len(entities), self.postings
        terms = places(postings.terms, bag.keys)
        starts = postings.offsets[terms]
        frequency = postings.offsets.take(terms + 1, mode="clip") - starts
        weights = _weights(bag.counts, frequency - (own is not None), self.size)
        main = highest(weights * (frequency > (own is not None)), _MAIN_TERMS)
        offsets, entries = spans(starts[main], np.minimum(frequency[main], _MOST_READ))
        records = Ragged(offsets, postings.records[entries])
        others = records.values != own
        owners, assigned = records.rows()[others], self._rows.take(records.values[others])
        columns = np.full(len(self.subjects) + 1, count)
        columns[places(self.subjects, entities)] = np.arange(count)
        cells = owners[assigned.rows()] * (count + 1) + columns[assigned.values]
        together = np.bincount(cells, minlength=len(main) * (count + 1)).reshape(-1, count + 1)[:, :-1]
        shares = together / (np.bincount(owners, minlength=len(main))[:, None] + 2)
        return {
            "best term": np.sqrt(shares.max(axis=0, initial=0)),
            "all terms": np.sqrt(weights[main] @ shares / max(weights[main].sum(), 1e-9)),
            "records with a term": np.log1p(together.max(axis=0, initial=0)),
        }

    def describe(
        self, entities: Array, is_named: Array, measures: dict[str, Likeness], own: int | None
    ) -> Features:
        rows = places(self.subjects, entities)
        is_own = np.zeros(len(rows), np.bool_) if own is None else np.isin(rows, self._rows[own])
        frequency = self._frequency[rows] - is_own
        named, right = self._counts[places(self._named, entities)].T
        if own is not None:
            named, right = named - is_named, right - is_named * is_own
        precision = (right + 2 * self._usual_precision) / (named + 2)
        features = {
            "catalogued": frequency > 0,
            "frequency": np.log1p(frequency),
            "records that name it": np.log1p(named),
            "precision": np.log(precision / self._usual_precision),
            "precision if named": np.log(precision / self._usual_precision) * is_named,
            "assigned unnamed": np.log1p(np.maximum(frequency - right, 0)) * (1 - is_named),
        }
        records = self._records.take(rows)
        filled = records.lengths() > 0
        firsts = records.offsets[:-1][filled]
        for name, each in measures.items():
            cosines, (best, mean) = each.cosines[records.values], np.zeros((2, len(rows)))
            best[filled] = np.maximum.reduceat(cosines, firsts)
            mean[filled] = np.add.reduceat(cosines, firsts) / np.maximum(frequency[filled], 1)
            votes = np.append(each.votes, 0)[places(each.subjects, rows)]
            top = max(float(each.cosines[each.nearest[:1]].sum()), 1e-6)
            features |= {
                f"votes by {name}": np.sqrt(votes),
                f"log votes by {name}": np.log(votes + 0.005),
                f"best record by {name}": best,
                f"relative best record by {name}": best / top,
                f"mean record by {name}": mean,
            }
        return features
