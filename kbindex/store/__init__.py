"""The on-disk format, its manifest, and the read-only `Index`."""

from .index import Index
from .manifest import Manifest

__all__ = ["Index", "Manifest"]
