"""Turn DBpedia and Wikipedia dumps into a local index, and read that index."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import KbindexError

if TYPE_CHECKING:
    from .ingest import build
    from .store import Index
    from .store.archive import pack, unpack
    from .store.verify import verify

__all__ = ["Index", "KbindexError", "build", "pack", "unpack", "verify"]

_MODULE_OF = {
    "Index": ".store",
    "build": ".ingest",
    "pack": ".store.archive",
    "unpack": ".store.archive",
    "verify": ".store.verify",
}


def __getattr__(name: str) -> Any:
    # Queries never pay for importing the build's libraries, nor `kbindex --help` for NumPy.
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
