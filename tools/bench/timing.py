"""Time whole processes."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

KBINDEX = Path(sys.executable).with_name("kbindex")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float  # resident, so mapped files count too
    private_mb: float  # the peak of what is not mapped from files, sampled
    output: str


def _private_mb(pid: int) -> float:
    with contextlib.suppress(OSError):
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        return int(found[1]) / 1024 if found else 0
    return 0


def run(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        started, private = time.perf_counter(), 0.0
        process = subprocess.Popen(list(map(str, command)), stdout=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            private = max(private, _private_mb(process.pid))
            time.sleep(min((time.perf_counter() - started) / 100, 0.1))
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(ended[1])
        if process.returncode:
            sys.exit(f"{command} failed")
        output.seek(0)
        return Run(seconds, ended[2].ru_maxrss / 1024, private, output.read())


def median_seconds(*command: object, repeats: int = 5) -> float:
    """After one run that fills the caches."""
    run(*command)
    return statistics.median(run(*command).seconds for _ in range(repeats))


def open_milliseconds(index: Path) -> float:
    """`Engine.open` in a fresh process, imports apart."""
    script = (
        "from kbengine import Engine; import sys, time; t = time.perf_counter(); Engine.open(sys.argv[1]); "
    )
    script += "print(time.perf_counter() - t)"
    return 1000 * statistics.median(float(run(sys.executable, "-c", script, index).output) for _ in range(5))
