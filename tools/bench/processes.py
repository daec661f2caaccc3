"""Time whole processes, and run a server on loopback."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import psutil

KBINDEX = Path(sys.executable).with_name("kbindex")
HOST = "127.0.0.1"


@dataclass
class Usage:
    """Memory is the peak of a process and its workers together, sampled ten times a second."""

    seconds: float = 0
    cpu_seconds: float = 0
    resident_mb: float = 0
    private_mb: float = 0  # without mapped files, such as the index


def memory(pid: int) -> tuple[float, float]:
    """The resident and the private megabytes of a process and its workers."""
    resident = shared = 0
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            sizes = process.memory_info()
            resident, shared = resident + sizes.rss, shared + getattr(sizes, "shared", 0)
    return resident / 2**20, (resident - shared) / 2**20


def _children_seconds() -> float:
    """The CPU time of the processes that have ended, with that of their own children."""
    times = os.times()
    return times.children_user + times.children_system


def run_for_output(
    *command: object, variables: dict[str, str], folder: Path | None = None
) -> tuple[bytes, float]:
    """What a command prints, and its CPU seconds. `variables` are added to its environment."""
    before = _children_seconds()
    output = subprocess.check_output(list(map(str, command)), cwd=folder, env=os.environ | variables)
    return output, _children_seconds() - before


def run(*command: object) -> Usage:
    """Time a command, which must succeed."""
    usage, ended, started = Usage(), threading.Event(), time.perf_counter()

    def watch(pid: int) -> None:
        while not ended.wait(0.1):
            resident, private = memory(pid)
            usage.resident_mb = max(usage.resident_mb, resident)
            usage.private_mb = max(usage.private_mb, private)

    arguments, before = list(map(str, command)), _children_seconds()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        threading.Thread(target=watch, args=[process.pid], daemon=True).start()
        _, errors = process.communicate()
    usage.seconds, usage.cpu_seconds = time.perf_counter() - started, _children_seconds() - before
    ended.set()
    if process.returncode:
        raise RuntimeError(f"{' '.join(arguments)} ended with {process.returncode}: {errors[-300:]}")
    return usage


@dataclass(frozen=True)
class Request:
    """A POST if it has a body, else a GET."""

    route: str
    body: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


def get(route: str, **query: object) -> Request:
    return Request(f"{route}?{urlencode(query)}")


def post(route: str, **fields: object) -> Request:
    return Request(route, json.dumps(fields), {"Content-Type": "application/json"})


def form(route: str, accept: str = "application/json", **fields: object) -> Request:
    kind = "application/x-www-form-urlencoded"
    return Request(route, urlencode(fields), {"Content-Type": kind, "Accept": accept})


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def ask(self, requests: Iterable[Request]) -> None:
        """Send requests in turn on one connection. All must succeed, with every document of a batch."""
        with closing(HTTPConnection(HOST, self.port)) as connection:
            for request in requests:
                body = None if request.body is None else request.body.encode()
                connection.request("POST" if body else "GET", request.route, body, request.headers)
                reply = connection.getresponse()
                answer = reply.read()
                if reply.status != 200 or b'"error":' in answer:
                    raise RuntimeError(f"{request.route} gave {reply.status}: {answer[:300]!r}")


@contextmanager
def serving(index: Path, *options: object) -> Iterator[Server]:
    command = map(str, (KBINDEX, "serve", "--port", 0, "--index", index, *options))
    with subprocess.Popen(list(command), stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (line := process.stdout and process.stdout.readline()):
                raise RuntimeError("the server did not start")
            yield Server(process.pid, int(line.rpartition(":")[2]))
        finally:
            process.terminate()
