"""What the server's worker processes run."""

import pickle
from collections.abc import Callable
from contextlib import suppress

from kbindex.errors import KbindexError

from ...engine import Engine
from .answers import ServedEngine
from .following import Indexes
from .settings import MAX_ANSWER, RefusedError

_SENTENCE = "Paris is the capital of France, and London is that of England."


def open_engine(indexes: Indexes, corpus: str | None, model: str | None) -> Engine:
    """Linking a sentence loads or compiles the linker's kernels outside any query's time limit."""
    engine = ServedEngine(indexes, corpus)
    with suppress(KbindexError):  # an index that cannot link still answers other queries
        engine.link(_SENTENCE)
        if model:
            try_model(engine, model)
    return engine


def try_model(engine: Engine, model: str) -> None:
    """Load a model of subjects, or raise the reason why it cannot be used."""
    engine.subjects(_SENTENCE, model=model)


def pickled_answer(engine: Engine, function: Callable[..., object], *arguments: object) -> bytes:
    answer = pickle.dumps(function(engine, *arguments))
    if len(answer) > MAX_ANSWER:
        raise RefusedError(413, f"the answer is over {MAX_ANSWER >> 20} MB; ask for less at a time")
    return answer
