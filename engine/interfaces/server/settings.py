"""What a server serves, to whom, and within which limits."""

import ipaddress
import re
from dataclasses import dataclass, field

from kbindex.errors import KbindexError

MAX_BATCH = 1000  # documents in one request
MAX_PAIRS = 10_000
MAX_TOP = 1000
MAX_NAME = 2000  # characters of a title, a URL or an id
MAX_ANSWER = 64 << 20  # bytes
BUSY = "the server is busy; try again shortly, or start it with more --workers"
NO_CORPUS = "no corpus is served; start the server with --corpus DIR"
MIN_TOKEN = 16


class ServerError(KbindexError):
    """A server cannot start as it was asked to."""


class RefusedError(KbindexError):
    """A request is turned away, with this HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[1])


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine. No name is resolved."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Settings:
    index: str | None = None
    corpus: str | None = None
    model: str | None = None  # the folder of a trained model of subjects
    names: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    host: str = "127.0.0.1"
    port: int = 2222  # Spotlight's, so that its clients' local set-ups carry over
    token: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()  # the other sites whose pages may call the server
    spotlight_offsets: str = "utf-16"  # as Spotlight counts; or "code-points", as Python does
    workers: int = 3  # so that one slow SPARQL query holds up no other, and two hold up no other route
    time_limit: float = 30  # seconds, for each of: sending a body, waiting for a worker, and the query
    max_characters: int = 500_000
    max_memory: int = 2000  # megabytes that one query may add to its worker
    max_waiting: int = 512

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise ServerError(
                f"other machines could reach {self.host!r}; set KBINDEX_TOKEN to a secret that clients send"
            )
        if self.token is not None and len(self.token) < MIN_TOKEN:
            raise ServerError(
                f"the token is easy to guess; give KBINDEX_TOKEN {MIN_TOKEN} characters or more"
            )
        if self.token is not None and not re.fullmatch("[!-~]+", self.token):
            raise ServerError("the token would not survive a header; keep KBINDEX_TOKEN to ASCII, no spaces")
        for origin in self.origins:
            if not re.fullmatch(r"https?://[^/\s*A-Z]+", origin):
                raise ServerError(f"{origin!r} is not an origin; write it like https://example.org:8443")

    def check_text(self, text: str) -> None:
        if len(text) > (limit := self.max_characters):
            raise RefusedError(413, f"the text has {len(text):,} characters; send at most {limit:,}")

    @property
    def max_body(self) -> int:
        """Bytes of a request: room for the longest text however it is escaped, and for the options."""
        return 12 * self.max_characters + 2_000_000
