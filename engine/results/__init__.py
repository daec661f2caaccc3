"""What users get: typed, frozen dataclasses."""

from .corpus import Added, CorpusInfo, Duplicate, DuplicateGroup, Matrix, Reindexed, Removed
from .entities import Entity, Fact, Relatedness
from .evaluation import Evaluation
from .graph import Edge, KeyphraseGraph, Node
from .info import Feature, Info
from .keyphrases import Keyphrase, LinkedEntity
from .mentions import Alternative, Confidence, Evidence, LookupMention, Mention
from .search import Hit, Passage
from .similarity import Explanation, Match, Part, Similarity
from .subjects import SimilarRecord, Subject, SubjectEvidence, SubjectPhrase, Trained, UnknownSubjects
from .topics import Broader, Concept, ConceptGraph, Keyword, Rival, Sense, Support, Topic, Topics

__all__ = [
    "Added",
    "Alternative",
    "Broader",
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
]
