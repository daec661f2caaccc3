"""Everything that the HTML view of two texts shows."""

from dataclasses import dataclass, replace
from typing import Self

from ..engine import Engine
from ..options.similarity import PARTS, GraphSettings
from ..results import KeyphraseGraph, Similarity
from ..similarity import compare, describe_graph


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
        a, b = map(engine.document, texts)
        result = compare(a, b, method, settings)
        settings = replace(settings, parts=PARTS)  # graph matching refuses a choice of parts
        matching = result if method == "kgm" else compare(a, b, "kgm", settings)
        graphs = describe_graph(a, settings), describe_graph(b, settings)
        return cls(names, texts, result, graphs, matching)
