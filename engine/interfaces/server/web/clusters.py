"""The collection's clusters are slow to find, so one process finds them and the workers get copies."""

import asyncio
import pickle
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from kbindex.errors import KbindexError
from kbindex.util.arrays import Array

from ....corpus.clusters.clustering import Clustering, clustering
from ....corpus.clusters.membership import Membership, default_membership
from ....corpus.methods.base import viewer_of
from ....corpus.overview import map_points
from ....corpus.search.views import CorpusView
from ....engine import Engine
from ....options.clusters import ClusterOptions
from ....parallel.pool import WorkerDiedError
from ....parallel.supervisor import Worker
from ....results import Cluster
from ....results.overview import MapPoint
from ..answers import ServedEngine, open_corpus
from ..pool import QueryPool
from ..settings import RefusedError

NOT_YET = 202


class ClustersWantedError(Exception):
    """A worker lacks the clusters of the corpus, whose state is the argument."""


@dataclass(frozen=True, slots=True)
class PackedClusters:
    state: str
    content: bytes  # pickled, as the server's own process only passes them on


@dataclass(frozen=True, slots=True)
class FoundClusters:
    clustering: Clustering
    membership: Membership
    members: tuple[Array, ...]  # the rows of each cluster's documents
    points: tuple[MapPoint, ...]
    plotted: Array  # the row of each point

    def within(self, allowed: Array) -> tuple[list[Cluster], list[MapPoint]]:
        """The clusters and the map, with only the documents that a mask of rows passes."""
        clusters = []
        for cluster, rows in zip(self.clustering.clusters, self.members, strict=True):
            if (passing := allowed[rows]).all():
                clusters.append(cluster)
            elif documents := tuple(compress(cluster.documents, passing.tolist())):
                clusters.append(
                    replace(cluster, documents=documents, typical=documents[: len(cluster.typical)])
                )
        return clusters, list(compress(self.points, allowed[self.plotted].tolist()))


def found_clusters(view: CorpusView, packed: PackedClusters | None) -> FoundClusters:
    """From then on, filters and reports in this worker use them too."""

    def unpacked() -> FoundClusters:
        if packed is None or packed.state != view.snapshot.state():
            raise ClustersWantedError(view.snapshot.state())
        found: FoundClusters = pickle.loads(packed.content)
        view.kept("membership", lambda: found.membership)
        view.kept("clustering", lambda: found.clustering, ClusterOptions())
        return found

    return view.kept("page's clusters", unpacked)


class ClusterFinder:
    """Its process takes no worker's place, has no time limit, and ends when it is done."""

    def __init__(self, pool: QueryPool) -> None:
        self._pool = pool
        self._last: PackedClusters | None = None
        self._finding: asyncio.Task[KbindexError | None] | None = None

    def start(self) -> asyncio.Task[KbindexError | None]:
        if self._finding is None or self._finding.done():
            self._finding = asyncio.create_task(self._find())
        return self._finding

    def stop(self) -> None:
        if self._finding:
            self._finding.cancel()

    async def of(self, state: str) -> PackedClusters:
        """Wait for them as long as for any query. Those of a corpus that has changed again will not do."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._pool.settings.time_limit):
                for _ in range(2):  # the first may have started before the corpus changed
                    if self._last and self._last.state == state:
                        break
                    if error := await asyncio.shield(self.start()):
                        raise error
                if self._last:
                    return self._last
        raise not_yet()

    async def _find(self) -> KbindexError | None:
        worker, indexes, corpus = Worker(), self._pool.follower.indexes, self._pool.settings.corpus
        try:
            await asyncio.to_thread(worker.load, ServedEngine, indexes, corpus)
            self._last = await asyncio.to_thread(worker.call, _packed)
        except WorkerDiedError:
            return RefusedError(422, "the process that finds the clusters ended; check the free memory")
        except KbindexError as error:
            return error
        finally:
            worker.stop()
        return None


def not_yet() -> RefusedError:
    return RefusedError(NOT_YET, "the clusters are still being found; reload this page in a minute")


def _packed(engine: Engine) -> PackedClusters:
    with viewer_of(open_corpus(engine)).open() as view:
        named, members = clustering(view, ClusterOptions()), default_membership(view)
        points, row_of = map_points(view, named), dict(zip(members.ids, members.rows.tolist(), strict=True))
        rows = tuple(np.array([row_of[name] for name in each.documents], np.int64) for each in named.clusters)
        plotted = np.array([row_of[point.id] for point in points], np.int64)
        return PackedClusters(
            view.snapshot.state(), pickle.dumps(FoundClusters(named, members, rows, points, plotted))
        )
