"""One file over HTTP: resumed where that is safe, checked, and given its name only once it is whole."""

import re
import time
from collections.abc import Callable
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import requests
import urllib3

from ..errors import FetchError
from ..util.files import free_space, replace_durably
from .checksums import Checksum

Result = TypeVar("Result")
Progress = Callable[[int, int | None], None]  # told of the bytes so far, and of how many there are

PAUSES = (1, 4, 15)  # seconds before each further try
_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 18


class NotOnHostError(FetchError):
    """The host has no such file."""


class _TransientError(Exception):
    """Worth another try."""


def new_session() -> requests.Session:
    """An HTTP session that names kbindex as its client."""
    session = requests.Session()
    # Ranges and checksums are of the file itself, so it must not be compressed on the way.
    session.headers.update({"User-Agent": f"kbindex/{version('kbindex')}", "Accept-Encoding": "identity"})
    return session


def read_text(session: requests.Session, url: str) -> str:
    """A small file's content, with retries."""

    def attempt() -> str:
        response = session.get(url, headers={"Accept": "application/ld+json, */*"}, timeout=_TIMEOUT_SECONDS)
        _require_success(url, response)
        return response.text

    return _retrying(url, attempt)


def download(
    session: requests.Session, url: str, path: Path, checksum: Checksum | None, progress: Progress
) -> str:
    """Give what the file was checked by. One that is already there is kept, unless its checksum is wrong."""
    if path.exists() and (checksum is None or checksum.matches(path)):
        return checksum.algorithm if checksum else "nothing: it was already there"
    transfer = _Transfer(session, url, path, progress)
    length = _retrying(url, transfer.run)
    if checksum and transfer.resumed and not checksum.matches(transfer.part):
        transfer.discard()  # the fault may lie in the bytes that were kept
        length = _retrying(url, transfer.run)
    if checksum and not checksum.matches(transfer.part):
        transfer.discard()
        raise FetchError(f"{url}: does not match its published checksum; try again, or use another `mirror=`")
    replace_durably(transfer.part, path)
    transfer.discard()
    if checksum:
        return checksum.algorithm
    return "nothing: no checksum or length was given" if length is None else "length: no checksum was found"


class _Transfer:
    def __init__(self, session: requests.Session, url: str, path: Path, progress: Progress) -> None:
        self._session, self._url, self._progress = session, url, progress
        self.part = path.with_name(f".{path.name}.part")
        self._version = path.with_name(f".{path.name}.version")  # of the file that the part is from
        self.resumed = False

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
                self._progress(done, length)
        if length not in (None, done):
            raise _TransientError(f"{done:,} bytes came, not {length:,}")
        return length


def _version_of(response: requests.Response) -> str:
    """What If-Range takes: a strong ETag, else a date. Without either, no part is ever continued."""
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _require_success(url: str, response: requests.Response) -> None:
    status = response.status_code
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise NotOnHostError(f"{url}: not on the host; check the name, language and date, or give `mirror=`")
    if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise _TransientError(f"HTTP {status}")
    if status != HTTPStatus.OK:
        raise FetchError(f"{url}: refused with HTTP {status}; check your proxy, or give `mirror=`")


def _retrying(url: str, attempt: Callable[[], Result]) -> Result:
    pauses = list(PAUSES)
    while True:
        try:
            return attempt()
        except (_TransientError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if not pauses:
                raise FetchError(
                    f"{url}: the download failed ({_root_cause(error)}); run this again to resume, "
                    "or download elsewhere the addresses that `kbindex fetch --print-urls` lists"
                ) from error
            time.sleep(pauses.pop(0))


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return " ".join(str(error).split())
