"""Compile every kernel, by using each feature once on the bundled sample."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import kbindex
from kbindex.readers.mediawiki.sql_rows import SqlTable
from kbindex.util.arrays import Ragged

from .. import keyphrases
from ..corpus.comparing.duplicates import FEW
from ..corpus.search.meaning import passage_sums
from ..corpus.search.signs import add_nearness, estimated_cosines, signs_of
from ..documents import Record, read_documents
from ..engine import Engine
from ..options.similarity import METHODS
from ..options.text import LINKERS
from ..relatedness.hubs import Hubs
from ..relatedness.shared_inlinks import shared_inlinks
from ..similarity.blend.parts.passages import aligned_cosines
from .sample import sample_folder

_DIMENSIONS = 384  # of the default encoder's vectors


def compile_kernels() -> None:
    """Those that are compiled already are only loaded."""
    sample = sample_folder()
    texts = [record.text for record in read_documents(sample / "texts.jsonl") if isinstance(record, Record)]
    with TemporaryDirectory(prefix="kbindex-") as scratch:
        folder = Path(scratch)
        kbindex.build([sample], folder / "kb", pipeline="blank:en", memory="1GB")
        with Engine.open(folder / "kb") as engine:
            _query(engine, texts)
            _use_a_corpus(engine, texts, folder / "corpus")
            _learn_subjects(engine, texts, folder / "model")
            _do_what_the_sample_cannot(engine.index)
    _do_what_needs_an_encoder()


def _query(engine: Engine, texts: list[str]) -> None:
    text = " ".join(texts)
    for linker in LINKERS:
        engine.link(text, linker=linker)
        engine.link(text, linker=linker, spans=[(0, text.index(" "))])
    for method in keyphrases.METHODS:
        engine.keyphrases(text, method=method)
    for method in METHODS:
        list(engine.similarity_many(texts, method=method, explain=True))
    engine.link(text * 40)  # a long text is linked in parts
    engine.nearest("Elbe")


def _use_a_corpus(engine: Engine, texts: list[str], folder: Path) -> None:
    corpus = engine.corpus(folder)
    corpus.add([*texts, *(Record(number, f"Page {number}") for number in range(FEW))])
    corpus.duplicates()
    corpus.remove([0])
    corpus.add([Record(1, "Another page")])  # which leaves a freed row in the inverted index
    corpus.search(texts[0], explain=True)
    corpus.search("Zorblat quenwick")  # which no document answers
    corpus.entities()


def _learn_subjects(engine: Engine, texts: list[str], folder: Path) -> None:
    engine.train_subjects([{"text": text, "subjects": ["Elbe"]} for text in texts], model=folder)
    engine.subjects(texts[0], model=folder)


def _do_what_the_sample_cannot(index: kbindex.Index) -> None:
    """It has no SQL table, and no entity with the inlinks of a hub."""
    SqlTable(Path(), "page", ["id"], None).rows(b"INSERT INTO `page` VALUES (1);", {"id": pl.Int64})
    entities = np.arange(len(index))
    shared_inlinks(index, entities, entities, Hubs(index, least_inlinks=10))


def _do_what_needs_an_encoder() -> None:
    vectors = np.ones((1, _DIMENSIONS), np.int8)
    aligned_cosines([vectors], np.zeros((1, 2), np.int64))
    passage_sums(Ragged(np.array([0, 1]), vectors.astype(np.float32)), _DIMENSIONS)
    words = signs_of(vectors).ravel()
    offsets, rows = np.array([0, len(words)]), np.zeros(1, np.uint32)
    for stored in (words, offsets, rows):
        stored.flags.writeable = False  # as a corpus's mapped files are, which Numba takes for another type
    add_nearness(Ragged(offsets, words), rows, vectors[0], estimated_cosines(_DIMENSIONS), np.zeros(1))
