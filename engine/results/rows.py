"""The JSON object for each kind of result, the same on the command line and over HTTP."""

from collections.abc import Callable
from typing import Any

from .graph import KeyphraseGraph
from .info import Info
from .json_lines import as_fields
from .keyphrases import Keyphrase
from .mentions import LookupMention, Mention
from .search import Hit
from .similarity import Similarity
from .topics import Topics

Row = dict[str, Any]
RowOf = Callable[[str | int, Any], Row]  # from a document's id and its result


def info(described: Info) -> Row:
    return {**described.counts, **as_fields(described)}


def mentions(name: str | int, found: tuple[Mention | LookupMention, ...]) -> Row:
    return {"id": name, "mentions": found}


def keyphrases(name: str | int, found: tuple[Keyphrase, ...]) -> Row:
    return {"id": name, "keyphrases": found}


def topics(name: str | int, found: Topics, with_graph: bool) -> Row:
    return {"id": name} | {
        key: value for key, value in as_fields(found).items() if with_graph or key != "graph"
    }


def graph(name: str | int, found: KeyphraseGraph) -> Row:
    return {"id": name, **as_fields(found)}


def hits(name: str | int, found: tuple[Hit, ...]) -> Row:
    return {"id": name, "hits": found}


def similarity(a: str | int, b: str | int, found: Similarity) -> Row:
    return {"a": a, "b": b, **as_fields(found)}
