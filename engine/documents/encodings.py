"""Which encoding a file is in: chardet's answer, or a refusal where that answer is in doubt."""

import logging
from collections.abc import Sequence

from kbindex.errors import DocumentError
from kbindex.tables import NAME_THE_ENCODING, NOT_TEXT

UNICODE = ("utf-8", "ascii", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Never chosen, as a few accents cannot tell them apart. They compete, so that their files are refused.
_RIVALS = ("cp1250", "cp1253", "cp1254", "cp1257", "iso8859-2", "koi8-r", "euc_jp", "mac-roman", "cp850")
USUAL = (*UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949", *_RIVALS)

_GUESSED = "%r is not UTF-8, and was read as %s; if its letters come out wrong, save it as UTF-8"
_TIE = 0.99  # of the best confidence
# What follows a plain beginning is UTF-8, and pages that declare Latin-1 mean Windows-1252.
_SUPERSETS = {"ascii": "utf-8", "iso8859-1": "cp1252"}


def encoding_of(head: bytes, file: str, among: Sequence[str] | None = USUAL) -> str:
    """The encoding of a file that begins with `head`. `among=None` lets a web page declare any."""
    import chardet

    guesses = chardet.detect_all(
        head,
        ignore_threshold=True,
        max_bytes=len(head) or 1,
        compat_names=False,
        include_encodings=among,
        no_match_encoding="utf-8",
    )
    if guesses[0]["encoding"] is None:
        raise DocumentError(NOT_TEXT)
    tied = [str(g["encoding"]) for g in guesses if g["confidence"] >= _TIE * guesses[0]["confidence"]]
    encoding = next((name for name in tied if among is None or name not in _RIVALS), None)
    if encoding is None:
        raise DocumentError(f"not UTF-8, and perhaps {tied[0]}; {NAME_THE_ENCODING}")
    encoding = _SUPERSETS.get(encoding, encoding)
    if encoding not in UNICODE:
        from ftfy.badness import is_bad

        if is_bad(head.decode(encoding, "replace")):  # as UTF-8 with a stray byte is
            raise DocumentError(f"not UTF-8, and garbled if read as {encoding}; {NAME_THE_ENCODING}")
        logging.getLogger(__name__).warning(_GUESSED, file, encoding)
    return encoding
