"""The group of commands, and how each way of ending becomes an exit status."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from kbindex import KbindexError

from ...parallel.tuning import tune_process
from .progress import erase_progress

# A command's module is imported only when it runs, so that none waits for another's libraries. A query
# that is not listed has no view of its own, and gets a plain command.
_MODULE_OF_COMMAND = {
    "demo": "demo",
    "compile": "compile",
    "fetch": "fetch",
    "build": "indexes",
    "info": "indexes",
    "verify": "packs",
    "pack": "packs",
    "unpack": "packs",
    "entity": "entities",
    "related": "entities",
    "sparql": "entities",
    "text": "text",
    "lookup": "mentions",
    "link": "mentions",
    "keyphrases": "keyphrases",
    "subjects": "subjects",
    "train-subjects": "subjects",
    "topics": "topics",
    "graph": "graph",
    "similarity": "similarity",
    "corpus": "corpus",
    "search": "search",
    "eval": "evaluate",
    "serve": "serve",
}
_INTERRUPTED, _BROKEN_PIPE = 130, 141  # what a shell reports for SIGINT and SIGPIPE


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from ...queries import QUERIES

        return list({**_MODULE_OF_COMMAND, **QUERIES})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := _MODULE_OF_COMMAND.get(cmd_name):
            name = cmd_name.replace("-", "_")
            command: click.Command = getattr(import_module(f".{module}", __package__), name)
            return command
        from ...queries import QUERIES
        from .declared import plain_command

        return plain_command(QUERIES[cmd_name]) if cmd_name in QUERIES else None

    def invoke(self, ctx: click.Context) -> Any:
        tune_process()
        atexit.register(gc.freeze)  # or Python would walk every object once more as it ends
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            try:
                return super().invoke(ctx)
            finally:
                erase_progress(sys.stderr)
                sys.stdout.flush()
        except KbindexError as error:
            raise _failure(str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit
            ctx.exit(_BROKEN_PIPE)
        except OSError as error:
            subject = f"{error.filename}: " if error.filename else ""
            message = (
                f"{subject}{error.strerror or error}; check the path, its permissions and the free space"
            )
            raise _failure(message) from error


def _failure(message: str) -> click.ClickException:
    from .output import with_flags  # which imports NumPy, and so has to follow `tune_process`

    return click.ClickException(with_flags(message))


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="kbindex", message="kbindex %(version)s")
def main() -> None:
    """Index a knowledge base, then link entities, find keyphrases and explain similarity, all offline.

    Start with `kbindex demo`.
    """
