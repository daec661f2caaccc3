"""`serve`: the HTTP API and the web page."""

import os
from importlib.util import find_spec
from typing import Any

import click

from ..server.settings import ServerError, Settings
from .options import index_option

_EXTRA = ("fastapi", "httptools", "psutil", "python_multipart", "uvicorn")


@click.command()
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=Settings.port, show_default=True)
@click.option("--host", metavar="ADDRESS", default=Settings.host, show_default=True)
@click.option("--corpus", metavar="DIR", help="A stored corpus to search.")
@index_option
def serve(**options: Any) -> None:
    """Serve the HTTP API and the web page."""
    if not all(map(find_spec, _EXTRA)):
        raise ServerError("the server is not installed; run: pip install 'kbindex[server]'")
    from ..server import run

    settings = Settings(token=os.environ.get("KBINDEX_TOKEN") or None, **options)
    run.serve(settings, lambda url: click.echo(f"Serving on {url}"))
