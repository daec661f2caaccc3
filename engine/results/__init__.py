"""What users get: typed, frozen dataclasses."""

from .clusters import Cluster
from .corpus import Added, CorpusInfo, Duplicate, DuplicateGroup, Matrix, Reindexed, Removed
from .entities import Entity, Fact, Relatedness
from .evaluation import Evaluation
from .fields import FieldSummary, ValueCount
from .graph import Edge, KeyphraseGraph, Node
from .info import Feature, Info
from .keyphrases import Keyphrase, LinkedEntity
from .mentions import Alternative, Confidence, Evidence, LookupMention, Mention
from .occurrences import Occurrences
from .search import Hit, Passage
from .similarity import Explanation, Match, Part, Similarity
from .subjects import SimilarRecord, Subject, SubjectEvidence, SubjectPhrase, Trained, UnknownSubjects
from .topics import Broader, Concept, ConceptGraph, Keyword, Rival, Sense, Support, Topic, Topics

__all__ = [
    "Added",
    "Alternative",
    "Broader",
    "Cluster",
    "Concept",
    "ConceptGraph",
    "Confidence",
    "CorpusInfo",
    "Duplicate",
    "DuplicateGroup",
    "Edge",
    "Entity",
    "Evaluation",
    "Evidence",
    "Explanation",
    "Fact",
    "Feature",
    "FieldSummary",
    "Hit",
    "Info",
    "Keyphrase",
    "KeyphraseGraph",
    "Keyword",
    "LinkedEntity",
    "LookupMention",
    "Match",
    "Matrix",
    "Mention",
    "Node",
    "Occurrences",
    "Part",
    "Passage",
    "Reindexed",
    "Relatedness",
    "Removed",
    "Rival",
    "Sense",
    "SimilarRecord",
    "Similarity",
    "Subject",
    "SubjectEvidence",
    "SubjectPhrase",
    "Support",
    "Topic",
    "Topics",
    "Trained",
    "UnknownSubjects",
    "ValueCount",
]
