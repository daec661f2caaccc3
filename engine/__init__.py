"""Link entities, find keyphrases and explain similarity, offline, on an index that `kbindex` built."""

from .corpus import Compared
from .documents import Analysed, Failure, Record, read_documents, read_pairs
from .engine import Engine
from .evaluation import evaluate
from .similarity import GraphSettings
from .standalone import extract_keyphrases, extract_keyphrases_many

__all__ = [
    "Analysed",
    "Compared",
    "Engine",
    "Failure",
    "GraphSettings",
    "Record",
    "evaluate",
    "extract_keyphrases",
    "extract_keyphrases_many",
    "read_documents",
    "read_pairs",
]
