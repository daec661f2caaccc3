"""The terms of the knowledge base's texts, and for each the texts in which it weighs most."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ..names.terms import stop_tokens
from ..store.columns import ColumnWriter
from ..util.arrays import Array, offsets_of, run_starts
from ..util.jit import leaf
from .stage import BuildState, Output, Report
from .term_counts import TermCounts
from .word_vectors import write_vectors

MOST_POSTINGS = 1000
# With more, texts on one subject would spread over ever more concepts, and share ever fewer of them.
MOST_CONCEPTS = 60_000
_BYTES_A_POSTING = 20


class _Concepts(NamedTuple):
    """The texts that postings lead to. A term that none of them holds keeps its one heaviest text."""

    chosen: Array  # a mask of entities
    frequency: Array  # by term: the chosen texts that hold it


def index_terms(state: BuildState, output: Output) -> Report:
    columns, stop_words = output.column_writer(), stop_tokens(state.stop_words)
    spilled = output.scratch / "counts"
    counts = TermCounts(state, stop_words, spilled)
    columns.append_strings("stop-words", stop_words)
    columns.append("term-keys", counts.keys)
    columns.append("term-frequency", counts.frequency)
    concepts = _choose_concepts(counts, state.outputs["links"].columns()["indegree"])
    lengths = concepts.frequency.clip(1, MOST_POSTINGS)
    columns.append_lengths("postings", lengths)
    # As many terms at a time as have room for their postings.
    pieces = offsets_of(lengths)[:-1] // state.budget.rows(_BYTES_A_POSTING)
    for first, end in pairwise([0, *np.flatnonzero(run_starts(pieces))[1:].tolist(), len(lengths)]):
        _write_postings(columns, counts, concepts, first, lengths[first:end])
    with threadpool_limits(1, user_api="blas"):  # other stages need the remaining cores
        write_vectors(columns, counts, state.counts["entities"])
    spilled.unlink()
    return Report({"terms": len(lengths)})


def _choose_concepts(counts: TermCounts, indegree: Array) -> _Concepts:
    """The texts of the entities with the most inlinks."""
    if counts.texts <= MOST_CONCEPTS:
        return _Concepts(np.ones(len(indegree), np.bool_), counts.frequency)
    entities = np.sort(np.concatenate([texts.entities for texts in counts]))
    chosen, frequency = np.zeros(len(indegree), np.bool_), np.zeros_like(counts.frequency)
    chosen[entities[np.argsort(~indegree[entities], kind="stable")[:MOST_CONCEPTS]]] = True
    for texts in counts:
        np.add.at(frequency, texts.terms.take(np.flatnonzero(chosen[texts.entities])).values, np.uint32(1))
    return _Concepts(chosen, frequency)


def _write_postings(
    columns: ColumnWriter, counts: TermCounts, concepts: _Concepts, first: int, lengths: Array
) -> None:
    from scipy.sparse import csr_array

    offsets = offsets_of(lengths)
    heaps = np.empty(offsets[-1], np.uint64)
    cursors = np.column_stack([offsets[:-1], lengths])
    for texts in counts:
        rows, weights = texts.terms, texts.weights.view(np.uint32)
        _offer(texts.entities, rows.offsets, rows.values, weights, concepts, first, cursors, offsets, heaps)
    entities = ~heaps.astype(np.int32)
    heaps >>= np.uint64(32)
    weights = heaps.astype(np.uint32).view(np.float32)
    del heaps
    postings = csr_array((weights, entities, offsets.astype(np.int32)), (len(lengths), (1 << 31) - 1))
    postings.sort_indices()
    columns.append("postings", postings.indices.astype(np.uint32))
    columns.append("posting-weights", postings.data)


@leaf
def _offer(
    entities: Array,
    bounds: Array,
    terms: Array,
    weights: Array,
    concepts: _Concepts,
    first: int,
    cursors: Array,
    offsets: Array,
    heaps: Array,
) -> None:
    """Keep each term's heaviest postings in a heap with the lightest on top, which fills from its end.

    A posting is the bits of its weight above those of its entity, inverted so that the first wins a tie.
    A cursor is where a term's heap begins, and how much room it has left.
    """
    for text in range(len(entities)):
        entity = np.uint64(0xFFFFFFFF - entities[text])
        is_concept = concepts.chosen[entities[text]]
        for at in range(bounds[text], bounds[text + 1]):
            term = terms[at] - first
            if not 0 <= term < len(cursors) or (not is_concept and concepts.frequency[terms[at]]):
                continue
            start, room = cursors[term, 0], cursors[term, 1]
            posting = np.uint64(weights[at]) << np.uint64(32) | entity
            if room == 0 and posting < heaps[start]:
                continue
            node = cursors[term, 1] = max(room - 1, 0)
            # A list within the limit is kept whole, so it need not be sorted by weight.
            while offsets[term + 1] - start == MOST_POSTINGS and 2 * node + 1 < MOST_POSTINGS:
                child = 2 * node + 1
                if child + 1 < MOST_POSTINGS:
                    child += heaps[start + child + 1] < heaps[start + child]
                if posting < heaps[start + child]:
                    break
                heaps[start + node], node = heaps[start + child], child
            heaps[start + node] = posting
