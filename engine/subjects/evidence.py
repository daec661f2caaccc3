"""Why a subject was suggested: its phrases, similar records that have it, and its place in the hierarchy."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from kbindex import Index
from kbindex.names.titles import CONCEPT_MARK
from kbindex.util.locks import cached_property

from ..results.subjects import SimilarRecord, SubjectEvidence, SubjectPhrase
from ..text.document import Document
from .analysis import TextAnalysis
from .ranking import Described

_MOST_PHRASES, _MOST_OFFSETS, _MOST_RECORDS = 5, 10, 3
_CATEGORY_LEVELS = 2  # further up, Wikipedia's categories drift from the subject
_WORD = re.compile(r"[^\W\d_]{4,}")


def label_of(index: Index, entity: int) -> str:
    return index.title(entity).replace("_", " ")


class EvidenceFinder:
    """Of one text's candidates."""

    def __init__(
        self, document: Document, analysis: TextAnalysis, found: Described, about: Mapping[str, Any]
    ) -> None:
        self._document, self._analysis, self._found, self._about = document, analysis, found, about

    def of(self, row: int) -> SubjectEvidence:
        entity, likeness = int(self._found.entities[row]), self._found.features.get("likeness")
        return SubjectEvidence(
            self._phrases(entity) if self._found.features["named"][row] else (),
            self._records(entity),
            self._path(entity),
            None if likeness is None else round(max(float(likeness[row]), 0), 3),
        )

    def _phrases(self, entity: int) -> tuple[SubjectPhrase, ...]:
        """Each wording, in any letter case, the most frequent first."""
        found, text = self._analysis.occurrences, self._document.text
        rows = found.entities == entity
        places = defaultdict(list)
        for start, end in zip(found.starts[rows].tolist(), found.ends[rows].tolist(), strict=True):
            places[" ".join(text[start:end].lower().split())].append((start, end))
        return tuple(
            SubjectPhrase(text[slice(*offsets[0])], len(offsets), tuple(offsets[:_MOST_OFFSETS]))
            for offsets in sorted(places.values(), key=len, reverse=True)[:_MOST_PHRASES]
        )

    def _records(self, entity: int) -> tuple[SimilarRecord, ...]:
        """The nearest records that have a subject: by the last and best measure first."""
        found: dict[int, float] = {}
        for record, cosine in self._neighbours.get(entity, ()):
            if len(found) == _MOST_RECORDS:
                break
            found.setdefault(record, cosine)
        return tuple(
            SimilarRecord(self._about["ids"][record], self._about["titles"][record], round(cosine, 3))
            for record, cosine in found.items()
        )

    @cached_property
    def _neighbours(self) -> dict[int, list[tuple[int, float]]]:
        """The records and their cosines, by subject."""
        found = defaultdict(list)
        for each in reversed(self._found.measures.values()):
            records = each.nearest[each.assigned.rows()]
            pairs = zip(records.tolist(), each.cosines[records].tolist(), strict=True)
            for entity, pair in zip(each.assigned.values.tolist(), pairs, strict=True):
                found[entity].append(pair)
        return found

    def _path(self, entity: int) -> tuple[str, ...]:
        """Of several broader ones, each step takes that with the most words in the text."""
        index, path = self._document.index, list[str]()
        above = index.categories.of_entity[entity].tolist()
        while above:
            labels = {index.category_title(category).replace("_", " "): category for category in above}
            path.append(max(labels, key=self._shared_words) if len(labels) > 1 else next(iter(labels)))
            category = labels[path[-1]]
            if len(path) >= _CATEGORY_LEVELS and not index.categories.names[category].startswith(
                CONCEPT_MARK
            ):
                break
            above = index.categories.parents[category].tolist()
        return tuple(reversed(path))

    def _shared_words(self, label: str) -> float:
        words = _WORD.findall(label.lower())
        return sum(word.removesuffix("s") in self._opening for word in words) / (len(label.split()) + 1)

    @cached_property
    def _opening(self) -> str:
        return self._document.text[:5000].lower()
