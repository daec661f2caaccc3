"""Link entities, find keyphrases and explain similarity, offline, on an index that `kbindex` built."""

from .corpus import Compared
from .corpus.corpus import Corpus
from .corpus.search.filters import SearchFilter
from .documents import Analysed, Failure, Record, read_documents, read_pairs
from .engine import Engine
from .evaluation import evaluate
from .similarity import GraphSettings
from .standalone import extract_keyphrases, extract_keyphrases_many

__all__ = [
    "Analysed",
    "Compared",
    "Corpus",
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
]
