"""`compile`: pay now for what the first use of each command would."""

import click

from kbindex.errors import KbindexError

from .output import say


@click.command()
def compile() -> None:
    """Compile all inner loops now, so that no later command waits.

    Run by whoever installed kbindex, it serves every user of the installation.
    """
    from kbindex.util.kernel_cache import writable_folder

    from ..warm_up import compile_kernels

    if not (folder := writable_folder()):
        raise KbindexError(
            "nowhere to keep compiled code; set NUMBA_CACHE_DIR to a folder that you can write"
        )
    compile_kernels()
    say(f"Compiled into {folder}")
