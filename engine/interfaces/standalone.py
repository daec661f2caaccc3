"""The keyphrase methods that need no knowledge base, as plain functions."""

from collections.abc import Iterator
from functools import lru_cache

from kbindex.errors import DocumentError, QueryError
from kbindex.store.pipelines import locate

from ..documents import Analysed, Failure, Record
from ..documents.analyser import Stream
from ..documents.pages import with_pages
from ..documents.tasks import Task, analyse
from ..documents.texts import Texts, as_records
from ..keyphrases.phrases import Phrase, find_phrases
from ..keyphrases.tfidf import tfidf_within, word_count
from ..options.base import DEFAULT_TOP
from ..options.text import STANDALONE_METHODS, KeyphraseOptions
from ..queries import keyphrases_task
from ..results import Keyphrase
from ..results.display import Keyphrases
from ..text.document import Document
from ..text.pipeline import Pipeline

DEFAULT_PIPELINE = "en_core_web_sm"


def extract_keyphrases(
    text: str, method: str, *, top: int = DEFAULT_TOP, pipeline: str = DEFAULT_PIPELINE
) -> Keyphrases[Keyphrase]:
    """Find the keyphrases of a text without an index.

    Args:
        text: Any text.
        method: A method that needs no index, such as `textrank`, `singlerank` or `topicrank`.
        top: The most keyphrases to give.
        pipeline: The name or folder of a spaCy pipeline, or `blank:xx` for a language's tokeniser alone.

    Returns:
        The keyphrases, the best first. They have no entities.

    Example:
        >>> extract_keyphrases("Solar power is cheap.", "singlerank", pipeline="blank:en")[0].text
        'Solar power'
    """
    if not isinstance(text, str):
        raise TypeError(f"a text must be a str, not {type(text).__name__}")
    (outcome,) = extract_keyphrases_many([text], method, top=top, pipeline=pipeline)
    if isinstance(outcome, Failure):
        raise DocumentError(outcome.error)
    return Keyphrases.of(outcome.result, text)


def extract_keyphrases_many(
    documents: Texts,
    method: str,
    *,
    top: int = DEFAULT_TOP,
    pipeline: str = DEFAULT_PIPELINE,
    workers: int | None = 1,
    scheduler: str | None = None,
) -> Stream[tuple[Keyphrase, ...]]:
    """Find the keyphrases of many documents without an index.

    Args:
        documents: Texts, a mapping from ids to texts, a data frame, or the result of `read_documents`.
        method: As for `extract_keyphrases`. `tfidf` counts its idf over the documents, so reads all first.
        top: The most keyphrases to give for each document.
        pipeline: The name or folder of a spaCy pipeline, or `blank:xx` for a language's tokeniser alone.
        workers: How many processes to use. None means all cores.
        scheduler: The address of a Dask scheduler to run on instead.

    Returns:
        An `Analysed` or a `Failure` for each document, in their order.

    Example:
        >>> documents = {"a": "Solar power is cheap.", "b": "Wind farms are large."}
        >>> outcomes = extract_keyphrases_many(documents, "singlerank", top=1, pipeline="blank:en")
        >>> [(outcome.id, outcome.result[0].text) for outcome in outcomes]
        [('a', 'Solar power'), ('b', 'Wind farms')]
    """
    options = KeyphraseOptions(method, top)
    if method.partition("-")[0] not in STANDALONE_METHODS:
        raise QueryError(
            f"the keyphrase method {method} needs an index; make one with `kbindex build DUMPS`, "
            f"name yours with `path=`, or choose a method that needs none: {', '.join(STANDALONE_METHODS)}"
        )
    records, tagger = as_records(documents), _pipeline(pipeline)
    if method != "tfidf":
        return analyse(None, tagger, keyphrases_task(None, options), records, workers, scheduler)

    def within_collection() -> Iterator[Analysed[tuple[Keyphrase, ...]] | Failure]:
        outcomes = list(analyse(None, tagger, Task(_phrases), records, workers, scheduler))
        collection = [outcome.result[:2] for outcome in outcomes if isinstance(outcome, Analysed)]
        ranked = tfidf_within(collection, top)
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                yield outcome
            else:
                yield Analysed(outcome.id, with_pages(next(ranked), outcome.result[2]), outcome.fields)

    return within_collection()


def _phrases(document: Document, record: Record) -> tuple[list[Phrase], int, tuple[int, ...]]:
    return find_phrases(document.words), word_count(document.words), record.pages


# Loading takes a hundred times as long as a short text, and plain functions have no object to keep it on.
@lru_cache(maxsize=4)
def _pipeline(name: str) -> Pipeline:
    return Pipeline(name if name.startswith("blank:") else locate(name).absolute())
