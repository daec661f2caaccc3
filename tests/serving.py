"""A real `kbindex serve` for tests, on loopback and a port that the system picks."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def serving(index, *options, token="", stderr=None):
    """Give the URL and the process."""
    command = [
        sys.executable,
        "-m",
        "kbengine.interfaces.cli",
        "serve",
        "--port",
        "0",
        "--index",
        index,
        *options,
    ]
    environment = os.environ | {"KBINDEX_TOKEN": token}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=stderr, env=environment, text=True
    ) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on "), "the server did not start"
            yield line.split()[2], process
        finally:
            process.terminate()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
