"""Choosing a media type by a request's Accept header."""

import re
from collections.abc import Sequence

_QUALITY = re.compile(r";\s*q=([01](?:\.\d*)?)")


def accepted(accept: str, offered: Sequence[str]) -> str:
    """The offered type that the client likes best. The first wins a tie, even when it likes none."""
    qualities = {}
    for wanted in accept.lower().split(","):
        quality = _QUALITY.search(wanted)
        qualities[wanted.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0

    def liking(kind: str) -> float:
        ranges = (kind, f"{kind.partition('/')[0]}/*", "*/*")
        return next((qualities[name] for name in ranges if name in qualities), 0)

    return max(offered, key=liking)
