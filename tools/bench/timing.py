"""Time whole processes."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

KBINDEX = Path(sys.executable).with_name("kbindex")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float  # resident, so mapped files count too
    output: str


def run(*command: object) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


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
