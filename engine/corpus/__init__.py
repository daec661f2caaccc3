"""Many documents: pairing them, and spreading their analysis over processes."""

from .pairs import Compared

__all__ = ["Compared"]
