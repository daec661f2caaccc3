"""Everything that the HTML view of two texts shows."""

from dataclasses import dataclass, replace
from typing import Self

from ..engine import Engine
from ..options.similarity import PARTS, GraphSettings
from ..results import KeyphraseGraph, Similarity


@dataclass(frozen=True, slots=True)
class Comparison:
    names: tuple[str, str]
    texts: tuple[str, str]
    result: Similarity
    graphs: tuple[KeyphraseGraph, KeyphraseGraph]
    matching: Similarity  # of the graphs, whatever method gave the result

    @classmethod
    def of(
        cls,
        engine: Engine,
        names: tuple[str, str],
        texts: tuple[str, str],
        method: str,
        settings: GraphSettings,
    ) -> Self:
        a, b = texts
        result = engine.similarity(a, b, method=method, settings=settings)
        settings = replace(settings, parts=PARTS)  # which graphs do not have
        matching = result if method == "kgm" else engine.similarity(a, b, method="kgm", settings=settings)
        graphs = engine.graph(a, settings=settings), engine.graph(b, settings=settings)
        return cls(names, texts, result, graphs, matching)
