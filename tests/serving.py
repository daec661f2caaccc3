"""A real `kbindex serve` for tests, on loopback and a port that the system picks."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
from support import KBINDEX

PATIENCE = 200  # seconds for any answer, as the first may compile kernels on a busy machine


@contextmanager
def serving(index, *options, workers=1, time_limit=PATIENCE, token="", stderr=None):
    """Give the URL and the process."""
    limits = "--workers", str(workers), "--time-limit", str(time_limit)
    command = [*KBINDEX, "serve", "--port", "0", "--index", index, *limits, *options]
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


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
