"""Mail: a message's subject, its body and its attachments are one document."""

import email
import email.policy
import mailbox
import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kbindex.errors import DocumentError

from ..encodings import encoding_of
from ..records import MAX_CHARACTERS, TOO_LONG, Failure, Record, Records
from .markup import page_text
from .metadata import file_fields
from .request import ParseRequest, whole_file

# Reads a saved attachment, given its suffix. It gives nothing for a format that has no text parser.
Attached = Callable[[Path, str, ParseRequest], Records | None]

_WORDLESS = re.compile(
    r"(image|audio|video|font)/|.*(signature|pgp-keys|delivery-status|headers|vcard|calendar|/ics|css|javascript)$"
)
_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}


def read_eml(attached: Attached, path: Path, request: ParseRequest) -> Records:
    yield from _read_message(whole_file(path), request, attached)


def read_mbox(attached: Attached, path: Path, request: ParseRequest) -> Records:
    with path.open("rb") as file:
        if not file.read(1000).lstrip().startswith(b"From "):
            raise DocumentError(
                "no mailbox, as it does not begin with 'From '; for one message, use `input_format='eml'`"
            )
    with closing(mailbox.mbox(path, create=False)) as box:
        for number, key in enumerate(box.iterkeys(), 1):
            content = _QUOTED_FROM.sub(rb"\1", box.get_bytes(key))
            yield from _read_message(content, replace(request, name=f"{request.name}:{number}"), attached)


def _read_message(content: bytes, request: ParseRequest, attached: Attached) -> Records:
    texts, failures, length = [], [], 0
    try:
        message = email.message_from_bytes(
            content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
        )
        for piece in _message(message, request, attached):
            if isinstance(piece, Failure):
                failures.append(piece)
            elif piece.strip():
                texts.append(piece.strip())
                if (length := length + len(piece)) > MAX_CHARACTERS:
                    raise DocumentError(TOO_LONG)
    except Exception as error:  # one message must not cost the rest of a mailbox
        cause = (
            str(error) if isinstance(error, DocumentError) else f"a damaged message ({error}); save it again"
        )
        yield Failure(request.name, cause)
        return
    if texts:
        yield Record(request.name, "\n\n".join(texts), fields=_fields(message, request))
    elif not failures:
        yield Failure(request.name, "no text in this message; if it holds scans, run OCR on them first")
    yield from failures


def _message(message: EmailMessage, request: ParseRequest, attached: Attached) -> Iterator[str | Failure]:
    yield _subject(message, request)
    yield from _part(message, request, attached)


def _subject(message: EmailMessage, request: ParseRequest) -> str:
    subject = _header(message, "subject")
    return str(message.get("subject", "")) if subject.isascii() else _unescaped(subject, request)


def _header(message: EmailMessage, wanted: str) -> str:
    return next((value for name, value in message.raw_items() if name.lower() == wanted), "")


def _unescaped(header: str, request: ParseRequest) -> str:
    """Bytes past ASCII in a header are against the standard, but common."""
    return " ".join(_decoded(header.encode("ascii", "surrogateescape"), None, request).split())


def _fields(message: EmailMessage, request: ParseRequest) -> dict[str, Any]:
    """The author is the sender's name, or else the address. A broken header is left out."""
    name, address, dates = "", "", []
    with suppress(ValueError, OverflowError):
        dates.append(parsedate_to_datetime(_header(message, "date")).isoformat())
    with suppress(DocumentError, ValueError, RecursionError):
        name, address = parseaddr(_unescaped(_header(message, "from"), request))
        name = str(email.policy.default.header_factory("comments", name))  # which decodes `=?utf-8?...?=`
    address = address if "@" in address else ""
    fields = file_fields([_subject(message, request)], [name or address], dates)
    return fields | {"sender": address} if address else fields


def _part(part: Any, request: ParseRequest, attached: Attached) -> Iterator[str | Failure]:
    kind = part.get_content_type()
    if kind in ("message/rfc822", "message/global"):
        yield from _message(part.get_payload(0), request, attached)
    elif kind == "multipart/encrypted":
        yield Failure(f"{request.name}:body", "encrypted; save the message decrypted")
    elif kind == "multipart/alternative" and part.is_multipart():
        versions = [each for each in part.get_payload() if not _WORDLESS.match(each.get_content_type())]
        for version in reversed(versions):  # the last is the one that a mail program shows
            pieces = list(_part(version, request, attached))
            if any(isinstance(piece, str) and piece.strip() for piece in pieces) or version is versions[0]:
                yield from pieces
                break
    elif _WORDLESS.match(kind):
        return
    elif part.is_multipart():
        for each in part.get_payload():
            yield from _part(each, request, attached)
    else:
        name = f"{request.name}:{part.get_filename() or 'body'}"
        try:
            yield from _leaf(part, replace(request, name=name), attached)
        except (DocumentError, UnicodeError) as error:
            yield Failure(name, str(error))


def _leaf(part: Any, request: ParseRequest, attached: Attached) -> Iterator[str | Failure]:
    content, kind = part.get_payload(decode=True) or b"", part.get_content_type()
    if not content.strip():
        return
    name = part.get_filename() or ""
    if kind == "application/octet-stream":
        kind = mimetypes.guess_type(name)[0] or kind
    if kind == "text/html":
        yield page_text(_decoded(content, part.get_content_charset(), request), request.whole_page)
        return
    if name or kind != "text/plain":
        with TemporaryDirectory(prefix="kbindex-") as folder:
            (path := Path(folder, "attachment")).write_bytes(content)
            suffix = Path(name).suffix.lower() or mimetypes.guess_extension(kind) or ""
            if (records := attached(path, suffix, replace(request, encoding=None))) is not None:
                yield from (each if isinstance(each, Failure) else each.text for each in records)
                return
    if kind.startswith(("text/", "multipart/")):
        text = _decoded(content, part.get_content_charset(), request).replace("\r\n", "\n")
        if str(part.get_param("format")).lower() == "flowed":
            text = re.sub(
                "(?<!\n--) \n>* ?", "" if str(part.get_param("delsp")).lower() == "yes" else " ", text
            )
        yield text
    elif not _WORDLESS.match(kind):
        raise DocumentError(
            "this attachment is in no format that is read from mail; save it as a file of its own"
        )


def _decoded(content: bytes, charset: str | None, request: ParseRequest) -> str:
    """Senders often declare no encoding, or a wrong one."""
    try:
        return content.decode(_SUPERSETS.get(charset or "", charset or "utf-8")).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        return content.decode(request.encoding or encoding_of(content, request.name)).removeprefix("\ufeff")
