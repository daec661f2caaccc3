"""The options of the queries on one text."""

from collections.abc import Sequence
from dataclasses import dataclass

from .base import Options, option, top_option

LINKERS = ("context", "lookup", "tagme", "le-tagme")
DEFAULT_LINKER = "context"
PAPER_LINKER = "tagme"
MENTION_KINDS = ("names", "concepts")

STANDALONE_METHODS = ("tfidf", "textrank", "singlerank", "topicrank", "kcore", "wkcore", "pretopology")
LINKAGES = ("average", "single", "complete")  # how TopicRank clusters phrases
PICKS = ("first", "frequent", "central")  # which phrase stands for a cluster
KEYPHRASE_METHODS = (
    "salience",
    "wikirank",
    *STANDALONE_METHODS,
    *(f"topicrank-{linkage}-{pick}" for linkage in LINKAGES for pick in PICKS),
)


@dataclass(frozen=True)
class LinkOptions(Options):
    linker: str = option(DEFAULT_LINKER, "The method of linking.", choices=LINKERS)
    threshold: float | None = option(
        None, "Drop links that score less. Each linker has its own default.", least=0, most=1, metavar="X"
    )
    types: Sequence[str] = option((), "Keep only entities of these classes.", commas=True, metavar="A,B")
    exclude_types: Sequence[str] = option((), "Drop entities of these classes.", commas=True, metavar="A,B")
    only: str | None = option(None, "Keep only proper names, or only concepts.", choices=MENTION_KINDS)
    unknown: bool = option(False, "Add the names that get no link, each with a guessed type.")


@dataclass(frozen=True)
class KeyphraseOptions(Options):
    method: str = option("salience", "The method of ranking.", choices=KEYPHRASE_METHODS, metavar="METHOD")
    top: int = top_option("keyphrases")
    linker: str | None = option(
        None,
        f"The linker that gives their entities. By default {DEFAULT_LINKER}; for wikirank, {PAPER_LINKER}.",
        choices=LINKERS,
    )


@dataclass(frozen=True)
class TopicOptions(Options):
    top: int = top_option("topics, concepts and keywords")
    skip: int = option(0, "Pass over this many of the best.", least=0, metavar="N")
    exclude: Sequence[str] = option((), "Categories to leave out.", from_file=True, metavar="NAME|FILE")
    levels: int = option(
        1, "How far below a topic concepts count for it. More gives broader topics.", least=1, metavar="K"
    )
    link_probability: float = option(
        0.1,
        "Ignore a term if its links' scores (with a preset, their link probabilities) add up to less.",
        least=0,
        most=1,
        metavar="X",
    )
    graph: bool = option(False, "Add the document's whole graph of concepts to the JSON.")
    preset: str | None = option(None, "Use the published method and parameters.", choices=("paper",))
