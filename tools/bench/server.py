"""Time a server on loopback: its start, one client's links, then many clients at once.

    python tools/bench/server.py --index KB [--clients 128] [--seconds 60]

The texts are the sample's, cut into pieces of 80 words. Memory is the proportional set size of the server
and all its processes (Linux). The clients share the machine with the server. Exits with 1 on any error.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import psutil

TEXTS = Path(__file__).parents[2] / "dumps" / "sample" / "texts.jsonl"
WORDS, ALONE, READINGS, PATIENCE = 80, 300, 6, 30

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def requests() -> Iterator[bytes]:
    words = [word for line in TEXTS.read_bytes().splitlines() for word in json.loads(line)["text"].split()]
    for start in cycle(range(len(words) - WORDS)[::7]):
        body = json.dumps({"text": " ".join(words[start : start + WORDS])})
        head = "POST /api/link HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
        yield f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


async def link(connection: Connection, request: bytes) -> float:
    """Milliseconds taken. HTTP is spoken by hand, as a client library would take a core from the server."""
    reader, writer = connection
    start = time.perf_counter()
    async with asyncio.timeout(PATIENCE):
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
    if not head.startswith(b"HTTP/1.1 200") or b'"mentions"' not in body:
        raise ConnectionError(body.decode())
    return 1000 * (time.perf_counter() - start)


def spread(times: list[float]) -> str:
    centiles = statistics.quantiles(times, n=100)
    return f"median {centiles[49]:.1f} ms, 99% within {centiles[98]:.1f} ms"


def megabytes(server: psutil.Process) -> int:
    return sum(process.memory_full_info().pss for process in [server, *server.children(recursive=True)]) >> 20


async def measure(server: psutil.Process, port: int, started: float, clients: int, seconds: float) -> bool:
    supply = requests()
    connection = await asyncio.open_connection("127.0.0.1", port)
    await link(connection, next(supply))
    print(f"first link answered {time.perf_counter() - started:.2f} s after starting")
    print(f"one client: {spread([await link(connection, request) for request in islice(supply, ALONE)])}")

    times: list[float] = []
    errors: Counter[str] = Counter()
    start = time.perf_counter()

    async def client() -> None:
        try:
            connection = await asyncio.open_connection("127.0.0.1", port)
            while time.perf_counter() < start + seconds:
                times.append(await link(connection, next(supply)))
        except (OSError, EOFError) as error:
            errors[repr(error)] += 1

    crowd = asyncio.gather(*(client() for _ in range(clients)))
    memory = []
    for _ in range(READINGS):
        await asyncio.sleep(seconds / READINGS)
        memory.append(megabytes(server))
    await crowd
    print(
        f"{clients} clients: {len(times) / (time.perf_counter() - start):.0f} links a second, {spread(times)}"
    )
    print(f"{len(times):,} answers, {errors.total()} errors", *errors)
    print(f"memory every {seconds / READINGS:.3g} s, in MB:", *memory)
    return not errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--index", required=True)
    parser.add_argument("--clients", type=int, default=128)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    command = [sys.executable, "-m", "kbengine.cli", "serve", "--port", "0", "--index", options.index]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (line := server.stdout.readline()):
                sys.exit("the server did not start")
            port = int(line.rpartition(":")[2])
            sound = asyncio.run(
                measure(psutil.Process(server.pid), port, started, options.clients, options.seconds)
            )
        finally:
            server.terminate()
    sys.exit(not sound)


if __name__ == "__main__":
    main()
