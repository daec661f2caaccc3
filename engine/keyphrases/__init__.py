"""Keyphrase extraction: one file a method, all ranking the same candidates."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kbindex.errors import QueryError

from ..results.keyphrases import Keyphrase
from .candidates import Candidates, Ranking
from .wikirank import wikirank

if TYPE_CHECKING:
    from ..text.document import Document

METHODS: dict[str, Callable[[Candidates, int], Ranking]] = {"wikirank": wikirank}
DEFAULT_METHOD = "wikirank"


def keyphrases(document: "Document", method: str, top: int, linker: str) -> tuple[Keyphrase, ...]:
    """At most `top` keyphrases, the best first."""
    if method not in METHODS:
        raise QueryError(f"{method!r} is not a keyphrase method; choose from {', '.join(METHODS)}")
    if top < 1:
        raise QueryError(f"cannot give the top {top} keyphrases; ask for 1 or more")
    candidates = Candidates(document, linker)
    return tuple(candidates.keyphrase(row, score) for row, score in METHODS[method](candidates, top))
