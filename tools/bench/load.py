"""The server's start, and many clients at once. The clients share the machine with it."""

import asyncio
import json
import statistics
import time
from collections.abc import Iterator
from string import ascii_lowercase

from .processes import HOST, Server, memory, post, serving
from .rows import Row, figure
from .sites import Site

CLIENTS, READINGS, PATIENCE, FLAT = 128, 6, 30, 1.1


def start(site: Site) -> Iterator[Row]:
    """From starting the process to the first link answered."""
    folder, times = site.folder, []
    for text in site.cut(4):  # the first fills Numba's cache
        started = time.perf_counter()
        with serving(folder) as server:
            server.ask([post("/api/link", text=text)])
            times.append(time.perf_counter() - started)
    yield Row("", (statistics.median(times[1:]),), limit=2, basis="target")


async def _client(site: Site, server: Server, until: float, times: list[float]) -> None:
    """HTTP is spoken by hand, as a client library would take a core from the server."""
    reader, writer = await asyncio.open_connection(HOST, server.port)
    head = "POST /api/link HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    while (started := time.perf_counter()) < until:
        body = json.dumps({"text": site.cut(1)[0]})
        async with asyncio.timeout(PATIENCE):
            writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            reply = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(reply.partition(b"content-length:")[2].split()[0]))
        if not reply.startswith(b"HTTP/1.1 200") or b'"mentions"' not in answer:
            raise RuntimeError(f"a client got {answer[:300]!r}")
        times.append(time.perf_counter() - started)
    writer.close()


async def _crowd(site: Site, server: Server, seconds: float) -> tuple[list[float], list[float]]:
    """The time of each answer, and readings of the server's private memory. Any error fails the row."""
    times: list[float] = []
    until, readings = time.perf_counter() + seconds, []
    clients = asyncio.gather(*(_client(site, server, until, times) for _ in range(CLIENTS)))
    for _ in range(READINGS):
        await asyncio.sleep(seconds / READINGS)
        readings.append(memory(server.pid)[1])
    await clients
    return times, readings


def crowd(seconds: float, site: Site) -> Iterator[Row]:
    seconds, warming = seconds * site.bench.scale, site.cut(20)
    with serving(site.folder) as server:
        server.ask(post("/api/link", text=text) for text in warming)
        times, readings = asyncio.run(_crowd(site, server, seconds))
    centiles = statistics.quantiles(times, n=100)
    answers = f"{len(times):,} answers in {seconds:g} s with no error, 99% within {figure(centiles[98], 's')}"
    yield Row("median", (centiles[49],), limit=CLIENTS * 0.015 / 2, basis=f"budget; {answers}")
    basis = f"target of flat memory: {FLAT} times the first of {', '.join(map(figure, readings))}"
    yield Row("private memory", (max(readings[1:]),), "MB", limit=FLAT * readings[0], basis=basis)


def new_words(seconds: float, site: Site) -> Iterator[Row]:
    """One client sends texts in which every third word has never been seen, as ids and typing errors are."""
    with serving(site.folder) as server:
        texts, peaks, sent = [text.split() for text in site.cut(200)], [], 0
        for _ in range(READINGS):
            until, peak = time.perf_counter() + seconds * site.bench.scale / READINGS, 0.0
            while time.perf_counter() < until:
                words = [word for text in site.rng.sample(texts, 5) for word in text]
                words[::3] = ["".join(site.rng.choices(ascii_lowercase, k=9)) for _ in words[::3]]
                route = ("keyphrases", "topics", "lookup", "link")[sent % 4]
                server.ask([post(f"/api/{route}", text=" ".join(words))])
                sent += 1
                if sent % 20 == 1:
                    peak = max(peak, memory(server.pid)[1])
            peaks.append(peak)
    # The caches are bounded, and fill during the first two readings.
    basis = (
        f"target of flat memory: {FLAT} times the second of {', '.join(map(figure, peaks))}; {sent:,} texts"
    )
    yield Row("private memory", (max(peaks[2:]),), "MB", limit=FLAT * peaks[1], basis=basis)
