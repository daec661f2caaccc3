"""How each candidate is tied to the likeliest entities around it. The cost is bounded, even for hubs."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.store.inlink_samples import LARGEST_SAMPLE
from kbindex.util.arrays import Array, distinct_places
from kbindex.util.jit import kernel, leaf

from .bits import ONE, lowest_bit
from .candidates import EntityCandidates

MOST_VOTERS = 32  # each is a bit of a mask
LEAST_VOTE = 0.05
# Voters are few, so their samples can be large enough to show what a small entity shares with a hub.
MOST_INLINKS, MOST_VOTER_INLINKS = 96, LARGEST_SAMPLE

_SCATTER = 0x2C1B3C6D  # not the hash that chose the samples, under which they would crowd together
_BUCKETS = 4096  # of entities, to rule out most direct links without a search
_SIEVE = 1 << 17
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
    places: Array  # the row of each entity that was asked for, since many recur


class _Voters(NamedTuple):
    """The likeliest distinct entities of each passage."""

    bounds: Array
    rows: Array  # among the candidates
    phrases: Array
    weights: Array
    inlinks: _Samples


def add_coherence(
    index: Index, phrases: Array, passages: Array, candidates: EntityCandidates, classes: Array
) -> None:
    """Fill in the candidates' features of coherence. `classes` has a class of each, or -1."""
    entities = candidates.entities
    bounds, rows, owners, votes = _voters(phrases, passages, candidates.offsets, entities, candidates.priors)
    _vote(
        phrases,
        passages,
        candidates,
        _samples(index, entities, MOST_INLINKS),
        _Voters(bounds, rows, owners, votes, _samples(index, entities[rows], MOST_VOTER_INLINKS)),
        _Adjacency(index.outlinks.offsets, index.outlinks.values),
        classes,
        index.growth,
    )


def links_between(index: Index, pairs: Array) -> Array:
    """For each row of two entities, how many of them link to the other."""
    return _links_between(_Adjacency(index.outlinks.offsets, index.outlinks.values), pairs)


def _samples(index: Index, entities: Array, limit: int) -> _Samples:
    distinct, places = distinct_places(entities)
    inlinks, degrees = index.first_inlinks(distinct, limit), index.indegree[distinct].astype(np.float64)
    return _Samples(inlinks.offsets, inlinks.values, degrees, places)


@kernel
def _voters(
    phrases: Array, passages: Array, offsets: Array, entities: Array, priors: Array
) -> tuple[Array, Array, Array, Array]:
    """The fields of `_Voters`."""
    weights, owners = np.zeros(len(entities)), np.zeros(len(entities), np.int64)
    for at in range(len(phrases)):
        phrase = phrases[at]
        worth = max(phrase["link_probability"], 0.5 * phrase["given"])
        worth *= 0.2 if phrase["outer_probability"] > worth / 2 else 1.0
        for row in range(offsets[at], offsets[at + 1]):
            weights[row], owners[row] = priors[row] * np.sqrt(worth), at
    rows, votes, count = np.zeros(len(entities), np.int64), np.zeros(len(entities)), 0
    bounds = np.zeros(len(passages), np.int64)
    for passage in range(len(passages) - 1):
        first, end = offsets[passages[passage]], offsets[passages[passage + 1]]
        while count < bounds[passage] + MOST_VOTERS and first < end:
            best = first
            for row in range(first, end):
                best = row if weights[row] > weights[best] else best
            if weights[best] < LEAST_VOTE:
                break
            rows[count], votes[count] = best, weights[best]
            count += 1
            for row in range(first, end):
                weights[row] *= entities[row] != entities[best]
        bounds[passage + 1] = count
    return bounds, rows[:count], owners[rows[:count]], votes[:count]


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
def _links_between(outlinks: _Adjacency, pairs: Array) -> Array:
    links = np.zeros(len(pairs), np.int64)
    for at in range(len(pairs)):
        a, b = pairs[at, 0], pairs[at, 1]
        links[at] = _links_to(outlinks, a, b) + _links_to(outlinks, b, a)
    return links


@leaf
def _targets(outlinks: _Adjacency, page: int) -> range:
    """Where a page's links stand."""
    offsets = outlinks.offsets
    return range(offsets[page], offsets[page + 1]) if page < len(offsets) - 1 else range(0)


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
    passages: Array,
    candidates: EntityCandidates,
    inlinks: _Samples,
    voting: _Voters,
    outlinks: _Adjacency,
    classes: Array,
    growth: float,
) -> int:
    """The result only keeps the compiler from dropping the reads of `_fetch`."""
    offsets, entities, features, fetched = candidates.offsets, candidates.entities, candidates.features, 0
    theirs, shared, weights = voting.inlinks, np.zeros(MOST_VOTERS), np.zeros(MOST_VOTERS)
    for passage in range(len(passages) - 1):
        own = slice(voting.bounds[passage], voting.bounds[passage + 1])
        voters, owners, votes, samples = (
            voting.rows[own],
            voting.phrases[own],
            voting.weights[own],
            theirs.places[own],
        )
        first, end = offsets[passages[passage]], offsets[passages[passage + 1]]
        fetched += _fetch(outlinks, entities[first:end])
        table = _voters_by_page(theirs, samples, _sieve(inlinks, inlinks.places[first:end]))
        # For each bucket, the voters that are in it, and those that link into it.
        within, leading_in = np.zeros((2, _BUCKETS), np.uint32)
        for voter, row in enumerate(voters):
            within[entities[row] % _BUCKETS] |= 1 << voter
            for link in _targets(outlinks, entities[row]):
                leading_in[outlinks.pages[link] % _BUCKETS] |= 1 << voter

        for at in range(passages[passage], passages[passage + 1]):
            total = 1.0
            for voter in range(len(voters) if offsets[at] < offsets[at + 1] else 0):
                weights[voter] = votes[voter] * (not _is_rival(phrases, offsets, entities, at, owners[voter]))
                total += weights[voter]
            for row in range(offsets[at], offsets[at + 1]):
                entity, found, sample = entities[row], features[row], inlinks.places[row]
                first, end = inlinks.offsets[sample], inlinks.offsets[sample + 1]
                maybe_linked, cited, direct, alike = leading_in[entity % _BUCKETS], 0.0, 0.0, 0.0
                for link in _targets(outlinks, entity):
                    maybe_linked |= within[outlinks.pages[link] % _BUCKETS]
                tied = _count_shared(table, inlinks.pages, first, end, shared)
                tied |= np.uint64(maybe_linked | within[entity % _BUCKETS])
                while tied:
                    voter, tied = lowest_bit(tied), tied & (tied - ONE)
                    other, weight = entities[voters[voter]], weights[voter]
                    if other == entity:
                        found["named_elsewhere"] = weight
                    elif weight > 0:
                        if shared[voter]:
                            cosine = _cosine(shared[voter], inlinks, sample, theirs, samples[voter], growth)
                            tie = weight * np.sqrt(cosine)
                            cited += tie
                            found["most_shared_inlinks"] = max(found["most_shared_inlinks"], tie)
                        if maybe_linked >> voter & 1:
                            direct += weight * _links_to(outlinks, entity, other)
                            direct += weight * _links_to(outlinks, other, entity)
                for voter in range(len(voters) if classes[row] >= 0 else 0):
                    other = voters[voter]
                    alike += weights[voter] * ((classes[other] == classes[row]) & (entities[other] != entity))
                found["shared_inlinks"] = cited / np.sqrt(total)
                found["direct_links"] = np.sqrt(direct / total)
                found["same_class"] = np.sqrt(alike / total)
    return fetched


@leaf
def _fetch(outlinks: _Adjacency, pages: Array) -> int:
    """Bring their links into the processor's cache all at once, which is quicker than a wait for each."""
    fetched = 0
    for page in pages:
        if page < len(outlinks.offsets) - 1 and outlinks.offsets[page] < len(outlinks.pages):
            fetched += outlinks.pages[outlinks.offsets[page]]
    return fetched


@kernel
def _sieve(inlinks: _Samples, samples: Array) -> Array:
    """Marks the low bits of the pages in some samples."""
    sieve = np.zeros(_SIEVE, np.bool_)
    for sample in samples:
        for page in inlinks.pages[inlinks.offsets[sample] : inlinks.offsets[sample + 1]]:
            sieve[page & _SIEVE - 1] = True
    return sieve


@kernel
def _voters_by_page(inlinks: _Samples, samples: Array, sieve: Array) -> Array:
    """Most inlinks of a hub link to no candidate. Without them, the table stays in the processor's cache."""
    offsets, pages, size = inlinks.offsets, 0, 64
    for sample in samples:
        for page in inlinks.pages[offsets[sample] : offsets[sample + 1]]:
            pages += sieve[page & _SIEVE - 1]
    while size < 3 * pages:
        size *= 2
    table = np.zeros((size, 2), np.uint32)
    for voter, sample in enumerate(samples):
        for page in inlinks.pages[offsets[sample] : offsets[sample + 1]]:
            if sieve[page & _SIEVE - 1]:
                _mark(table, page, voter)
    return table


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
def _count_shared(table: Array, pages: Array, first: int, end: int, shared: Array) -> np.uint64:
    """Count the pages that link to each voter too, and give a mask of the voters that have any."""
    met = np.uint64(0)
    for voter in range(MOST_VOTERS):
        shared[voter] = 0
    for at in range(first, end):
        mask = np.uint64(table[_slot(table, pages[at]), _VOTERS])
        met |= mask
        while mask:
            shared[lowest_bit(mask)] += 1
            mask &= mask - ONE
    return met
