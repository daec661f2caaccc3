"""One file over HTTP: resumed where that is safe, checked, and given its name only once it is whole."""

import re
from collections.abc import Callable
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import requests
import urllib3
from requests.adapters import HTTPAdapter

from ..errors import FetchError
from ..util.files import free_space, replace_durably
from .checksums import Checksum

Result = TypeVar("Result")
Progress = Callable[[int, int | None], None]  # told of the bytes so far, and of how many there are

# The pauses are of 0, 4, 8 and 16 seconds, or as long as the host's Retry-After asks.
RETRY = urllib3.Retry(4, backoff_factor=2, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)
_CONTACT = re.compile(r"(?=.*(\S@\S|https?://\S))[ -'*-\[\]-~]{1,200}")  # ASCII, without ( ) or \
_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 18


class NotOnHostError(FetchError):
    """The host has no such file."""


def new_session(contact: str | None = None) -> requests.Session:
    """An HTTP session that retries, and names its client in the form that Wikimedia asks for."""
    if contact and not _CONTACT.fullmatch(contact):
        raise FetchError(f"`contact={contact!r}`: give an email or web address, in ASCII without brackets")
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=RETRY))
    about = contact or "offline knowledge-base indexer"
    session.headers["User-Agent"] = f"kbindex/{version('kbindex')} ({about}) requests/{version('requests')}"
    # Ranges and checksums are of the file itself, so it must not be compressed on the way.
    session.headers["Accept-Encoding"] = "identity"
    return session


def read_text(session: requests.Session, url: str) -> str:
    """A small file's content."""

    def attempt() -> str:
        headers = {"Accept": "application/ld+json, */*"}
        with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            _require_success(url, response)
            return str(response.raw.read(decode_content=True), "utf-8", "replace")

    return _retrying(url, attempt)


def exists(session: requests.Session, url: str) -> bool:
    """Whether the host has a file."""
    try:
        reply = _retrying(url, lambda: session.head(url, allow_redirects=True, timeout=_TIMEOUT_SECONDS))
        _require_success(url, reply)
    except NotOnHostError:
        return False
    return True


def download(
    session: requests.Session,
    url: str,
    path: Path,
    checksum: Checksum | None,
    progress: Progress,
    why_unchecked: str = "no checksum was found",
) -> str:
    """Give what the file was checked by. One that is already there is kept, unless its checksum is wrong."""
    if path.exists() and (checksum is None or checksum.matches(path)):
        return checksum.algorithm if checksum else "nothing: it was already there"
    transfer = _Transfer(session, url, path, progress)
    length = _retrying(url, transfer.run, lambda: transfer.furthest)
    if checksum and transfer.resumed and not checksum.matches(transfer.part):
        transfer.discard()  # the fault may lie in the bytes that were kept
        length = _retrying(url, transfer.run, lambda: transfer.furthest)
    if checksum and not checksum.matches(transfer.part):
        transfer.discard()
        raise FetchError(f"{url}: does not match its published checksum; try again, or use another `mirror=`")
    replace_durably(transfer.part, path)
    transfer.discard()
    if checksum:
        return checksum.algorithm
    return (
        f"nothing: {why_unchecked}, and no length was given" if length is None else f"length: {why_unchecked}"
    )


class _Transfer:
    def __init__(self, session: requests.Session, url: str, path: Path, progress: Progress) -> None:
        self._session, self._url, self._progress = session, url, progress
        self.part = path.with_name(f".{path.name}.part")
        self._version = path.with_name(f".{path.name}.version")  # of the file that the part is from
        self.resumed = False
        self.furthest = 0  # bytes; starting afresh and breaking at the same place is no progress

    def discard(self) -> None:
        self.part.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)

    def run(self) -> int | None:
        """Complete the part, and give its length if the host states one."""
        known = self._version.read_text("utf-8") if self._version.exists() and self.part.exists() else ""
        start = self.part.stat().st_size if known else 0
        headers = {"Range": f"bytes={start}-", "If-Range": known} if start else {}
        with self._session.get(self._url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            if not start or response.status_code not in (206, 416):
                return self._start(response)
            rest = re.fullmatch(rf"bytes {start}-\d+/(\d+)", response.headers.get("Content-Range", ""))
            if rest and _version_of(response) == known:  # not every host heeds If-Range
                self.resumed = True
                return self._receive(response, start, int(rest[1]))
        self.discard()
        return self.run()

    def _start(self, response: requests.Response) -> int | None:
        _require_success(self._url, response)
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise FetchError(f"{self._url}: gave a web page, not the file; check your proxy or `mirror=`")
        self.part.write_bytes(b"")
        self._version.write_text(_version_of(response), "utf-8")
        length = response.headers.get("Content-Length", "")
        return self._receive(response, 0, int(length) if length.isdecimal() else None)

    def _receive(self, response: requests.Response, done: int, length: int | None) -> int | None:
        if length and length - done > free_space(self.part.parent):
            raise FetchError(
                f"{self.part.parent}: no room for the {length / 1e6:,.0f} MB of {self._url}; "
                "free some space, or choose a folder with `to=`"
            )
        with self.part.open("ab") as file:
            while block := response.raw.read1(_BLOCK, decode_content=False):
                done += file.write(block)
                self.furthest = max(self.furthest, done)
                self._progress(done, length)
        if length not in (None, done):
            raise urllib3.exceptions.ProtocolError(f"{done:,} bytes came, not {length:,}")
        return length


def _version_of(response: requests.Response) -> str:
    """What If-Range takes: a strong ETag, else a date. Without either, no part is ever continued."""
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _require_success(url: str, response: requests.Response) -> None:
    status = response.status_code
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise NotOnHostError(f"{url}: not on the host; check the name, language and date, or give `mirror=`")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise _failure(url, f"HTTP {status}")
    if status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        raise FetchError(
            f"{url}: refused with HTTP {status}; try later, check your proxy, or give `mirror=`. "
            "Wikimedia may also refuse those who give no `contact=`"
        )
    if status != HTTPStatus.OK:
        raise FetchError(f"{url}: refused with HTTP {status}; check your proxy, or give `mirror=`")


def _retrying(url: str, attempt: Callable[[], Result], furthest: Callable[[], int] = int) -> Result:
    """The session retries until a reply begins. This retries a broken body, afresh after any progress."""
    retry = RETRY
    while True:
        before = furthest()
        try:
            return attempt()
        except requests.RequestException as error:
            raise _failure(url, _root_cause(error)) from error
        except urllib3.exceptions.HTTPError as error:
            try:
                retry = (RETRY if furthest() > before else retry).increment("GET", url, error=error)
            except urllib3.exceptions.HTTPError:
                raise _failure(url, _root_cause(error)) from error
            retry.sleep()


def _failure(url: str, cause: str) -> FetchError:
    return FetchError(
        f"{url}: the download failed ({cause}); run this again to resume, "
        "or download elsewhere the addresses that `kbindex fetch --print-urls` lists"
    )


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return " ".join(str(error).split())
