"""TopicRank (Bougouin, Boudin and Daille, 2013): cluster phrases into topics, rank those, name each."""

from typing import TYPE_CHECKING

import numpy as np

from kbindex.util.arrays import Array, offsets_of, run_starts

from .candidates import PhraseCandidates, Ranking, settled
from .units import JOINT

if TYPE_CHECKING:
    from scipy.sparse import coo_array


LEAST_SIMILARITY = 0.25
# Clustering and the complete graph are quadratic. These bounds leave an article untouched.
MOST_PHRASES = 2_000
REACH = 5_000  # words; two occurrences further apart would add under 1/5,000 to their edge


def topicrank(
    candidates: PhraseCandidates, top: int, linkage: str = "average", pick: str = "first"
) -> Ranking:
    """One phrase for each of the best topics. `linkage` is one of `LINKAGES`, and `pick` of `PICKS`."""
    from kbindex.util.pagerank import pagerank_of_matrix  # these load Numba

    from .proximity import proximities

    if not candidates.phrases:
        return []
    rows = candidates.most_frequent(MOST_PHRASES)
    similarity = jaccard(_stem_sets(candidates, rows))
    topics = cluster(similarity, linkage)
    nodes, places = candidates.occurrences_of(rows)
    ranks = settled(pagerank_of_matrix(proximities(topics.max() + 1, topics[nodes], places, REACH)))

    if pick == "central":
        together = topics[similarity.row] == topics[similarity.col]
        merit = settled(np.bincount(similarity.row, similarity.data * together))
    else:
        merit = candidates.tf[rows] if pick == "frequent" else np.zeros(len(rows))
    order = np.lexsort((-merit, topics))  # stable, so ties go to the first
    picked = order[run_starts(topics[order])]
    return candidates.best(ranks, top, rows[picked])


def _stem_sets(candidates: PhraseCandidates, rows: Array) -> list[set[str]]:
    stems, roles = candidates.units.stems, candidates.units.roles.tobytes()
    members = candidates.members.take(rows)
    bounds, units = members.offsets.tolist(), members.values.tolist()
    return [
        {stems[unit] for unit in units[bounds[at] : bounds[at + 1]] if roles[unit] != JOINT}
        for at in range(len(rows))
    ]


def jaccard(sets: list[set[str]]) -> "coo_array":
    """The similarity of each two sets. Most share nothing."""
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(stem, len(numbers)) for stems in sets for stem in stems]
    sizes = np.array(list(map(len, sets)))
    holds = csr_array((np.ones(len(columns)), columns, offsets_of(sizes)), (len(sets), len(numbers)))
    shared = (holds @ holds.T).tocoo()
    shared.data /= sizes[shared.row] + sizes[shared.col] - shared.data
    return shared


def cluster(similarity: "coo_array", linkage: str) -> Array:
    """Each phrase's topic, counted from 0: the most similar two merge until none are similar enough."""
    from scipy.cluster import hierarchy

    size, a, b = similarity.shape[0], similarity.row, similarity.col
    topics = list(range(2 * size))  # the phrases, then the merges
    if size > 1:
        distances = np.ones(size * (size - 1) // 2)  # the upper triangle, row by row
        distances[(size * a - (a + 1) * (a + 2) // 2 + b)[a < b]] -= similarity.data[a < b]
        merges = hierarchy.linkage(distances, linkage)
        made = merges[settled(merges[:, 2]) <= 1 - LEAST_SIMILARITY, :2].astype(np.int64).tolist()
        for merge, (a, b) in reversed(list(enumerate(made, size))):
            topics[a] = topics[b] = topics[merge]
    return np.unique(topics[:size], return_inverse=True)[1]
