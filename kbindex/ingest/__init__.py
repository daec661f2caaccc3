"""The stages of a build, from records to files."""

from .run import build

__all__ = ["build"]
