"""Which encoding a file is in: chardet's answer, or a refusal where that answer is in doubt."""

import re
from collections.abc import Sequence

from kbindex.errors import DocumentError
from kbindex.tables import NAME_THE_ENCODING, NOT_TEXT

UNICODE = ("utf-8", "ascii", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_OTHER_SCRIPTS = ("cp1251", "cp932", "gb18030", "cp949")
# Never chosen, as a few accents cannot tell them apart. They compete, so that their files are refused.
_RIVALS = ("cp1250", "cp1253", "cp1254", "cp1257", "iso8859-2", "koi8-r", "euc_jp", "mac-roman", "cp850")
USUAL = (*UNICODE, "cp1252", *_OTHER_SCRIPTS, *_RIVALS)

# Of chardet's confidence.
_DECLARED = 0.95  # what it gives to the charset of a web page
_LEAST_FOR_OTHER_SCRIPTS = 0.2
_TIE = 0.98  # as a share of the best
# A few accents in English leave chardet with a tie. Read as Windows-1252, those of a Mac or DOS file show as:
_MISREAD = re.compile(
    r"""[‚ƒ†‡ˆ‰Š‹ŒŽ˜š›žŸ¤¥¦¨¯¸ÐÛÞðþÿ\ufffd]                # characters that Western text seldom has
    | [a-z][À-Þ] | (?<![A-ZÇ])[ÊÑ-Õ] | [ÊÑ-Õ].?[a-z]      # capitals out of place
    | [^\W\d][^\0-\x7fÀ-ÿœ’—…´\xa0\xad][^\W\d]            # signs within a word
    """,
    re.VERBOSE,
)


def encoding_of(head: bytes, among: Sequence[str] | None = USUAL) -> str:
    """The encoding of a file that begins with `head`. `among=None` lets a web page declare any."""
    import chardet

    ranked = chardet.detect_all(
        head,
        ignore_threshold=True,
        max_bytes=len(head) or 1,
        compat_names=False,
        include_encodings=among,
        no_match_encoding="utf-8",
    )
    best, confidence = ranked[0]["encoding"], ranked[0]["confidence"]
    if best is None:  # binary; but so chardet calls a log with a terminal's colour codes
        if b"\0" in head or not _is_mostly_utf8(head):
            raise DocumentError(NOT_TEXT)
        return "utf-8"
    if best in UNICODE or confidence >= _DECLARED:
        # What follows a plain beginning is UTF-8, and pages that declare Latin-1 mean Windows-1252.
        return {"ascii": "utf-8", "iso8859-1": "cp1252"}.get(best, best)
    if _is_mostly_utf8(head):
        return "utf-8"  # whose reader reports the lines with stray bytes
    if best in _OTHER_SCRIPTS and confidence >= _LEAST_FOR_OTHER_SCRIPTS:
        return best
    western = head.decode("cp1252", "replace")
    likeliest = (str(guess["encoding"]) for guess in ranked if guess["confidence"] >= _TIE * confidence)
    if not any(head.decode(name, "replace") == western for name in likeliest):
        raise DocumentError(f"not UTF-8, and it may be {best} as well as cp1252; {NAME_THE_ENCODING}")
    if odd := _MISREAD.search(western):
        sample = western[max(odd.start() - 8, 0) : odd.end() + 8]
        raise DocumentError(f"not UTF-8, and perhaps not cp1252, which gives {sample!r}; {NAME_THE_ENCODING}")
    return "cp1252"


def _is_mostly_utf8(head: bytes) -> bool:
    """Whether it has as many sound characters beyond ASCII as stray bytes. chardet allows no stray."""
    sound = head.decode("utf-8", "ignore")
    return len(sound) - len(sound.encode("ascii", "ignore")) >= len(head) - len(sound.encode())
