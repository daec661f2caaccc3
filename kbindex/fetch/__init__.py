"""Downloads. This package is the only code that opens a connection."""

from .pipelines import fetch_pipeline

__all__ = ["fetch_pipeline"]
