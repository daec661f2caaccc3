"""Choosing a media type by a request's Accept header."""

import re
from collections.abc import Sequence

_QUALITY = re.compile(r";\s*q=(\d*\.?\d+)")


def accepted(accept: str, offered: Sequence[str]) -> str | None:
    """The offered type that the client likes best, if it likes any. Ties go to its first, then to ours."""
    qualities = {}
    for wanted in (accept or "*/*").lower().split(","):
        quality = _QUALITY.search(wanted)
        qualities[wanted.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0

    def liking(media: str) -> tuple[float, int, int]:
        for vagueness, pattern in enumerate((media, f"{media.partition('/')[0]}/*", "*/*")):
            if pattern in qualities:
                return qualities[pattern], -vagueness, -list(qualities).index(pattern)
        return 0, 0, 0

    best = max(offered, key=liking)
    return best if liking(best)[0] else None
