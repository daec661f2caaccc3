"""Vectors of words and of entities, by latent semantic analysis of the knowledge base's texts."""

from typing import Any

import numpy as np

from ..store.columns import ColumnWriter
from ..store.terms import DIMENSIONS
from ..util.arrays import Array, Ragged, unit_rows
from .term_counts import TermCounts

# The analysis uses an evenly spaced sample of texts. These limit its texts and its total of terms.
_MOST_TEXTS, _MOST_ENTRIES = 100_000, 8_000_000
_FEWEST_TEXTS = 3  # a term in fewer texts gets no vector
_NOISE = 1e-5  # an eigenvalue below this share of the largest is rounding error


def write_vectors(columns: ColumnWriter, counts: TermCounts, entities: int) -> None:
    terms, words = _word_vectors(counts)
    words = np.pad(words, ((1, 0), (0, DIMENSIONS - words.shape[1])))
    by_term = np.zeros(len(counts.keys) + 1, np.uint32)
    by_term[terms] = np.arange(1, len(words))
    columns.append("vectors-by-term", by_term)
    columns.append("vectors-of-terms", _as_bytes(words))

    by_entity, written = np.zeros(entities if counts.texts else 1, np.uint32), 1
    columns.append("vectors-of-texts", np.zeros(DIMENSIONS, np.int8))
    for texts in counts:
        rows = Ragged(texts.terms.offsets, by_term.take(texts.terms.values))
        columns.append("vectors-of-texts", _as_bytes(_matrix(rows, texts.weights, len(words)) @ words))
        by_entity[texts.entities] = np.arange(written, written + len(rows))
        written += len(rows)
    columns.append("vectors-by-entity", by_entity)


def _matrix(rows: Ragged, weights: Array, width: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((weights, rows.values.view(np.int32), rows.offsets.astype(np.int32)), (len(rows), width))


def _sample(counts: TermCounts) -> Any:
    from scipy.sparse import vstack

    step = max(-(-counts.texts // _MOST_TEXTS), -(-int(counts.frequency.sum()) // _MOST_ENTRIES))
    parts, seen = [], 0
    for texts in counts:
        parts.append(_matrix(texts.terms, texts.weights, len(counts.keys))[-seen % step :: step])
        seen += len(texts.entities)
    return vstack(parts, "csr")


def _word_vectors(counts: TermCounts) -> tuple[Array, Array]:
    """The terms that get a vector, and their unit vectors. A few texts give few dimensions."""
    none = np.zeros(0, np.int64), np.zeros((0, 0), np.float32)
    if not len(counts.keys):
        return none
    matrix = _sample(counts)
    matrix.eliminate_zeros()
    frequency = np.bincount(matrix.indices)
    terms = np.flatnonzero(frequency >= _FEWEST_TEXTS)
    if not len(terms):
        return none
    matrix = matrix[:, terms]
    # A randomised SVD with one power iteration (Halko, Martinsson and Tropp, 2011).
    basis = _orthonormal(matrix @ np.random.default_rng(0).standard_normal((len(terms), DIMENSIONS), "f"))
    basis = _orthonormal(matrix @ (matrix.T @ basis))
    projected = matrix.T @ basis
    singular, axes = _axes(projected)
    # The first component says only how common a word is.
    vectors = unit_rows(projected @ (axes / np.sqrt(singular))[:, 1:].astype(np.float32))
    vectors -= (frequency[terms] / frequency[terms].sum()).astype(np.float32) @ vectors
    return terms, unit_rows(vectors)


def _axes(tall: Array) -> tuple[Array, Array]:
    """Singular values, the largest first, and right singular vectors, from the small Gram matrix."""
    squares, axes = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    kept = np.flatnonzero(squares > _NOISE * squares[-1])[::-1]
    return np.sqrt(squares[kept]), axes[:, kept]


def _orthonormal(tall: Array) -> Array:
    singular, axes = _axes(tall)
    basis: Array = tall @ (axes / singular).astype(np.float32)
    return basis


def _as_bytes(vectors: Array) -> Array:
    """Only directions count, so each row is scaled to fill the range."""
    scaled = vectors * (127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12))
    rounded: Array = np.rint(scaled, out=scaled).astype(np.int8)
    return rounded
