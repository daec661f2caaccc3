"""The life of a worker process: open the index, then answer one call after another."""

import faulthandler
import pickle
import socket
import struct
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kbindex.errors import KbindexError

from ..bulk.local_pool import tie_to_parent
from ..corpus.storage.snapshot import reading
from ..engine import Engine
from .queries import open_corpus
from .settings import MAX_ANSWER, RefusedError, Settings

LENGTH = struct.Struct("<Q")
_GRACE = 5  # seconds past the time limit, by which a living server would have killed the worker


def framed(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def work(channel: socket.socket, settings: Settings) -> None:
    tie_to_parent()
    with suppress(ConnectionError), channel, channel.makefile("rb") as calls:
        try:
            engine = Engine.open(settings.index, names=settings.names, block=settings.block)
            if settings.corpus is not None:
                _check_corpus(engine, settings.corpus)
            _warm_up(engine)
        except KbindexError as error:
            channel.sendall(framed(error))
            return
        channel.sendall(framed(engine.index.fingerprint))
        while header := calls.read(LENGTH.size):
            function, arguments = pickle.loads(calls.read(*LENGTH.unpack(header)))
            # Unlike that tie's thread, this watchdog works while compiled code holds the interpreter's lock.
            faulthandler.dump_traceback_later(settings.time_limit + _GRACE, exit=True)
            answer = _answer(engine, function, arguments)
            faulthandler.cancel_dump_traceback_later()
            channel.sendall(answer)


def _check_corpus(engine: Engine, folder: str) -> None:
    with reading(open_corpus(engine, folder).folder, engine.index):
        pass


def _warm_up(engine: Engine) -> None:
    """Load the linker's kernels, or after an installation compile them, outside any query's time limit."""
    with suppress(KbindexError):  # an index that cannot link still answers other queries
        engine.link("Paris is the capital of France, and London is that of England.")


def _answer(engine: Engine, function: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    """The function's result, or the exception for the server to raise."""
    try:
        answer = framed(function(engine, *arguments))
    except KbindexError as error:
        return framed(error)
    except Exception:
        return framed(RuntimeError(f"in a worker:\n{traceback.format_exc()}"))
    if len(answer) > MAX_ANSWER:
        return framed(RefusedError(413, f"the answer is over {MAX_ANSWER >> 20} MB; ask for less at a time"))
    return answer
