"""The life of a worker process: open the index, then answer one call after another."""

import faulthandler
import gc
import pickle
import socket
import struct
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kbindex.errors import KbindexError

from ...engine import Engine
from ...parallel.local_pool import tie_to_parent
from .answers import ServedEngine
from .settings import MAX_ANSWER, RefusedError, Settings

LENGTH = struct.Struct("<Q")
_GRACE = 5  # seconds past the time limit, by which a living server would have killed the worker


def framed(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def work(channel: socket.socket, settings: Settings, indexes: bytes) -> None:
    """A message is a call, or other pickled `Indexes` to move to. Each is answered, as is the start."""
    tie_to_parent()
    with suppress(ConnectionError), channel, channel.makefile("rb") as calls:
        engine = _move(channel, settings, indexes)
        while engine and (header := calls.read(LENGTH.size)):
            message = pickle.loads(calls.read(*LENGTH.unpack(header)))
            if isinstance(message, bytes):
                del engine
                gc.collect()  # the earlier index leaves the disk once nothing refers to it
                engine = _move(channel, settings, message)
                continue
            # Unlike that tie's thread, this watchdog works while compiled code holds the interpreter's lock.
            faulthandler.dump_traceback_later(settings.time_limit + _GRACE, exit=True)
            answer = _answer(engine, *message)
            faulthandler.cancel_dump_traceback_later()
            channel.sendall(answer)


def _move(channel: socket.socket, settings: Settings, indexes: bytes) -> Engine | None:
    try:
        engine = ServedEngine(pickle.loads(indexes), settings.corpus)
        _warm_up(engine)
    except KbindexError as error:
        channel.sendall(framed(error))
        return None
    channel.sendall(framed(None))
    return engine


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
