"""How each candidate is tied to the likeliest entities around it. The cost is bounded, even for hubs."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.store.inlink_samples import LARGEST_SAMPLE
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from .bits import ONE, lowest_bit
from .candidates import EntityCandidates
from .phrases import Phrases

MOST_VOTERS = 32  # each is a bit of a mask
LEAST_VOTE = 0.05
# Voters are few, so their samples can be large enough to show what a small entity shares with a hub.
MOST_INLINKS, MOST_VOTER_INLINKS = 96, LARGEST_SAMPLE

_SCATTER = 0x2C1B3C6D  # not the hash that chose the samples, under which they would crowd together
_BUCKETS = 4096  # of entities, to rule out most direct links without a search
_KEY, _VOTERS = range(2)  # columns of the table of pages: a page, and the voters that it links to


class _Adjacency(NamedTuple):
    """Row `i` is `pages[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    pages: Array


class _Samples(NamedTuple):
    """Some inlinks of each of several entities, as in `_Adjacency`, and how many each has in all."""

    offsets: Array
    pages: Array
    degrees: Array


class _Voters(NamedTuple):
    """The likeliest distinct entities."""

    rows: Array  # among the candidates
    phrases: Array
    weights: Array
    inlinks: _Samples


def add_coherence(index: Index, phrases: Phrases, candidates: EntityCandidates, classes: Array) -> None:
    """Fill in the candidates' features of coherence. `classes` has a class of each, or -1."""
    entities = candidates.entities
    rows, owners, votes = _voters(phrases.rows, candidates.offsets, entities, candidates.priors)
    _vote(
        phrases.rows,
        candidates,
        _samples(index, entities, MOST_INLINKS),
        _Voters(rows, owners, votes, _samples(index, entities[rows], MOST_VOTER_INLINKS)),
        _Adjacency(index.outlinks.offsets, index.outlinks.values),
        classes,
        index.growth,
    )


def _samples(index: Index, entities: Array, limit: int) -> _Samples:
    inlinks = index.first_inlinks(entities, limit)
    return _Samples(inlinks.offsets, inlinks.values, index.indegree[entities].astype(np.float64))


@kernel
def _voters(phrases: Array, offsets: Array, entities: Array, priors: Array) -> tuple[Array, Array, Array]:
    """The rows, phrases and weights of the likeliest distinct entities."""
    weights, owners = np.zeros(len(entities)), np.zeros(len(entities), np.int64)
    for at in range(len(phrases)):
        phrase = phrases[at]
        worth = max(phrase["link_probability"], 0.5 * phrase["given"])
        worth *= 0.2 if phrase["outer_probability"] > worth / 2 else 1.0
        for row in range(offsets[at], offsets[at + 1]):
            weights[row], owners[row] = priors[row] * np.sqrt(worth), at
    rows, votes, count = np.zeros(MOST_VOTERS, np.int64), np.zeros(MOST_VOTERS), 0
    while count < MOST_VOTERS and len(weights):
        best = 0
        for row in range(len(weights)):
            best = row if weights[row] > weights[best] else best
        if weights[best] < LEAST_VOTE:
            break
        rows[count], votes[count] = best, weights[best]
        count += 1
        for row in range(len(weights)):
            weights[row] *= entities[row] != entities[best]
    return rows[:count], owners[rows[:count]], votes[:count]


@leaf
def _slot(table: Array, page: int) -> int:
    """Open addressing; keys are stored plus one, so an empty row is all zeros."""
    slot = (np.int64(page) * _SCATTER >> 16) & (len(table) - 1)
    while table[slot, _KEY] != 0 and table[slot, _KEY] != page + 1:
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@leaf
def _mark(table: Array, page: int, voter: int) -> None:
    slot = _slot(table, page)
    table[slot, _KEY] = page + 1
    table[slot, _VOTERS] |= 1 << voter


@leaf
def _links_to(outlinks: _Adjacency, page: int, target: int) -> bool:
    offsets, targets = outlinks
    if page >= len(offsets) - 1:
        return False
    low, high = offsets[page], offsets[page + 1]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if targets[middle] < target else (low, middle)
    return bool(low < offsets[page + 1] and targets[low] == target)


@kernel
def _targets(outlinks: _Adjacency, page: int) -> Array:
    offsets, targets = outlinks
    return targets[offsets[page] : offsets[page + 1]] if page < len(offsets) - 1 else targets[:0]


@leaf
def _is_rival(phrases: Array, offsets: Array, entities: Array, at: int, other: int) -> bool:
    """A phrase may not be voted on by itself, by one that overlaps it, or by a repeat of it."""
    a, b = phrases[at], phrases[other]
    alike = (
        a["end"] - a["start"] == b["end"] - b["start"] and entities[offsets[at]] == entities[offsets[other]]
    )
    return bool(alike or (a["start"] < b["end"] and b["start"] < a["end"]))


@kernel
def _vote(
    phrases: Array,
    candidates: EntityCandidates,
    inlinks: _Samples,
    voting: _Voters,
    outlinks: _Adjacency,
    classes: Array,
    growth: float,
) -> None:
    offsets, entities, features = candidates.offsets, candidates.entities, candidates.features
    voters, owners, votes, theirs = voting
    size = 64
    while size < 3 * len(theirs.pages):
        size *= 2
    table = np.zeros((size, 2), np.uint32)
    # For each bucket, the voters that are in it, and those that link into it.
    within, leading_in = np.zeros((2, _BUCKETS), np.uint32)
    for voter, row in enumerate(voters):
        within[entities[row] % _BUCKETS] |= 1 << voter
        for target in _targets(outlinks, entities[row]):
            leading_in[target % _BUCKETS] |= 1 << voter
        for page in theirs.pages[theirs.offsets[voter] : theirs.offsets[voter + 1]]:
            _mark(table, page, voter)

    shared, weights = np.zeros(MOST_VOTERS), np.zeros(MOST_VOTERS)
    for at in range(len(phrases)):
        total = 1.0
        for voter in range(len(voters) if offsets[at] < offsets[at + 1] else 0):
            weights[voter] = votes[voter] * (not _is_rival(phrases, offsets, entities, at, owners[voter]))
            total += weights[voter]
        for row in range(offsets[at], offsets[at + 1]):
            _count_shared(table, inlinks.pages, inlinks.offsets[row], inlinks.offsets[row + 1], shared)
            entity, found, cited, direct, alike = entities[row], features[row], 0.0, 0.0, 0.0
            maybe_linked = leading_in[entity % _BUCKETS]
            for target in _targets(outlinks, entity):
                maybe_linked |= within[target % _BUCKETS]
            for voter, other in enumerate(voters):
                weight = weights[voter]
                if entities[other] == entity:
                    found["named_elsewhere"] = weight
                elif weight > 0:
                    if shared[voter]:
                        tie = weight * np.sqrt(_cosine(shared[voter], inlinks, row, theirs, voter, growth))
                        cited += tie
                        found["most_shared_inlinks"] = max(found["most_shared_inlinks"], tie)
                    if maybe_linked >> voter & 1:
                        direct += weight * _links_to(outlinks, entity, entities[other])
                        direct += weight * _links_to(outlinks, entities[other], entity)
                    alike += weight * (classes[row] >= 0 and classes[row] == classes[other])
            found["shared_inlinks"] = cited / np.sqrt(total)
            found["direct_links"] = np.sqrt(direct / total)
            found["same_class"] = np.sqrt(alike / total)


@leaf
def _cosine(shared: float, ours: _Samples, row: int, theirs: _Samples, voter: int, growth: float) -> float:
    """Estimate the cosine of two whole lists. Samples overlap only as far as the thinner one reaches."""
    a, b = ours.degrees[row], theirs.degrees[voter]
    reach = min(
        (ours.offsets[row + 1] - ours.offsets[row]) / a,
        (theirs.offsets[voter + 1] - theirs.offsets[voter]) / b,
    )
    return float(min(shared / reach, a, b) / np.sqrt((a + 2 * growth) * (b + 2 * growth)))


@leaf
def _count_shared(table: Array, pages: Array, first: int, end: int, shared: Array) -> None:
    for voter in range(MOST_VOTERS):
        shared[voter] = 0
    for at in range(first, end):
        mask = np.uint64(table[_slot(table, pages[at]), _VOTERS])
        while mask:
            shared[lowest_bit(mask)] += 1
            mask &= mask - ONE
