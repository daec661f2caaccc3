"""Score a text's candidates, with a trained model or without one."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from kbindex import Index
from kbindex.names.terms import TermKeys, stop_tokens

from ..models.trees import evaluate, read_trees
from ..options.subjects import SubjectOptions
from ..relatedness.caching import cached_on_owner
from ..results.subjects import Subject
from ..text.document import Document
from ..text.languages import stop_words
from .analysis import PASSAGES_TRAINED, PASSAGES_UNTRAINED, analyse, has_vectors
from .candidates import Candidates
from .catalogue import Catalogue, bag_of
from .evidence import EvidenceFinder, label_of
from .fitting import UNTRAINED, chance
from .model import encoder_of, load, stamp_of
from .ranking import MEANING, WORDS, Described, SubjectText, describe


class Suggester:
    def __init__(self, index: Index, folder: Path | None) -> None:
        self._index, self._candidates = index, candidates_of(index)
        self._catalogue: Catalogue | None = None
        self._about, self._rankers, self._passages = {}, {}, PASSAGES_UNTRAINED
        if folder is not None:
            model = load(folder)
            self._about, self._catalogue = model.about, model.catalogue(index, folder)
            for name, stored in model.about["rankers"].items():
                self._rankers[name] = stored["features"], read_trees(stored, tuple(stored["features"]))
            # The records' vectors mean nothing to another encoder, so the model then goes by words alone.
            is_same = has_vectors(index) and encoder_of(index) == model.about["encoder"]
            self._passages = PASSAGES_TRAINED if is_same and MEANING in self._rankers else 0

    def suggest(
        self, documents: Sequence[Document], options: SubjectOptions
    ) -> Iterator[tuple[Subject, ...]]:
        texts = list(map(self._text, documents))
        described = describe(self._candidates, self._catalogue, texts)
        for document, text, found in zip(documents, texts, described, strict=True):
            yield self._best(document, text, found, options) if text.analysis.stems.any() else ()

    def _text(self, document: Document) -> SubjectText:
        analysis = analyse(document, self._candidates.labels, self._passages)
        if not self._catalogue:
            return SubjectText(analysis)
        return SubjectText(analysis, bag_of(document.tokens, term_keys(self._about["language"])))

    def _best(
        self, document: Document, text: SubjectText, found: Described, options: SubjectOptions
    ) -> tuple[Subject, ...]:
        odds = found.features[UNTRAINED]
        if self._catalogue:
            names, trees = self._rankers[MEANING if MEANING in found.measures else WORDS]
            odds = evaluate(trees, found.rows(names))
        scores = chance(odds).round(4)
        rows = np.argsort(-odds.round(5), kind="stable")[: options.top]
        rows = rows[scores[rows] >= options.threshold]
        evidence = EvidenceFinder(document, text.analysis, found, self._about)
        return tuple(
            Subject(self._index.uri(entity), label_of(self._index, entity), score, evidence.of(row))
            for row, entity, score in zip(
                rows.tolist(), found.entities[rows].tolist(), scores[rows].tolist(), strict=True
            )
        )


def suggester_of(index: Index, folder: str | None) -> Suggester:
    """A model is read once, and again when it has been trained anew."""
    loaded, stamp = _loaded(index), None if folder is None else stamp_of(Path(folder))
    if folder not in loaded or loaded[folder][0] != stamp:
        loaded[folder] = stamp, Suggester(index, None if folder is None else Path(folder))
    return loaded[folder][1]


@cached_on_owner
def _loaded(index: Index) -> dict[str | None, tuple[object, Suggester]]:
    return {}


@cached_on_owner
def candidates_of(index: Index) -> Candidates:
    return Candidates(index)


@cache
def term_keys(language: str) -> TermKeys:
    return TermKeys(language, stop_tokens(stop_words().get(language, ())))
