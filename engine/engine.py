"""The front door: every query, on one open index."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from kbindex.errors import DocumentError, QueryError, StoreError, UnknownEntityError
from kbindex.store.index import Index, IndexPath
from kbindex.store.leases import is_replaced
from kbindex.store.overlay import Files

from . import keyphrases, similarity
from .bulk import tasks
from .bulk.analysis import Task, analyse
from .bulk.pairs import Compared, all_pairs, compare, each_against_each, listed_pairs
from .bulk.texts import Texts, as_pairs, as_records
from .corpus.corpus import Corpus
from .corpus.search.filters import EVERYTHING, SearchFilter
from .documents.records import MAX_CHARACTERS, TOO_LONG, Analysed, Failure, Identifier, Record, Result
from .entities import DEFAULT_MEASURE, describe, relatedness_measure
from .linking import DEFAULT_LINKER, TypeFilter
from .results import (
    Entity,
    Evaluation,
    Hit,
    Info,
    Keyphrase,
    KeyphraseGraph,
    LookupMention,
    Mention,
    Relatedness,
    Similarity,
    Topics,
)
from .results.display import Keyphrases, Mentions
from .similarity import Background, GraphSettings
from .text.document import Document
from .text.pipeline import Pipeline
from .topics import LINK_PROBABILITY, TopicSettings

Stream = Iterator[Analysed[Result] | Failure]
Progress = Callable[[str, int, int], None]

DEFAULT_TOP = 10
_KEYPHRASE_METHOD = keyphrases.DEFAULT_METHOD
_SIMILARITY_METHOD = similarity.DEFAULT_METHOD
_SETTINGS = GraphSettings()


class Engine:
    """Each `..._many` method streams, in input order, and gives a `Failure` where the single form raises.

    Its documents are strings, whose ids are their positions, or what `read_documents` gives. Workers other
    than 1 are processes, and None means all cores if the input is large enough to gain. With `scheduler`,
    the address of a Dask scheduler, its workers do the work instead.
    """

    def __init__(self, index: Index) -> None:
        self._index: Index | None = index
        self._pipeline = Pipeline(index.pipeline)

    @classmethod
    def open(cls, path: IndexPath = None, *, names: Files = (), block: Files = ()) -> Self:
        """Open the index in the folder given, else `$KBINDEX`, else `./kb`.

        `names` and `block` are the paths of tables of extra and of blocked names. The engine stays on the
        index that it opened, even if that is rebuilt.
        """
        return cls(Index.open(path, names=names, block=block))

    def close(self) -> None:
        """Let go of the index's files and the spaCy pipeline. Results stay valid."""
        replaced = self._index is not None and is_replaced(self._index.data)
        self._index = None
        self._pipeline = Pipeline(self._pipeline.source)
        if replaced:
            gc.collect()  # its files leave the disk once nothing refers to it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def index(self) -> Index:
        if self._index is None:
            raise StoreError("this engine is closed; use it inside its `with` block, or open another")
        return self._index

    def info(self) -> Info:
        """The index's counts, inputs and features."""
        return Info.of(self.index.folder, self.index.manifest)

    def entity(self, name: str) -> Entity:
        """Describe the entity meant by a title, a redirect, or a DBpedia or Wikipedia URL."""
        return describe(self.index, name)

    def related(self, a: str, b: str, *, measure: str = DEFAULT_MEASURE) -> Relatedness:
        """The relatedness of two entities, or with `wpath` of two classes."""
        return relatedness_measure(self.index, measure).between(a, b)

    def related_many(
        self, pairs: Iterable[tuple[str, str]], *, measure: str = DEFAULT_MEASURE
    ) -> Iterator[Relatedness | Failure]:
        chosen = relatedness_measure(self.index, measure)
        for a, b in as_pairs(pairs):
            try:
                yield chosen.between(a, b)
            except UnknownEntityError as error:
                yield Failure(f"{a}\t{b}", str(error))

    def nearest(
        self, a: str, *, measure: str = DEFAULT_MEASURE, top: int = DEFAULT_TOP
    ) -> tuple[Relatedness, ...]:
        """The others that are most related to `a`, the best first."""
        if top < 1:
            raise QueryError(f"cannot give the nearest {top}; ask for 1 or more")
        return relatedness_measure(self.index, measure).nearest(a, top)

    def sparql(self, query: str) -> dict[str, Any]:
        """The answer as SPARQL results JSON. Updates and SERVICE are refused."""
        from kbindex.store import sparql

        return sparql.query(self.index, query)

    def lookup(self, text: str) -> tuple[LookupMention, ...]:
        """Find the names of entities, without using context (Lookup Entity)."""
        return self._one(tasks.lookup_task(), text)

    def lookup_many(
        self, documents: Texts, *, workers: int | None = 1, scheduler: str | None = None
    ) -> Stream[tuple[LookupMention, ...]]:
        return self.run_many(tasks.lookup_task(), documents, workers, scheduler)

    def link(
        self,
        text: str,
        *,
        linker: str = DEFAULT_LINKER,
        spans: Sequence[tuple[int, int]] | None = None,
        threshold: float | None = None,
        types: Sequence[str] = (),
        exclude_types: Sequence[str] = (),
    ) -> tuple[Mention, ...]:
        """Link the phrases of a text to entities; with `spans`, just those phrases.

        Only entities of one of the ontology classes in `types`, and of none in `exclude_types`, are given.
        """
        task = tasks.link_task(linker, threshold, TypeFilter.of(self.index, types, exclude_types))
        return Mentions.of(self._one(task, text, None if spans is None else tuple(spans)), text)

    def link_many(
        self,
        documents: Texts,
        *,
        linker: str = DEFAULT_LINKER,
        threshold: float | None = None,
        types: Sequence[str] = (),
        exclude_types: Sequence[str] = (),
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[tuple[Mention, ...]]:
        task = tasks.link_task(linker, threshold, TypeFilter.of(self.index, types, exclude_types))
        return self.run_many(task, documents, workers, scheduler)

    def keyphrases(
        self,
        text: str,
        *,
        method: str = _KEYPHRASE_METHOD,
        top: int = DEFAULT_TOP,
        linker: str | None = None,
    ) -> tuple[Keyphrase, ...]:
        """A text's keyphrases, the best first."""
        return Keyphrases.of(self._one(tasks.keyphrases_task(method, top, linker), text), text)

    def keyphrases_many(
        self,
        documents: Texts,
        *,
        method: str = _KEYPHRASE_METHOD,
        top: int = DEFAULT_TOP,
        linker: str | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[tuple[Keyphrase, ...]]:
        return self.run_many(tasks.keyphrases_task(method, top, linker), documents, workers, scheduler)

    def topics(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        exclude: Iterable[str] = (),
        levels: int = 1,
        link_probability: float = LINK_PROBABILITY,
    ) -> Topics:
        """The `top` topics, concepts and keywords after the best `skip`. `exclude` names categories."""
        settings = TopicSettings.of(self.index, top, skip, levels, exclude, link_probability)
        return self._one(tasks.topics_task(settings), text)

    def topics_many(
        self,
        documents: Texts,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        exclude: Iterable[str] = (),
        levels: int = 1,
        link_probability: float = LINK_PROBABILITY,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[Topics]:
        settings = TopicSettings.of(self.index, top, skip, levels, exclude, link_probability)
        return self.run_many(tasks.topics_task(settings), documents, workers, scheduler)

    def graph(self, text: str, *, settings: GraphSettings = _SETTINGS) -> KeyphraseGraph:
        """The labelled keyphrase graph of a text."""
        return self._one(tasks.graph_task(settings), text)

    def graph_many(
        self,
        documents: Texts,
        *,
        settings: GraphSettings = _SETTINGS,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[KeyphraseGraph]:
        return self.run_many(tasks.graph_task(settings), documents, workers, scheduler)

    def background(self, documents: Texts) -> Background:
        """Counts over a collection, for `GraphSettings.background`. All of it must be readable."""
        texts = map(_background_text, as_records(documents))
        return Background.of(
            Document(self.index, words.text, self._pipeline, words) for words in self._pipeline.tag(texts)
        )

    def similarity(
        self, a: str, b: str, *, method: str = _SIMILARITY_METHOD, settings: GraphSettings = _SETTINGS
    ) -> Similarity:
        """How alike two texts are, from 0 to 1, and why."""
        measure = similarity.measure(self.index, method, settings)
        prepared = [self._one(tasks.prepare_task(method, settings), text) for text in (a, b)]
        fingerprint = self.index.fingerprint
        return Similarity(measure.score(*prepared), method, fingerprint, measure.explain(*prepared))

    def similarity_many(
        self,
        documents: Texts,
        *,
        against: Texts | None = None,
        pairs: Iterable[tuple[Identifier, Identifier]] | None = None,
        method: str = _SIMILARITY_METHOD,
        settings: GraphSettings = _SETTINGS,
        explain: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Compared | Failure]:
        """Compare all pairs of documents, or each with each of `against`, or just the `pairs` of ids.

        Each document is analysed once. Those that fail come first, and their pairs are left out.
        `progress(unit, done, total)` is told of the documents, and then of the pairs.
        """
        others = None if against is None else as_records(against)
        if pairs is not None:
            records, positions = listed_pairs(as_records(documents), others, as_pairs(pairs))
        elif others is not None:
            records, positions = each_against_each(as_records(documents), others)
        else:
            records, positions = all_pairs(as_records(documents))
        measure = similarity.measure(self.index, method, settings)
        prepared = self.run_many(tasks.prepare_task(method, settings), records, workers, scheduler)
        counted = _counted(prepared, "documents", len(records), progress)
        compared = compare(measure, counted, positions, method, self.index.fingerprint, explain)
        return _counted(compared, "pairs", len(positions), progress)

    def corpus(self, folder: str | os.PathLike[str]) -> Corpus:
        """The stored corpus in a folder, which its first `add` makes."""
        return Corpus(folder, self.index)

    def search(
        self,
        text: str,
        *,
        corpus: str | os.PathLike[str],
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
    ) -> tuple[Hit, ...]:
        """The documents of a stored corpus that are nearest to a text. See `Corpus.search`."""
        return self.corpus(corpus).search(text, top=top, only=only, explain=explain)

    def eval(
        self,
        task: str,
        folder: str | os.PathLike[str],
        *,
        methods: Sequence[str] = (),
        split: str | None = None,
        settings: GraphSettings | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> tuple[Evaluation, ...]:
        """Score methods on a labelled set, beside baselines. See `kbengine.evaluate`."""
        from .evaluation import evaluate  # which is built on this class

        return evaluate(
            self,
            task,
            folder,
            methods=methods,
            split=split,
            settings=settings,
            workers=workers,
            scheduler=scheduler,
        )

    def document(self, text: str) -> Document:
        """A text whose tokens, names and links are worked out as they are asked for."""
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            raise DocumentError(f"the text is {TOO_LONG}")
        return Document(self.index, text, self._pipeline)

    def run_many(
        self, task: Task[Result], documents: Texts, workers: int | None = 1, scheduler: str | None = None
    ) -> Stream[Result]:
        """Run any task on each document, as the other streaming methods do."""
        return analyse(self.index, self._pipeline, task, as_records(documents), workers, scheduler)

    def _one(self, task: Task[Result], text: str, spans: tuple[tuple[int, int], ...] | None = None) -> Result:
        return task.analyse(self.document(text), Record(0, text, spans))


def _counted(
    outcomes: Iterable[Result | Failure], unit: str, total: int, progress: Progress | None
) -> Iterator[Result | Failure]:
    done = 0
    for outcome in outcomes:
        if progress and not isinstance(outcome, Failure):
            progress(unit, done := done + 1, total)
        yield outcome


def _background_text(record: Record | Failure) -> str:
    if isinstance(record, Failure):
        raise DocumentError(f"{record.id}, in the background: {record.error}")
    return record.text
