"""The options of similarity, and of keyphrase graphs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Protocol, Self

from kbindex.errors import QueryError

from .base import Options, option
from .text import DEFAULT_LINKER, KEYPHRASE_METHODS, LINKERS, PAPER_LINKER

METHODS = ("blend", "kgm", "esa", "kgm+esa", "topics")
DEFAULT_METHOD = "blend"
PARTS = ("words", "entities", "context", "concepts", "theme", "passages")  # of the default measure
EDGE_KINDS = ("co-occurrence", "relatedness_entity", "alt_name", "subClassOf", "entity_type_concept")
CONFIDENCE = 0.11  # the paper's cut on TagMe's score

_SHARE: dict[str, Any] = {"least": 0, "most": 1, "python_only": True}
_PAPER = {
    "linker": PAPER_LINKER,
    "class_match": "substring",
    "beta": 0.71,
    "confidence": CONFIDENCE,
    "keyphrases": "wikirank",
}


class CollectionCounts(Protocol):
    """What `Engine.background` gives. Phrases are known by their stems."""

    def idf(self, stems: str) -> float: ...

    def shared_sentences(self, a: str, b: str) -> int: ...


@dataclass(frozen=True)
class GraphSettings(Options):
    """The settings of keyphrase graphs and of any method of similarity. A bad value is refused at once.

    Example:
        >>> GraphSettings(edges=["alt_name"], beta=0.8).edges
        ('alt_name',)
    """

    linker: str | None = option(
        None, f"The linker. By default {DEFAULT_LINKER}; with a preset, {PAPER_LINKER}.", choices=LINKERS
    )
    edges: Sequence[str] = option(
        EDGE_KINDS, "The kinds of edge.", choices=EDGE_KINDS, commas=True, metavar="KINDS"
    )
    pagerank: str = option("graph", "Whose PageRank weighs the nodes.", choices=("graph", "wikipedia"))
    class_match: str | None = option(
        None,
        "How phrases match names of classes. By default words; with a preset, substring.",
        choices=("substring", "words"),
    )
    background: CollectionCounts | None = option(
        None, "Gives idf and co-occurrence counts.", python_only=True
    )
    beta: float | None = option(
        None, "The share of the nodes in the score; the rest is the edges'.", **_SHARE
    )
    relatedness: float = option(0.52, "Entities related above this are joined by an edge.", **_SHARE)
    confidence: float | None = option(None, "The linker's cut.", **_SHARE)
    parts: Sequence[str] = option(
        PARTS, "The parts of the default similarity that count.", choices=PARTS, commas=True, metavar="NAMES"
    )
    keyphrases: str | None = option(
        None, "The keyphrase method that gives the nodes.", choices=KEYPHRASE_METHODS, metavar="METHOD"
    )
    preset: str | None = option(None, "Use the published method and parameters.", choices=("paper",))
    details: bool = option(
        False, "Give each sum of small matches its largest, as `details`.", python_only=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.parts:
            raise QueryError(f"`parts=` is empty; choose from {', '.join(PARTS)}")
        for name, published in _PAPER.items():
            if self.preset and getattr(self, name) is None:
                object.__setattr__(self, name, published)

    def check_suits(self, method: str) -> None:
        """Refuse a setting that the method would ignore."""
        plain = GraphSettings(linker=self.linker, preset=self.preset)
        for field in fields(self):
            owner = "blend" if field.name in ("parts", "details") else "kgm"
            if owner not in method and getattr(self, field.name) != getattr(plain, field.name):
                raise QueryError(
                    f"{method} has no setting `{field.name}=`; drop it, or choose `method={owner!r}`"
                )

    @classmethod
    def paper(cls) -> Self:
        """The settings of Table III. The paper also took its test set as the `background`.

        Example:
            >>> GraphSettings.paper().linker
            'tagme'
        """
        return cls(preset="paper")


DEFAULT_SETTINGS = GraphSettings()


@dataclass(frozen=True)
class SimilarityOptions(Options):
    method: str | None = option(None, f"By default {DEFAULT_METHOD}; with a preset, kgm.", choices=METHODS)
    explain: bool = option(False, "Show what matched, through what, and what each match added.")
    settings: GraphSettings = DEFAULT_SETTINGS

    @property
    def chosen_method(self) -> str:
        return self.method or ("kgm" if self.settings.preset else DEFAULT_METHOD)
