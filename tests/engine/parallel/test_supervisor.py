import operator
import subprocess
import sys
import time

import pytest

from kbengine.parallel.pool import MemoryLimitError, TimeLimitError
from kbengine.parallel.supervisor import Worker

UNGUARDED = """
import multiprocessing, sys
from kbengine import read_documents

def read(path):
    return next(read_documents(path)).text

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(read, sys.argv[1:]), read(sys.argv[1]))
"""


def test_a_worker_outlives_an_error_but_not_its_time_limit():
    worker = Worker()
    worker.load(dict, {"a": 1})
    with pytest.raises(KeyError):
        worker.call(operator.getitem, "b")
    assert worker.call(operator.getitem, "a") == 1
    worker.load(float, 60)
    with pytest.raises(TimeLimitError):
        worker.call(time.sleep, seconds=0.1)
    assert not worker.is_alive()


def test_a_script_needs_no_main_guard_and_may_read_in_a_pool_of_its_own(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    (tmp_path / "a.html").write_text("<p>Elbe")
    done = subprocess.run([sys.executable, "script.py", "a.html"], cwd=tmp_path, capture_output=True)
    assert (done.stdout, done.stderr) == (b"Elbe Elbe\n", b"")


def test_a_worker_is_stopped_at_its_memory_limit():
    worker = Worker()
    worker.load(bytes, b"x")
    with pytest.raises(MemoryLimitError):
        worker.call(operator.mul, 500 << 20, megabytes=20)
    assert not worker.is_alive()
