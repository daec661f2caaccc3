"""Work for worker processes, which must be able to import it."""

import os
import signal

from threadpoolctl import threadpool_info


def length_unless_poison(document, record):
    if record.text == "poison":
        os.kill(os.getpid(), signal.SIGKILL)
    return len(record.text)


def die_once(index, item):
    """An item is a number and a path. Whoever first meets the number 3 is killed."""
    number, mark = item
    if number == 3 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def die(index, item):
    os.kill(os.getpid(), signal.SIGKILL)


def blas_threads(index, item):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
