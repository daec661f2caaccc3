"""Baselines that see only words: TF-IDF cosine and BM25, over Snowball stems without stop words."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from kbindex import Index
from kbindex.util.arrays import Array, Ragged

from ..documents import Record
from ..text.pipeline import Pipeline
from ..text.words import stems_by_word

K1, B = 1.5, 0.75

_WORD = re.compile(r"\w\w+")


def stem_counts(index: Index, records: Sequence[Record]) -> csr_array:
    """A row for each text. The index gives only the language."""
    from spacy.util import get_lang_class

    language = Pipeline(index.pipeline).language
    stop = get_lang_class(language).Defaults.stop_words
    columns: dict[str, int] = {}
    words = [[word for word in _WORD.findall(record.text.lower()) if word not in stop] for record in records]
    stems = stems_by_word((word for text in words for word in text), language)
    rows = Ragged.of([[columns.setdefault(stems[w], len(columns)) for w in text] for text in words])
    shape = len(records), max(len(columns), 1)
    return csr_array((np.ones(len(rows.values)), (rows.rows(), rows.values)), shape)


def tfidf_cosines(counts: csr_array, pairs: Array) -> Array:
    """Document frequencies are those of the texts given."""
    idf = np.log((counts.shape[0] + 1) / (_frequencies(counts) + 1)) + 1
    vectors = counts.copy()
    vectors.data = (1 + np.log(counts.data)) * idf[counts.indices]
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    vectors.data /= lengths.repeat(np.diff(vectors.indptr))
    return np.asarray((vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(axis=1))


def bm25(queries: csr_array, documents: csr_array) -> Array:
    """The score of each document for each query, with Lucene's idf."""
    df, lengths = _frequencies(documents), documents.sum(axis=1)
    idf = np.log(1 + (documents.shape[0] - df + 0.5) / (df + 0.5))
    relative = lengths.repeat(np.diff(documents.indptr)) / lengths.mean()
    weights = documents.copy()
    weights.data = idf[documents.indices] * documents.data / (documents.data + K1 * (1 - B + B * relative))
    return np.asarray((queries @ weights.T).toarray())


def _frequencies(counts: csr_array) -> Array:
    return np.bincount(counts.indices, minlength=counts.shape[1])
