"""Media types: the one that a request sends, the one that it accepts, and the fields of a form."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import parse_qs

from .settings import MAX_BATCH, RefusedError

FORM = "application/x-www-form-urlencoded"

_MOST_FIELDS = 2 * MAX_BATCH
_QUALITY = re.compile(r";\s*q=(\d*\.?\d+)")


def media_type(headers: Mapping[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def form_fields(encoded: bytes, charset: str = "utf-8", keep_empty: bool = False) -> dict[str, list[str]]:
    """The values of each name in a form or a query string."""
    try:
        return parse_qs(
            encoded.decode(charset),
            keep_empty,
            encoding=charset,
            errors="strict",
            max_num_fields=_MOST_FIELDS,
        )
    except UnicodeDecodeError:
        raise RefusedError(400, "the parameters are not UTF-8; encode them so") from None
    except ValueError:
        raise RefusedError(413, f"there are over {_MOST_FIELDS:,} parameters; send fewer") from None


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
