"""Downloads. This package is the only code that opens a connection."""

from .catalogue import remotes
from .dumps import Fetched, fetch_dumps
from .pipelines import PIPELINE_NAME, fetch_pipeline

__all__ = ["PIPELINE_NAME", "Fetched", "fetch_dumps", "fetch_pipeline", "remotes"]
