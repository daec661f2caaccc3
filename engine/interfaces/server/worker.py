"""What the server's worker processes run."""

import pickle
from collections.abc import Callable
from contextlib import suppress

from kbindex.errors import KbindexError

from ...engine import Engine
from .answers import ServedEngine
from .following import Indexes
from .settings import MAX_ANSWER, RefusedError


def open_engine(indexes: Indexes, corpus: str | None) -> Engine:
    """Linking a sentence loads or compiles the linker's kernels outside any query's time limit."""
    engine = ServedEngine(indexes, corpus)
    with suppress(KbindexError):  # an index that cannot link still answers other queries
        engine.link("Paris is the capital of France, and London is that of England.")
    return engine


def pickled_answer(engine: Engine, function: Callable[..., object], *arguments: object) -> bytes:
    answer = pickle.dumps(function(engine, *arguments))
    if len(answer) > MAX_ANSWER:
        raise RefusedError(413, f"the answer is over {MAX_ANSWER >> 20} MB; ask for less at a time")
    return answer
