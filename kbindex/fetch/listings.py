"""What a host says about its files. A page that fails is noted, and stops no download."""

import re

import requests

from ..errors import FetchError
from .catalogue import Remote
from .checksums import Checksum, parse_checksums
from .download import NotOnHostError, exists, read_text


class Listings:
    """Lists of checksums and of folders' contents, each read once."""

    def __init__(self, session: requests.Session) -> None:
        self._session = session
        self._texts: dict[str, str] = {}
        self.failures: dict[str, FetchError] = {}  # by address; a page that is simply absent is none

    def checksums(self, url: str | None) -> dict[str, Checksum]:
        return parse_checksums(self._text(url)) if url else {}

    def checksum(self, file: Remote) -> Checksum | None:
        """From the file's own list, or else from another that was read."""
        lists = map(self.checksums, [file.checksums, *self._texts])
        return next((listed[file.name] for listed in lists if file.name in listed), None)

    def links(self, folder: str) -> list[str]:
        """The names of a folder's files and folders."""
        return re.findall(r'href="(?:[^"]*/)?([\w.-]+)/?"', self._text(folder))

    def offers(self, file: Remote) -> bool:
        """Whether a file is finished. Its checksum is published only then."""
        listed = self.checksums(file.checksums)
        return file.name in listed if listed else exists(self._session, file.url)

    def _text(self, url: str) -> str:
        if url not in self._texts:
            self._texts[url] = ""
            try:
                self._texts[url] = read_text(self._session, url)
            except NotOnHostError:
                pass
            except FetchError as error:
                self.failures[url] = error
        return self._texts[url]
