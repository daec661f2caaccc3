"""Turn DBpedia and Wikipedia dumps into a local index, and read that index."""

from typing import TYPE_CHECKING, Any

from .errors import KbindexError
from .store import Index

if TYPE_CHECKING:
    from .ingest import build

__all__ = ["Index", "KbindexError", "build"]


def __getattr__(name: str) -> Any:
    # Queries never pay for importing the build's libraries.
    if name == "build":
        from .ingest import build

        return build
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
