"""What users get: typed, frozen dataclasses."""

from .entities import Entity, Relatedness
from .evaluation import Evaluation
from .graph import Edge, KeyphraseGraph, Node
from .info import Feature, Info
from .keyphrases import Keyphrase, LinkedEntity
from .mentions import Alternative, Confidence, Evidence, LookupMention, Mention
from .search import Hit
from .similarity import Explanation, Match, Part, Similarity
from .topics import Broader, Concept, ConceptGraph, Keyword, Rival, Sense, Support, Topic, Topics

__all__ = [
    "Alternative",
    "Broader",
    "Concept",
    "ConceptGraph",
    "Confidence",
    "Edge",
    "Entity",
    "Evaluation",
    "Evidence",
    "Explanation",
    "Feature",
    "Hit",
    "Info",
    "Keyphrase",
    "KeyphraseGraph",
    "Keyword",
    "LinkedEntity",
    "LookupMention",
    "Match",
    "Mention",
    "Node",
    "Part",
    "Relatedness",
    "Rival",
    "Sense",
    "Similarity",
    "Support",
    "Topic",
    "Topics",
]
