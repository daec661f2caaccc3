"""Texts that are too long, and may be too private, for an address. They are kept in memory alone."""

import asyncio
import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass
from hashlib import sha256

LONGEST_IN_ADDRESS = 200  # characters
HOURS_HELD = 12  # since its last use
MOST_HELD = 50_000_000  # characters in all; the longest unused goes first
_SWEEP_EVERY = 60  # seconds
_OVERHEAD = 500  # of each, in characters


@dataclass(frozen=True, slots=True)
class GivenText:
    text: str
    name: str = ""  # of its file or example, or a stored document's title

    @property
    def digest(self) -> str:
        """Tells whether a form has come back with its text unchanged."""
        return sha256(self.text.replace("\r\n", "\n").encode(errors="replace")).hexdigest()[:32]


class HeldTexts:
    """Whoever has a text's key can read it, and a key cannot be guessed."""

    def __init__(self) -> None:
        self._texts: OrderedDict[str, tuple[float, GivenText]] = OrderedDict()
        self._size = 0

    def hold(self, given: GivenText) -> str:
        key = secrets.token_urlsafe(16)
        self._texts[key] = time.monotonic(), given
        self._size += len(given.text) + _OVERHEAD
        self.forget_old()
        return key

    def get(self, key: str) -> GivenText | None:
        self.forget_old()
        if (found := self._texts.pop(key, None)) is None:
            return None
        self._texts[key] = time.monotonic(), found[1]
        return found[1]

    async def keep_forgetting(self) -> None:
        """So that a text goes on time even if nobody visits."""
        while True:
            await asyncio.sleep(_SWEEP_EVERY)
            self.forget_old()

    def forget_old(self) -> None:
        while self._texts:
            key, (used, given) = next(iter(self._texts.items()))
            if self._size <= MOST_HELD and time.monotonic() - used < HOURS_HELD * 3600:
                return
            del self._texts[key]
            self._size -= len(given.text) + _OVERHEAD
