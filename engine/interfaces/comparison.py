"""Everything that the HTML view of two texts shows."""

from dataclasses import dataclass, replace
from typing import Self

from ..engine import Engine
from ..options.similarity import GraphSettings
from ..results import KeyphraseGraph, Similarity
from ..similarity import compare, describe_graph


@dataclass(frozen=True, slots=True)
class Comparison:
    names: tuple[str, str]
    texts: tuple[str, str]
    result: Similarity
    graphs: tuple[KeyphraseGraph, ...]  # both, if their matching gave the score

    @classmethod
    def of(
        cls,
        engine: Engine,
        names: tuple[str, str],
        texts: tuple[str, str],
        method: str,
        settings: GraphSettings,
    ) -> Self:
        a, b = map(engine.document, texts)
        result = compare(a, b, method, replace(settings, details=method == "blend"))
        graphs = (describe_graph(a, settings), describe_graph(b, settings)) if method == "kgm" else ()
        return cls(names, texts, result, graphs)
