"""A feature as data, and how it is timed through each interface and held to its goal."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import mean, median

from kbengine import Failure

from .jobs import Job, Maker
from .peers import Peer, clock
from .processes import KBINDEX, Request, Usage, run
from .rows import Row, figure
from .sites import BLANK, LARGE, NO_INDEX, TAGGER, Site

PYTHON, COMMAND, HTTP = "python", "command", "http"
ENOUGH_SECONDS, MOST_ROUNDS = 0.3, 5
# What the other interfaces may add to the time of the same call in Python.
SLOWER, REQUEST_SECONDS = 1.5, 0.002


@dataclass(frozen=True)
class Goal:
    """Met by any of: `lead` times a peer's speed, a `rate` of the job's amount, or `seconds`."""

    peer: Peer | None = None
    lead: float | None = 2  # None shows the peer, and sets no limit by it
    rate: float | None = None
    seconds: float | None = None
    source: str = "target"  # of the rate or the seconds

    def limit(self, job: Job, shape: str) -> tuple[float | None, str]:
        """The seconds that a job may take, and where that comes from."""
        limits, reasons = [], []
        if self.seconds:
            limits.append(self.seconds)
            reasons.append(self.source)
        if self.rate:
            limits.append(job.amount / self.rate)
            reasons.append(f"{self.source} of {figure(self.rate)}/s")
        if self.peer:
            seconds, how = _peer_seconds(self.peer, job, shape)
            if seconds and self.lead:
                limits.append(seconds / self.lead)
            reasons.append(f"{self.lead:g} times as fast as {how}" if self.lead else f"beside {how}")
        return max(limits, default=None), ", or ".join(reasons).replace(", or beside", "; beside")


def _peer_seconds(peer: Peer, job: Job, shape: str) -> tuple[float | None, str]:
    """A peer is timed once on each kind and size of input, however many rows stand beside it."""
    known, key = job.site.peer_seconds, (peer.name, shape, job.amount, job.counted)
    if key not in known:
        known[key] = peer.seconds(job)
    if seconds := known[key]:
        return seconds, f"{peer.name} ({figure(seconds, 's')})"
    if peer.recorded:
        return job.amount / peer.recorded, f"{peer.name} (not installed; recorded at {peer.recorded:,}/s)"
    return None, f"{peer.name} (not installed)"


def budget(rate: float | None = None, seconds: float | None = None, beside: Peer | None = None) -> Goal:
    """A goal that this benchmark sets, where there is neither a target nor a peer that does the same job."""
    return Goal(beside, None, rate, seconds, "budget")


@dataclass(frozen=True)
class Feature:
    """The goal is for the first of the three calls that it has. The others are held to that one's time."""

    name: str
    shapes: dict[str, Maker]
    sizes: Sequence[int]  # each ten times the last
    goal: Goal
    python: Callable[[Job], object] | None = None
    command: Callable[[Job], Sequence[object]] | None = None
    http: Callable[[Job], Iterable[Request]] | None = None
    on: Sequence[str] = (TAGGER, BLANK, LARGE)
    start_up: float = 2  # the seconds that a command may take to start
    main: bool = False  # a default method, which even a short run takes through every interface
    variant: bool = False  # uses the index as another feature does, so a short run takes it on one only
    walks_hubs: bool = False  # so that a short run gives it only short texts on the large index
    all_pairs: bool = False
    rounds: int = 1  # at least
    warming: Maker | None = None  # for the call before the clock starts, where the first size is slow
    full_sizes: Sequence[int] = ()  # that only --full adds
    most_mb: dict[str, int] = field(default_factory=dict)  # of the command: "resident" or "private"

    def interfaces(self, label: str, shape: str, full: bool) -> list[str]:
        """A short run starts commands and servers for only some of the inputs."""
        calls = {PYTHON: self.python, COMMAND: self.command, HTTP: self.http}
        offered = [name for name, call in calls.items() if call]
        first_index, first_shape = label == self.on[0], shape == next(iter(self.shapes))
        if full:
            return offered
        if first_index:
            return offered if first_shape or self.main else offered[:1]
        if self.variant or (self.walks_hubs and label == LARGE and not first_shape):
            return []
        return offered if self.main and first_shape and label == LARGE else offered[:1]


def _finish(result: object) -> None:
    for outcome in result if isinstance(result, Iterator) else ():
        if isinstance(outcome, Failure):
            raise RuntimeError(f"{outcome.id}: {outcome.error}")


class Trial:
    """A feature on one index and shape. The interfaces get the same jobs, as each has its own process."""

    def __init__(self, feature: Feature, site: Site, shape: str) -> None:
        self.feature, self.site, self.shape = feature, site, shape
        self.name = site.named(feature.name, shape)
        sizes = [*feature.sizes, *(feature.full_sizes if site.bench.full else ())]
        self.sizes = [site.bench.scaled(sizes[0]) * size // sizes[0] for size in sizes]
        self._job = cache(lambda size, _round: feature.shapes[shape](site, size))
        self._usages = cache(self._time)

    def _call(self, interface: str, job: Job) -> Usage:
        python, command, http = self.feature.python, self.feature.command, self.feature.http
        if interface == PYTHON and python:
            return Usage(clock(lambda: _finish(python(job))))
        if interface == HTTP and http:
            server, requests = self.site.server, list(http(job))
            return Usage(clock(lambda: server.ask(requests)))
        assert command
        arguments = command(job)
        index = () if self.site.label == NO_INDEX or "--index" in arguments else ("--index", self.site.folder)
        return run(KBINDEX, *arguments, *index, "--json")

    def _time(self, interface: str) -> list[Usage]:
        """One usage for each size. Quick calls are made several times, each on a new job."""
        # One call loads the pipeline and fills Numba's cache. For a command, Python's calls do that.
        if interface == COMMAND and self.feature.python:
            self._usages(PYTHON)
        else:
            warming = self.feature.warming
            self._call(interface, warming(self.site, 10) if warming else self._job(self.sizes[0], -1))
        # Growth needs the mean, as most small inputs lack the hubs that every large one has.
        average, averages = mean if len(self.sizes) > 1 else median, []
        for size in self.sizes:
            if interface == PYTHON:
                # A full collection that earlier rows made due would land in one call, and outweigh it.
                gc.collect()  # those that a call's own objects bring on are still timed
            usages: list[Usage] = []
            while len(usages) < self.feature.rounds or (
                len(usages) < MOST_ROUNDS and sum(usage.seconds for usage in usages) < ENOUGH_SECONDS
            ):
                usages.append(self._call(interface, self._job(size, len(usages))))
            averages.append(replace(usages[0], seconds=average(usage.seconds for usage in usages)))
        return averages

    def _limit(self, interface: str, job: Job) -> tuple[float | None, str]:
        feature = self.feature
        if interface == PYTHON or not feature.python:
            return feature.goal.limit(job, self.shape)
        seconds, allowance = self._usages(PYTHON)[-1].seconds, feature.start_up
        if interface == HTTP and feature.http:
            allowance = REQUEST_SECONDS * len(list(feature.http(job)))
        basis = f"{SLOWER} times Python's {figure(seconds, 's')}, and {figure(allowance, 's')}"
        return SLOWER * seconds + allowance, basis

    def rows(self, interface: str) -> Iterator[Row]:
        usages, jobs = self._usages(interface), [self._job(size, 0) for size in self.sizes]
        limit, basis = self._limit(interface, jobs[-1])
        row = Row(
            f"{self.name} / {interface}",
            tuple(usage.seconds for usage in usages),
            limit=limit,
            basis=basis,
            amounts=tuple(job.amount for job in jobs),
            counted=jobs[0].counted,
            private_mb=tuple(usage.private_mb for usage in usages if interface == COMMAND),
            all_pairs=self.feature.all_pairs,
        )
        yield row
        for kind, most in self.feature.most_mb.items():
            peaks = tuple(getattr(usage, f"{kind}_mb") for usage in usages)
            name = f"{row.name} / {kind} memory"
            yield replace(row, name=name, values=peaks, unit="MB", limit=most, basis="target", private_mb=())
