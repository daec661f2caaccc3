"""The checks that a request passes before any route sees it: its host, its site, its token and its size."""

import asyncio
import hmac
import re
from itertools import islice
from urllib.parse import unquote_to_bytes

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .media import FORM, media_type
from .replies import error_reply
from .settings import BUSY, RefusedError, Settings, is_loopback
from .web.routes import refusal_page

_PUBLIC = ("/health",)  # these need no token
_BODIES_HELD = 32  # how many of the largest size fit in memory at once
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
_TOKEN_PARAMETER = re.compile(rb"&(?:gcube-)?token=([^&]{1,4096})")
_NO_TOKEN = "the token is missing or wrong; send `Authorization: Bearer TOKEN`, or the parameter `token`"
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"SAMEORIGIN"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),  # a page's URL may hold the token
]


class Guard:
    """ASGI middleware, which reads each body whole before it passes the request on."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._on_loopback = is_loopback(settings.host)
        self._held = 0  # bytes, in the bodies of all unanswered requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        body = bytearray()
        delivered = False

        async def replay() -> Message:
            nonlocal delivered
            if delivered:
                return await receive()
            delivered = True
            return {"type": "http.request", "body": bytes(body)}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(h for h in _HEADERS if h[0] not in own)]
            await send(message)

        try:
            await self._admit(Request(scope, receive), body)
        except RefusedError as error:
            page = refusal_page(Request(scope), self._settings, error.status, str(error))
            await (page or error_reply(error.status, str(error)))(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        else:
            await self._app(scope, replay, send_with_headers)
        finally:
            self._held -= len(body)

    async def _admit(self, request: Request, body: bytearray) -> None:
        self._check_host(request.headers.get("host", ""))
        self._check_site(request)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        trusted = (
            self._settings.token is None
            or request.scope["path"] in _PUBLIC
            or (scheme.lower() == "bearer" and self._is_token(bearer.strip().encode("latin-1")))
            or self._holds_token(request.scope["query_string"])
        )
        if not trusted and media_type(request.headers) != FORM:
            raise RefusedError(401, _NO_TOKEN)
        await self._read(request, body)
        if not trusted and not self._holds_token(bytes(body)):  # where TagMe's clients put it
            raise RefusedError(401, _NO_TOKEN)

    def _check_host(self, host: str) -> None:
        """Another site can point its own name at loopback, and so pass for this server in a browser."""
        parts = _HOST.fullmatch(host)
        if self._on_loopback and not (parts and is_loopback(parts[1] or parts[2])):
            raise RefusedError(403, "the Host header names another machine; use localhost or 127.0.0.1")

    def _check_site(self, request: Request) -> None:
        """A browser would hide the answer from another site's page, but the work would still be done."""
        headers = request.headers
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if site is None:
            own = origin is None or origin.partition("://")[2] == headers.get("host")
        else:
            own = site in ("same-origin", "none")
        if not (own or followed_link or origin in self._settings.origins):
            raise RefusedError(403, "other sites' pages are refused; start the server with --allow-origin")

    def _is_token(self, given: bytes) -> bool:
        return hmac.compare_digest(given, (self._settings.token or "").encode())

    def _holds_token(self, parameters: bytes) -> bool:
        """Only two are tried, one for each name, so that a request cannot carry a list of guesses."""
        found = islice(_TOKEN_PARAMETER.finditer(b"&" + parameters), 2)
        return any(self._is_token(unquote_to_bytes(parameter[1])) for parameter in found)

    async def _read(self, request: Request, body: bytearray) -> None:
        limit, seconds = self._settings.max_body, self._settings.time_limit
        too_large = f"the request is over {limit:,} bytes; send less at a time"
        if int(request.headers.get("content-length", 0)) > limit:
            raise RefusedError(413, too_large)
        try:
            async with asyncio.timeout(seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._held += len(chunk)
                    if len(body) > limit:
                        raise RefusedError(413, too_large)
                    if chunk and self._held > _BODIES_HELD * limit:
                        raise RefusedError(429, BUSY)
        except TimeoutError:
            raise RefusedError(408, f"the request took over {seconds:g} s to arrive; send it again") from None
