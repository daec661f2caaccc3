"""Which encoding a file is in: UTF-8 wherever it can be, and otherwise chardet's answer."""

import codecs
import logging
import re
from collections.abc import Sequence

from kbindex.errors import DocumentError
from kbindex.util.tables import NAME_THE_ENCODING, NOT_TEXT

from .streams import HEAD_BYTES

# The eras of encodings, as chardet names them, that a file may be from if it is not Unicode.
UNICODE: tuple[str, ...] = ()
USUAL = ("MODERN_WEB",)
DECLARED = ("ALL",)  # for a page that names its own

_GUESSED = "%r is not UTF-8, and was read as %s; if its letters come out wrong, save it as UTF-8"
_TERMINAL_CODES = re.compile(rb"\x1b\[|\x1a")  # colours and Ctrl-Z, which chardet takes for binary data
_ISO_2022 = b"\x1b$"  # its bytes are all ASCII


def encoding_of(head: bytes, file: str, eras: Sequence[str] = USUAL) -> str:
    """The encoding of a file that begins with `head`.

    UTF-8 with stray bytes is still UTF-8, so that what holds them is refused and nothing is garbled.
    """
    narrow = b"\0" not in head  # unlike UTF-16 and UTF-32
    sound, stray = _as_utf8(head)
    if narrow and _ISO_2022 not in head and (sound >= stray or not eras):
        return "utf-8"

    import chardet

    encoding = chardet.detect(
        _TERMINAL_CODES.sub(b"", head) if narrow else head,
        encoding_era=chardet.EncodingEra(sum(chardet.EncodingEra[era] for era in eras or USUAL)),
        max_bytes=len(head),
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise DocumentError(NOT_TEXT)
    if not encoding.startswith("utf"):
        from ftfy.badness import is_bad

        if sound and is_bad(head.decode(encoding, "replace")):  # as a mix of UTF-8 and another is
            raise DocumentError(f"not UTF-8, and garbled if read as {encoding}; {NAME_THE_ENCODING}")
        logging.getLogger(__name__).warning(_GUESSED, file, encoding)
    return encoding


def _as_utf8(head: bytes) -> tuple[int, int]:
    """How many characters beyond ASCII are sound, and how many broken."""
    kept = head.decode("utf-8", "ignore")
    # A long file's beginning may end in the middle of a character.
    marked, _ = codecs.utf_8_decode(head, "replace", len(head) < HEAD_BYTES)
    return len(kept) - len(kept.encode("ascii", "ignore")), len(marked) - len(kept)
