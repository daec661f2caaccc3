"""The front door: every query, on one open index."""

import gc
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from kbindex.errors import DocumentError
from kbindex.store.index import Index, IndexPath
from kbindex.store.leases import is_replaced
from kbindex.store.overlay import Files
from kbindex.util.arrays import Array

from . import queries, similarity
from .corpus.corpus import Corpus
from .documents.analyser import Analyser, Stream
from .documents.records import Failure, Identifier
from .documents.texts import Texts, as_pairs, as_records
from .options.base import DEFAULT_TOP, Options
from .options.entities import EntityOptions, MeasureOptions, NearestOptions, RelatedOptions
from .options.search import EVERYTHING, UNITS, SearchFilter
from .options.similarity import DEFAULT_METHOD, DEFAULT_SETTINGS, GraphSettings, SimilarityOptions
from .options.subjects import SubjectOptions
from .options.text import KeyphraseOptions, LinkOptions, TopicOptions
from .relatedness import by_name
from .render import notebook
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
    Subject,
    Topics,
    Trained,
)
from .results.arrays import DocumentArray
from .results.display import Hits, Keyphrases, Mentions, Rows
from .similarity.kgm.background import Background
from .similarity.pairs import Compared, Progress, compare_documents
from .text.document import Document
from .text.pipeline import Pipeline

notebook.register()


class Engine(Analyser):
    """Answers every query on one open index. It can be pickled, as the index's path.

    Each `..._many` method streams, in input order, and gives a `Failure` where the single form raises. It
    takes the single form's options, and these:

    - `documents` are strings, whose ids are their positions, a mapping of ids to texts, a data frame with a
      column `text`, or what `read_documents` gives.
    - `workers` other than 1 are processes, and None means all cores if the input is large enough to gain.
    - `scheduler` is the address of a Dask scheduler, whose workers then do the work.
    """

    @classmethod
    def open(cls, path: IndexPath = None, *, names: Files = (), block: Files = ()) -> Self:
        """Open an index. The engine stays on the one that it opened, even if that is rebuilt.

        Args:
            path: The index's folder. By default `$KBINDEX`, else `./kb`.
            names: The paths of tables of extra names.
            block: The paths of tables of names or entities never to find.

        Returns:
            An engine, to close or to use in a `with` block.

        Example:
            >>> with Engine.open("kb") as opened:
            ...     opened.entity("Elbe").entity
            'Elbe'
        """
        return cls(Index.open(path, names=names, block=block))

    def close(self) -> None:
        """Let go of the index's files and the spaCy pipeline. Results stay valid.

        Example:
            >>> Engine.open("kb").close()
        """
        replaced = self._index is not None and is_replaced(self._index.data)
        self._index = None
        self._pipeline = Pipeline(self._pipeline.source)
        if replaced:
            gc.collect()  # its files leave the disk once nothing refers to it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def info(self) -> Info:
        """Describe the index.

        Returns:
            Its counts, inputs and features.

        Example:
            >>> engine.info().counts["entities"]
            307
        """
        return Info.of(self.index)

    def entity(self, name: str) -> Entity:
        """Describe an entity.

        Args:
            name: A title, a redirect, or a DBpedia or Wikipedia URL.

        Returns:
            Its URI, counts of links, types and categories.

        Example:
            >>> engine.entity("mad cow disease").entity
            'Bovine_spongiform_encephalopathy'
        """
        return by_name.describe(self.index, EntityOptions(name))

    def related(self, a: str, b: str, *, measure: str = MeasureOptions.measure) -> Relatedness:
        """Score how related two entities are.

        Args:
            a: An entity, named as for `entity`.
            b: Another.
            measure: `neighbourhood`, `milne-witten`, or `wpath`, which compares two classes.

        Returns:
            A score from 0 to 1, with its parts.

        Example:
            >>> engine.related("Elbe", "Dresden").score > engine.related("Elbe", "Mars").score
            True
        """
        return by_name.related(self.index, RelatedOptions(a, b, measure=measure))

    def related_many(
        self, pairs: Iterable[tuple[str, str]], *, measure: str = MeasureOptions.measure
    ) -> Iterator[Relatedness | Failure]:
        """As `related` for each of `pairs`, which may be a data frame with the columns `a` and `b`.

        Example:
            >>> [pair.b for pair in engine.related_many([("Elbe", "Dresden")])]
            ['Dresden']
        """
        return by_name.related_many(self.index, as_pairs(pairs), MeasureOptions(measure=measure))

    def nearest(
        self, a: str, *, measure: str = MeasureOptions.measure, top: int = DEFAULT_TOP
    ) -> Rows[Relatedness]:
        """Find the entities most related to one.

        Args:
            a: An entity, named as for `entity`.
            measure: As for `related`.
            top: How many to give.

        Returns:
            Pairs of `a` and another entity, the best first.

        Example:
            >>> "Dresden" in [pair.b for pair in engine.nearest("Elbe")]
            True
        """
        return Rows(by_name.nearest(self.index, NearestOptions(a, top=top, measure=measure)), Relatedness)

    def sparql(self, query: str) -> dict[str, Any]:
        """Query the index's graph.

        Args:
            query: SPARQL, in which the usual prefixes are declared. Updates and SERVICE are refused.

        Returns:
            SPARQL results JSON.

        Example:
            >>> engine.sparql("ASK { dbr:Elbe a dbo:River }")["boolean"]
            True
        """
        from kbindex.store import sparql

        return sparql.query(self.index, query)

    def lookup(self, text: str) -> Rows[LookupMention]:
        """Find the names of entities, without using context (Lookup Entity).

        Args:
            text: Any text.

        Returns:
            The main mentions in text order, each with those inside it as children.

        Example:
            >>> [mention.entity for mention in engine.lookup("Dresden lies on the Elbe.")]
            ['Dresden', 'Elbe']
        """
        return Rows(self.run(queries.LOOKUP.task(self.index, Options()), text), LookupMention)

    def lookup_many(
        self, documents: Texts, *, workers: int | None = 1, scheduler: str | None = None
    ) -> Stream[tuple[LookupMention, ...]]:
        """As `lookup` for each document.

        Example:
            >>> [len(each.result) for each in engine.lookup_many(["Dresden", "NASA and Mars"])]
            [1, 2]
        """
        return self.run_many(queries.LOOKUP.task(self.index, Options()), documents, workers, scheduler)

    def link(
        self,
        text: str,
        *,
        linker: str = LinkOptions.linker,
        spans: Sequence[tuple[int, int]] | None = None,
        threshold: float | None = None,
        types: Sequence[str] = (),
        exclude_types: Sequence[str] = (),
        only: str | None = None,
        unknown: bool = False,
    ) -> Mentions[Mention]:
        """Link the phrases of a text to entities.

        Args:
            text: Any text.
            linker: `context`, `lookup`, `tagme` or `le-tagme`.
            spans: Link just these starts and ends. Each gets an answer, whose entity may be None.
            threshold: Drop links that score less. Each linker has its own default.
            types: Keep only entities of these ontology classes.
            exclude_types: Drop entities of these classes.
            only: Keep only `names`, or only `concepts`.
            unknown: Add the names that get no link, each with a guessed type and its full form.

        Returns:
            The mentions in text order.

        Example:
            >>> [mention.entity for mention in engine.link("The Elbe flooded Dresden.", types=["River"])]
            ['Elbe']
        """
        task = queries.LINK.task(self.index, LinkOptions.of(locals()))
        return Mentions.of(self.run(task, text, None if spans is None else tuple(spans)), text)

    def link_many(
        self,
        documents: Texts,
        *,
        linker: str = LinkOptions.linker,
        threshold: float | None = None,
        types: Sequence[str] = (),
        exclude_types: Sequence[str] = (),
        only: str | None = None,
        unknown: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[tuple[Mention, ...]]:
        """As `link` for each document. A `Record` may give its `spans`.

        Example:
            >>> [(each.id, each.result[0].entity) for each in engine.link_many({"a": "NASA sent a probe."})]
            [('a', 'NASA')]
        """
        task = queries.LINK.task(self.index, LinkOptions.of(locals()))
        return self.run_many(task, documents, workers, scheduler)

    def keyphrases(
        self,
        text: str,
        *,
        method: str = KeyphraseOptions.method,
        top: int = DEFAULT_TOP,
        linker: str | None = None,
    ) -> Keyphrases[Keyphrase]:
        """Find a text's keyphrases.

        Args:
            text: Any text.
            method: `salience`, or one of the published methods.
            top: How many to give.
            linker: The linker that gives their entities. By default the method's own.

        Returns:
            The keyphrases, the best first.

        Example:
            >>> engine.keyphrases("Mad cow disease is spreading. Farmers fear mad cow disease.")[0].text
            'Mad cow disease'
        """
        task = queries.KEYPHRASES.task(self.index, KeyphraseOptions.of(locals()))
        return Keyphrases.of(self.run(task, text), text)

    def keyphrases_many(
        self,
        documents: Texts,
        *,
        method: str = KeyphraseOptions.method,
        top: int = DEFAULT_TOP,
        linker: str | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[tuple[Keyphrase, ...]]:
        """As `keyphrases` for each document.

        Example:
            >>> [each.result[0].text for each in engine.keyphrases_many(["A space probe."], top=1)]
            ['space probe']
        """
        task = queries.KEYPHRASES.task(self.index, KeyphraseOptions.of(locals()))
        return self.run_many(task, documents, workers, scheduler)

    def subjects(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        threshold: float = SubjectOptions.threshold,
        model: str | os.PathLike[str] | None = None,
    ) -> Rows[Subject]:
        """Say which of the index's entities or concepts a text is about.

        Args:
            text: Any text, from a title to a book.
            top: How many to give.
            threshold: Drop subjects that score less.
            model: The folder that `train_subjects` wrote. None needs no training.

        Returns:
            The subjects with their evidence, the best first.

        Example:
            >>> engine.subjects("The Elbe rose. Barges on the Elbe had to stop.")[0].label
            'Elbe'
        """
        options = SubjectOptions(top, threshold, None if model is None else os.fspath(model))
        return Rows(self.run(queries.SUBJECTS.task(self.index, options), text), Subject)

    def subjects_many(
        self,
        documents: Texts,
        *,
        top: int = DEFAULT_TOP,
        threshold: float = SubjectOptions.threshold,
        model: str | os.PathLike[str] | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[tuple[Subject, ...]]:
        """As `subjects` for each document.

        Example:
            >>> [each.result[0].label for each in engine.subjects_many(["The Elbe burst its banks."])]
            ['Elbe']
        """
        options = SubjectOptions(top, threshold, None if model is None else os.fspath(model))
        return self.run_many(queries.SUBJECTS.task(self.index, options), documents, workers, scheduler)

    def train_subjects(
        self,
        documents: Texts | str | os.PathLike[str] | Iterable[os.PathLike[str]],
        *,
        model: str | os.PathLike[str],
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Trained:
        """Learn from catalogued records how their indexers assign subjects.

        Args:
            documents: Rows, records or a data frame with `text` and `subjects`, a list of URIs. Or the paths
                of files and folders of them, in Annif's formats too.
            model: The folder to write. A model that is there stays whole until the new one is.
            workers: As for the `..._many` methods, like `scheduler`.

        Returns:
            How many records were used, and those that have unknown subjects or could not be read.

        Example:
            >>> rows = [{"text": "The river burst its banks.", "subjects": ["Elbe", "No such page"]}]
            >>> engine.train_subjects(rows, model="river-model").unknown[0].subjects
            ('No such page',)
        """
        from .documents.catalogued import as_catalogued
        from .subjects.training import train  # which loads Numba

        return train(self, as_catalogued(documents), Path(model), workers, scheduler)

    def topics(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        exclude: Iterable[str] = (),
        levels: int = 1,
        link_probability: float = TopicOptions.link_probability,
        preset: str | None = None,
    ) -> Topics:
        """Suggest topics from the graph of categories.

        Args:
            text: Any text.
            top: How many topics, concepts and keywords to give.
            skip: Pass over this many of the best.
            exclude: Categories to leave out.
            levels: How far below a topic concepts count for it. More gives broader topics.
            link_probability: Ignore a term whose links' scores (with a preset, probabilities) add up to less.
            preset: `paper` for the published method.

        Returns:
            The topics, concepts and keywords, each the best first, and the graph behind them.

        Example:
            >>> len(engine.topics("The Elbe and the Yangtze are rivers.", top=1).topics)
            1
        """
        return self.run(queries.TOPICS.task(self.index, TopicOptions.of(locals())), text)

    def topics_many(
        self,
        documents: Texts,
        *,
        top: int = DEFAULT_TOP,
        skip: int = 0,
        exclude: Iterable[str] = (),
        levels: int = 1,
        link_probability: float = TopicOptions.link_probability,
        preset: str | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[Topics]:
        """As `topics` for each document.

        Example:
            >>> [each.id for each in engine.topics_many(["The Elbe and the Yangtze are rivers."])]
            [0]
        """
        task = queries.TOPICS.task(self.index, TopicOptions.of(locals()))
        return self.run_many(task, documents, workers, scheduler)

    def graph(self, text: str, *, settings: GraphSettings = DEFAULT_SETTINGS) -> KeyphraseGraph:
        """Build the labelled keyphrase graph of a text.

        Args:
            text: Any text.
            settings: How its nodes and edges are chosen.

        Returns:
            The keyphrases as weighted nodes, and the edges between them.

        Example:
            >>> "Dresden" in [node.text for node in engine.graph("Dresden is on the Elbe.").nodes]
            True
        """
        return self.run(queries.GRAPH.task(self.index, settings), text)

    def graph_many(
        self,
        documents: Texts,
        *,
        settings: GraphSettings = DEFAULT_SETTINGS,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Stream[KeyphraseGraph]:
        """As `graph` for each document.

        Example:
            >>> [len(each.result.nodes) for each in engine.graph_many(["Dresden is on the Elbe."])]
            [2]
        """
        return self.run_many(queries.GRAPH.task(self.index, settings), documents, workers, scheduler)

    def background(self, documents: Texts) -> Background:
        """Count the phrases of a collection.

        Args:
            documents: The collection, all of which must be readable.

        Returns:
            Counts for `GraphSettings.background`.

        Example:
            >>> engine.background(["The Elbe rose.", "The Elbe fell."]).size
            2
        """

        def texts() -> Iterator[str]:
            for record in as_records(documents):
                if isinstance(record, Failure):
                    raise DocumentError(f"{record.id}, in the background: {record.error}")
                yield record.text

        tagged = self._pipeline.tag(texts())
        return Background.of(Document(self.index, words.text, self._pipeline, words) for words in tagged)

    def similarity(
        self, a: str, b: str, *, method: str = DEFAULT_METHOD, settings: GraphSettings = DEFAULT_SETTINGS
    ) -> Similarity:
        """Say how alike two texts are, and why.

        Args:
            a: Any text.
            b: Another.
            method: `blend`, `kgm`, `esa`, `kgm+esa` or `topics`.
            settings: The method's settings.

        Returns:
            A score from 0 to 1, and an explanation whose parts add up to it.

        Example:
            >>> engine.similarity("BSE spread in Britain.", "Mad cow disease hit the UK.").score > 0.1
            True
        """
        return similarity.compare(self.document(a), self.document(b), method, settings)

    def similarity_many(
        self,
        documents: Texts,
        *,
        against: Texts | None = None,
        pairs: Iterable[tuple[Identifier, Identifier]] | None = None,
        method: str | None = DEFAULT_METHOD,
        settings: GraphSettings = DEFAULT_SETTINGS,
        explain: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Compared | Failure]:
        """Compare all pairs of documents, each of which is analysed once.

        Args:
            documents: As for the other `..._many` methods, like `workers` and `scheduler`.
            against: Compare each document with each of these instead.
            pairs: Compare just these pairs of ids instead.
            method: As for `similarity`, like `settings`.
            explain: Give each score its explanation.
            progress: Is called as `progress(unit, done, total)` for the documents, and then for the pairs.

        Returns:
            The documents that fail, whose pairs are left out, and then each pair with its result.

        Example:
            >>> [(pair.a, pair.b) for pair in engine.similarity_many(["Elbe", "Dresden", "Mars"])]
            [(0, 1), (0, 2), (1, 2)]
        """
        options = SimilarityOptions(method, explain, settings)
        return compare_documents(self, documents, options, against, pairs, workers, scheduler, progress)

    def vector(self, text: str) -> Array:
        """Turn a text into a dense vector. The dot product of two tracks their `similarity`.

        Args:
            text: Any text.

        Returns:
            A `float32` vector of unit length, or of zeros if the text has no words. Its size is the index's.

        Example:
            >>> flood = engine.vector("The Elbe flooded Dresden.")
            >>> bool(flood @ engine.vector("The Elbe rose.") > flood @ engine.vector("A probe reached Mars."))
            True
        """
        from .similarity.blend.vectors import VECTOR_TASK  # which loads Numba

        return self.run(VECTOR_TASK, text)

    def vectors(
        self, documents: Texts, *, workers: int | None = 1, scheduler: str | None = None
    ) -> DocumentArray:
        """As `vector` for each document, all of which must be readable.

        Args:
            documents: As for the `..._many` methods, like `workers` and `scheduler`.

        Returns:
            An array with a row for each document, in the order of its attribute `ids`.

        Example:
            >>> engine.vectors({"a": "The Elbe rose.", "b": "A probe reached Mars."}).ids
            ('a', 'b')
        """
        from .similarity.blend.vectors import vectors_of

        return vectors_of(self, documents, workers, scheduler)

    def corpus(self, folder: str | os.PathLike[str]) -> Corpus:
        """Open a stored corpus with this index.

        Args:
            folder: Its folder, which its first `add` makes.

        Returns:
            The corpus.

        Example:
            >>> engine.corpus("notes").add({"memo": "The Elbe burst its banks."}).added
            1
        """
        return Corpus(folder, self.index)

    def search(
        self,
        text: str | None = None,
        *,
        corpus: str | os.PathLike[str],
        top: int = DEFAULT_TOP,
        skip: int = 0,
        unit: str = UNITS[0],
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
        plain: bool = False,
    ) -> Hits[Hit]:
        """As `Corpus.search` in the folder `corpus`, which it opens each time.

        Example:
            >>> engine.search("floods on the Elbe", corpus="library")[0].id
            'elbe-flood'
        """
        return self.corpus(corpus).search(
            text,
            top=top,
            skip=skip,
            unit=unit,
            only=only,
            explain=explain,
            exhaustive=exhaustive,
            plain=plain,
        )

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
    ) -> Rows[Evaluation]:
        """Score methods on a labelled set, as `kbengine.evaluate` does with this engine.

        Example:
            >>> [row.method for row in engine.eval("relatedness", "labelled")]
            ['neighbourhood', 'milne-witten']
        """
        from .evaluation import evaluate  # which loads SciPy

        where: dict[str, Any] = {"workers": workers, "scheduler": scheduler}
        return Rows(evaluate(self, task, folder, methods=methods, split=split, settings=settings, **where))
