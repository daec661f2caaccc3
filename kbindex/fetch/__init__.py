"""Downloads. This package is the only code that opens a connection."""

from .catalogue import remotes
from .dumps import Fetched, fetch_dumps
from .encoders import ENCODER_NAME, fetch_encoder
from .pipelines import PIPELINE_NAME, fetch_pipeline

__all__ = [
    "ENCODER_NAME",
    "PIPELINE_NAME",
    "Fetched",
    "fetch_dumps",
    "fetch_encoder",
    "fetch_pipeline",
    "remotes",
]
