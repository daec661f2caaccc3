"""Run the least of a spaCy pipeline that gives tokens and parts of speech."""

import gc
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kbindex.errors import PipelineError
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property, fork_safe_lock

from .batches import batches
from .lexemes import SPACE, STOP, UNTAGGED, HashCache, flags_of, tag_named
from .pieces import pieces_of
from .reading import Reading, words_of
from .segmentation import segment
from .words import Words

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# The tagger's memory grows with the text that it sees at once, so it sees bounded batches of pieces.
BATCH_CHARACTERS = 4000  # with more, its arrays outgrow what the allocator keeps, and it is a third slower
# spaCy never forgets a word, so it is loaded afresh once it has met this many.
MOST_WORDS = 40_000

_LOCK = fork_safe_lock()  # of all pipelines, since the limit on BLAS threads is the whole process's


class Pipeline:
    """A pipeline's folder, or `blank:xx`. spaCy is imported when the first text arrives."""

    def __init__(self, source: str | Path) -> None:
        self.source = source

    def __reduce__(self) -> tuple[type["Pipeline"], tuple[str | Path]]:
        return Pipeline, (self.source,)  # a worker loads its own

    @cached_property
    def _tagger(self) -> "_Tagger":
        return _Tagger(_load(self.source))

    @property
    def language(self) -> str:
        with _LOCK:
            return self._tagger.language

    def tag(self, texts: Iterable[str]) -> Iterator[Words]:
        """The words of each text, of any length."""
        for batch in _batches(texts):
            with _LOCK:
                words = self._tagger.words(batch)
                if len(self._tagger.flags) > MOST_WORDS:
                    del self._tagger
                    gc.collect()  # it is full of cycles, and the collector cannot see how much they hold
            yield from words


def _load(source: str | Path) -> "Language":
    import spacy

    try:
        if str(source).startswith("blank:"):
            return spacy.load(source)
        meta = spacy.util.load_meta(Path(source) / "meta.json")
        needed = {"tok2vec", "transformer"}
        if "morphologizer" in meta["pipeline"]:
            needed |= {"morphologizer"}
        else:  # only English taggers give Penn tags; rules turn other sets into the universal one
            needed |= {"tagger"} if meta["lang"] == "en" else {"tagger", "attribute_ruler"}
        return spacy.load(source, exclude=[name for name in meta["components"] if name not in needed])
    except (OSError, ValueError, KeyError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise PipelineError(
            f"{source}: spaCy cannot load this pipeline ({cause}); choose another with `pipeline=`"
        ) from error


class _Tagger:
    """A loaded pipeline, with what has been learnt about its vocabulary."""

    def __init__(self, nlp: "Language") -> None:
        from threadpoolctl import ThreadpoolController

        from .shortcuts import take_shortcuts

        self._nlp = nlp
        take_shortcuts(nlp)
        self._thread_pools = ThreadpoolController()
        self.language = str(nlp.lang)
        universal = nlp.has_pipe("morphologizer") or nlp.has_pipe("attribute_ruler")
        self._columns = ["ORTH", "IDX", "LENGTH", "POS" if universal else "TAG"]
        self._tagged = nlp.has_pipe("morphologizer") or nlp.has_pipe("tagger")
        vocab = nlp.vocab
        self.flags = HashCache(lambda word: flags_of(vocab[word]))
        self._tags = HashCache(lambda tag: tag_named(vocab.strings[tag]))
        if hasattr(nlp.tokenizer, "max_cache_size"):  # by default it remembers only the first 10,000 words
            nlp.tokenizer.max_cache_size = MOST_WORDS

    def words(self, texts: list[str]) -> list[Words]:
        readings = [Reading(segment(text)) for text in texts]
        pieces = [pieces_of(reading.text) for reading in readings]
        docs = self._docs(piece for of_text in pieces for piece in of_text)
        return [
            self._words(reading, self._table(of_text, islice(docs, len(of_text))))
            for reading, of_text in zip(readings, pieces, strict=True)
        ]

    def _docs(self, pieces: Iterable[str]) -> Iterator["Doc"]:
        for batch in _batches(pieces):
            with self._thread_pools.limit(limits=1, user_api="blas"):  # the other cores are for workers
                docs = list(self._nlp.pipe(batch, batch_size=len(batch)))
            yield from docs

    def _table(self, pieces: list[str], docs: Iterable["Doc"]) -> Array:
        """A row for each token of a text's pieces, with offsets into the whole text."""
        tables, offset = [], 0
        for piece, doc in zip(pieces, docs, strict=True):
            table = np.asarray(doc.to_array(self._columns))  # type: ignore[arg-type]
            table[:, 1] += offset
            tables.append(table)
            offset += len(piece)
        return np.concatenate(tables)

    def _words(self, reading: Reading, table: Array) -> Words:
        flags = self.flags.of(table[:, 0])
        tags = self._tags.of(table[:, 3]) if self._tagged else None
        starts, ends, *rest = _tokens(table, flags, tags)
        tokens = (*reading.offsets(starts, ends), rest[0], rest[1])
        return words_of(reading.segmentation, tokens, self._tagged, self.language)


def tagged_words(doc: "Doc") -> Words | None:
    """The words of a Doc from someone else's pipeline, if that gave it parts of speech."""
    usable = ("TAG", "POS") if doc.lang_ == "en" else ("POS",)  # only English taggers give Penn tags
    column = next((name for name in usable if doc.has_annotation(name)), None)
    if column is None or not len(doc):
        return None
    table = np.asarray(doc.to_array(["ORTH", "IDX", "LENGTH", column]))
    flags = HashCache(lambda word: flags_of(doc.vocab[word])).of(table[:, 0])
    tags = HashCache(lambda tag: tag_named(doc.vocab.strings[tag])).of(table[:, 3])
    return words_of(segment(doc.text), _tokens(table, flags, tags), True, doc.lang_)


def _tokens(table: Array, flags: Array, tags: Array | None) -> tuple[Array, Array, Array, Array]:
    """The starts, ends, tags and stop flags of the tokens that are not white space."""
    kept = (flags & SPACE == 0).nonzero()[0]
    starts = table[kept, 1].astype(np.int64)
    known = UNTAGGED[flags] if tags is None else tags
    return starts, starts + table[kept, 2].astype(np.int64), known[kept], flags[kept] & STOP > 0


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    return batches(texts, lambda text: len(text) + 1, BATCH_CHARACTERS)
