"""Starting and stopping a server."""

import asyncio
import socket
from collections.abc import Callable

from .pool import QueryPool
from .settings import ServerError, Settings
from .worker import try_model

_BACKLOG = 2048
_MAX_HEAD = 256 << 10
_SHUTDOWN_SECONDS = 3


def serve(settings: Settings, announce: Callable[[str], None]) -> None:
    """Answer requests until interrupted. `announce` is given the URL once the server is ready."""
    with _listen(settings) as listener, QueryPool(settings) as pool:
        import uvicorn  # while the workers start

        from .app import create_app

        config = uvicorn.Config(
            create_app(pool),
            access_log=False,  # URLs hold users' texts and tokens
            log_level="warning",
            http="h11",  # unlike httptools, it bounds the URL and the headers
            h11_max_incomplete_event_size=_MAX_HEAD,
            ws="none",
            proxy_headers=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        config.load()

        async def run() -> None:
            await pool.start()
            if settings.model:
                await pool.run(try_model, settings.model)
            host = f"[{settings.host}]" if ":" in settings.host else settings.host
            announce(f"http://{host}:{listener.getsockname()[1]}")
            await uvicorn.Server(config).serve([listener])

        asyncio.run(run())


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise ServerError(f"cannot listen: {error.strerror}; choose another --port or --host") from error
    # Connections inherit this. Without it each reply's body waits 40 ms for the header's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
