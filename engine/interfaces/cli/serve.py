"""`serve`: the HTTP API and the web page."""

import os
from importlib.util import find_spec
from typing import Any

import click

from ...documents.records import MAX_CHARACTERS
from ..server.settings import ServerError, Settings
from .options import block_option, index_option, names_option

_EXTRA = ("fastapi", "psutil", "uvicorn")


@click.command()
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=Settings.port, show_default=True)
@click.option("--host", metavar="ADDRESS", default=Settings.host, show_default=True)
@click.option("--corpus", metavar="DIR", help="A stored corpus to search.")
@click.option("--model", metavar="DIR", help="The folder that `train-subjects` wrote, for subjects.")
@click.option(
    "--workers",
    metavar="N",
    type=click.IntRange(min=1),
    default=Settings.workers,
    show_default=True,
    help="How many queries run at once.",
)
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=Settings.time_limit,
    show_default=True,
    help="Of one query.",
)
@click.option(
    "--max-characters",
    metavar="N",
    type=click.IntRange(1, MAX_CHARACTERS),
    default=Settings.max_characters,
    show_default=True,
    help="Of one text.",
)
@click.option(
    "--max-memory",
    metavar="MB",
    type=click.IntRange(min=500),
    default=Settings.max_memory,
    show_default=True,
    help="Of one query.",
)
@click.option(
    "--allow-origin", "origins", metavar="URL", multiple=True, help="Let this site's pages call the server."
)
@click.option(
    "--spotlight-offsets",
    type=click.Choice(["utf-16", "code-points"]),
    default=Settings.spotlight_offsets,
    show_default=True,
    help="What /rest counts in. Python clients need code-points.",
)
@names_option
@block_option
@index_option
def serve(**options: Any) -> None:
    """Serve the HTTP API and the web page.

    On any address but loopback, clients must send the secret in $KBINDEX_TOKEN.
    """
    if not all(map(find_spec, _EXTRA)):
        raise ServerError("the server is not installed; run: pip install 'kbindex[server]'")
    from ..server import run

    settings = Settings(token=os.environ.get("KBINDEX_TOKEN") or None, **options)
    run.serve(settings, lambda url: click.echo(f"Serving on {url}"))
