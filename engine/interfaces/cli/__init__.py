"""The `kbindex` command. It only parses, calls `Engine` and prints."""

from .root import main

__all__ = ["main"]
