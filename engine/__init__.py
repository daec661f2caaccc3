"""Link entities, find keyphrases and explain similarity, offline, on an index that `kbindex` built."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .corpus.corpus import Corpus
    from .documents import Analysed, Failure, Record, read_documents, read_pairs
    from .documents.outcomes import tabulate
    from .engine import Engine
    from .evaluation import evaluate
    from .interfaces.sklearn.vectorizer import DocumentVectorizer
    from .interfaces.standalone import extract_keyphrases, extract_keyphrases_many
    from .options.search import SearchFilter
    from .options.similarity import GraphSettings
    from .similarity.pairs import Compared

__all__ = [
    "Analysed",
    "Compared",
    "Corpus",
    "DocumentVectorizer",
    "Engine",
    "Failure",
    "GraphSettings",
    "Record",
    "SearchFilter",
    "evaluate",
    "extract_keyphrases",
    "extract_keyphrases_many",
    "read_documents",
    "read_pairs",
    "tabulate",
]

_MODULE_OF = {
    "Compared": ".similarity.pairs",
    "Corpus": ".corpus.corpus",
    "SearchFilter": ".options.search",
    "Analysed": ".documents",
    "Failure": ".documents",
    "Record": ".documents",
    "read_documents": ".documents",
    "read_pairs": ".documents",
    "tabulate": ".documents.outcomes",
    "DocumentVectorizer": ".interfaces.sklearn.vectorizer",
    "Engine": ".engine",
    "evaluate": ".evaluation",
    "GraphSettings": ".options.similarity",
    "extract_keyphrases": ".interfaces.standalone",
    "extract_keyphrases_many": ".interfaces.standalone",
}


def __getattr__(name: str) -> Any:
    # Every spaCy program imports this package for its component, and must not pay for the rest.
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
