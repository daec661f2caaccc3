"""The settings of keyphrase graphs, which `graph`, `similarity` and `eval` share."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import click

from ..documents import read_documents
from ..engine import Engine
from ..keyphrases import METHODS as KEYPHRASE_METHODS
from ..linking import DEFAULT_LINKER, LINKERS, PAPER_LINKER
from ..presets import graph_settings
from ..similarity import CLASS_MATCHES, EDGE_KINDS, PAGERANK_SOURCES, PARTS, GraphSettings
from .documents import Documents
from .options import gathered


@dataclass(frozen=True, slots=True)
class GraphOptions:
    preset: str | None
    linker: str | None
    keyphrases: str | None
    edges: tuple[str, ...] | None
    pagerank: str | None
    class_match: str | None
    background: tuple[str, ...]
    parts: tuple[str, ...] | None

    def settings(self, engine: Engine, documents: Documents | None = None) -> GraphSettings:
        read = documents.read_from if documents else read_documents
        background = engine.background(read(self.background)) if self.background else None
        given: dict[str, Any] = asdict(self) | {"background": background}
        return graph_settings(**given)


def _some_of(*names: str) -> Callable[..., tuple[str, ...] | None]:
    """Read an option's value as names joined by commas."""

    def read(ctx: click.Context, parameter: click.Parameter, value: str | None) -> tuple[str, ...] | None:
        if value is None:
            return None
        choice = click.Choice(names, case_sensitive=False)
        return tuple(choice.convert(name.strip(), parameter, ctx) for name in value.split(","))

    return read


graph_options = gathered(
    "options",
    GraphOptions,
    click.option("--preset", type=click.Choice(["paper"]), help="Start from the published parameters."),
    click.option(
        "--linker",
        type=click.Choice(LINKERS),
        help=f"[default: {DEFAULT_LINKER}; for graphs, {PAPER_LINKER}]",
    ),
    click.option(
        "--keyphrases",
        metavar="METHOD",
        type=click.Choice(list(KEYPHRASE_METHODS)),
        help="The method of `kbindex keyphrases` that gives the nodes.  [default: wikirank]",
    ),
    click.option(
        "--edges",
        metavar="KINDS",
        callback=_some_of(*EDGE_KINDS, "none"),
        help=f"Some of {', '.join(EDGE_KINDS)}, joined by commas; or none.",
    ),
    click.option("--pagerank", type=click.Choice(PAGERANK_SOURCES), help="Whose PageRank weighs the nodes."),
    click.option(
        "--class-match", type=click.Choice(CLASS_MATCHES), help="How phrases match names of classes."
    ),
    click.option(
        "--background",
        metavar="DOCS",
        multiple=True,
        help="Count idf and co-occurrence here. May be repeated.",
    ),
    click.option(
        "--parts",
        metavar="NAMES",
        callback=_some_of(*PARTS),
        help=f"Count only some of the default similarity's {', '.join(PARTS)}.",
    ),
)
