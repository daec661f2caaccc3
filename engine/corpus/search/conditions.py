"""Find the documents that meet a query's condition. Texts are read only where the index cannot tell."""

from collections.abc import Iterable, Sequence

import numpy as np

from kbindex.names.tokens import tokenise_many
from kbindex.util.arrays import Array

from .phrases import QueryPhrase, Spellings
from .syntax import AllOf, Clause, PlainWords, QueryWords, Without
from .views import CorpusView

_WORDS_AT_ONCE = 20_000


def rows_meeting(view: CorpusView, clause: Clause, among: Array) -> Array:
    """A mask of those of some rows for which a clause holds."""
    if isinstance(clause, QueryWords):
        phrase = _phrase(view, clause)
        likely = among & _with_stems(view, phrase)
        return _with_phrase(view, phrase, likely) if phrase.is_exact else likely
    if isinstance(clause, Without):
        return np.asarray(among & ~rows_meeting(view, clause.clause, among))
    clauses: Sequence[Clause] = clause.clauses
    if isinstance(clause, PlainWords):
        clauses = [each for each in clause.clauses if _phrase(view, each).is_telling] or clauses
    clauses = sorted(clauses, key=lambda each: _reads_texts(view, each))
    if isinstance(clause, AllOf):
        among = among & _possible(view, clause)
        for each in clauses:
            among = rows_meeting(view, each, among)
        return among
    found = np.zeros_like(among)
    for each in clauses:
        found |= rows_meeting(view, each, among & ~found)
    return found


def rows_with_stems(view: CorpusView, wordings: Iterable[QueryWords]) -> Array:
    """A mask of the rows that have every stem of some word or phrase."""
    found = np.zeros_like(view.inverted.live)
    for wording in wordings:
        if (phrase := _phrase(view, wording)).keys:
            found |= _with_stems(view, phrase)
    return found


def _phrase(view: CorpusView, wording: QueryWords) -> QueryPhrase:
    return QueryPhrase.of(view.index, wording.text, wording.quoted)


def _reads_texts(view: CorpusView, clause: Clause) -> bool:
    if isinstance(clause, QueryWords):
        return _phrase(view, clause).is_exact
    clauses = [clause.clause] if isinstance(clause, Without) else clause.clauses
    return any(_reads_texts(view, each) for each in clauses)


def _possible(view: CorpusView, clause: Clause) -> Array:
    """A mask of rows outside which a clause cannot hold, found without reading a text."""
    if isinstance(clause, QueryWords):
        return _with_stems(view, _phrase(view, clause))
    if isinstance(clause, Without):
        return view.inverted.live
    join = np.logical_and if isinstance(clause, AllOf) else np.logical_or
    return np.asarray(join.reduce([_possible(view, each) for each in clause.clauses]))


def _with_stems(view: CorpusView, phrase: QueryPhrase) -> Array:
    found = view.inverted.live
    for keys in phrase.keys:
        found = found & view.inverted.holding(np.unique(keys))
    return found


def _with_phrase(view: CorpusView, phrase: QueryPhrase, among: Array) -> Array:
    found, rows = np.zeros_like(among), np.flatnonzero(among)
    batches = (view.inverted.lengths[rows] + 1).cumsum() // _WORDS_AT_ONCE
    for some in np.split(rows, np.flatnonzero(np.diff(batches)) + 1):
        tokens, offsets = tokenise_many(view.snapshot.texts(some))
        first, last = (offsets.searchsorted(ends, "right") - 1 for ends in phrase.find(Spellings.of(tokens)))
        found[some[first[first == last]]] = True
    return found
