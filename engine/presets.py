"""What `preset` means on the command line and over HTTP."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from .similarity import DEFAULT_METHOD, EDGE_KINDS, PARTS, GraphSettings


def graph_settings(
    preset: str | None,
    edges: Collection[str] | None = None,
    parts: Collection[str] | None = None,
    **others: Any,
) -> GraphSettings:
    """The preset, with each setting that is not None laid over it."""
    given = {"edges": _in_order(edges, EDGE_KINDS), "parts": _in_order(parts, PARTS), **others}
    start = GraphSettings.paper() if preset else GraphSettings()
    return replace(start, **{name: value for name, value in given.items() if value is not None})


def similarity_method(preset: str | None, method: str | None) -> str:
    """The method that was named, else the preset's own."""
    return method or ("kgm" if preset else DEFAULT_METHOD)


def _in_order(chosen: Collection[str] | None, choices: tuple[str, ...]) -> tuple[str, ...] | None:
    return None if chosen is None else tuple(name for name in choices if name in chosen)
