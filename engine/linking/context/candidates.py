"""The entities that each phrase may mean, with what its wording says for and against each."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.names.flags import Origin
from kbindex.util.arrays import Array, offsets_of
from kbindex.util.jit import kernel, leaf

from .features import SENSE
from .phrase_rules import INITIAL, LOWER, MIXED, UNCASED, UPPER
from .phrases import ABBREVIATED, EXACT, REWORDED, SHORTENED, Phrases

MOST_READ = 48  # senses of one name; the likeliest come first
MOST_KEPT, MOST_KEPT_IF_GIVEN = 6, 24
LEAST_PRIOR = 0.01  # for a phrase that is not given

_COMPLETED = ABBREVIATED + 1
_SHARES = (1.0, 0.2, 1.0, 2.0, 0.05)  # of the prior, for each kind of reading and for completions
_TITLE, _REDIRECT, _ANCHOR = int(Origin.TITLE), int(Origin.REDIRECT), int(Origin.ANCHOR)
_LISTED = int(Origin.DISAMBIGUATION | Origin.QUALIFIED)
_EARLIER = 1 << SHORTENED | 1 << ABBREVIATED
_PLAIN = 1 << LOWER | 1 << INITIAL

# What a phrase's readings say of one entity.
_TALLY = np.dtype(
    [
        *((field, np.int64) for field in ("entity", "origins", "spellings", "kinds")),
        *(
            (field, np.float64)
            for field in ("prior", "inlinks", "links", "links_as_written", "lower_case_links")
        ),
    ]
)


class _SenseColumns(NamedTuple):
    offsets: Array
    entities: Array
    links: Array
    origins: Array
    spellings: Array


class EntityCandidates(NamedTuple):
    """Phrase `i` has rows `offsets[i]:offsets[i + 1]`, the likeliest by name first."""

    offsets: Array
    entities: Array
    priors: Array
    features: Array  # `SENSE`
    anchors: Array  # for each phrase, how many pages link with its wording: in all, and in lower case


def find_candidates(index: Index, phrases: Phrases) -> EntityCandidates:
    """Gather the senses of each phrase's readings, and keep the likeliest.

    Counts are divided by the index's growth, so that the smoothing weighs the same at any size.
    """
    growth = float(index.growth)
    readings = phrases.readings
    senses = index.names.senses_as_written(readings["name"], readings["shape"], MOST_READ)
    bounds, completed = np.zeros(len(phrases.rows) + 1, np.int64), np.zeros(0, np.int64)
    if phrases.completions:
        rows = [phrases.completions.get(at, completed) for at in range(len(phrases.rows))]
        bounds, completed = offsets_of([len(row) for row in rows]), np.concatenate(rows)
    return EntityCandidates(
        *_candidates(
            phrases.rows,
            readings,
            _SenseColumns(
                senses.offsets, senses.entities, senses.links / growth, senses.origins, senses.spellings
            ),
            index.indegree[senses.entities] / growth,
            bounds,
            completed,
            index.indegree[completed] / growth,
            np.log(index.linking_pages / growth + 2),
        )
    )


@kernel
def _candidates(
    phrases: Array,
    readings: Array,
    senses: _SenseColumns,
    inlinks: Array,
    bounds: Array,
    completed: Array,
    completed_inlinks: Array,
    log_pages: float,
) -> tuple[Array, Array, Array, Array, Array]:
    room = min(len(inlinks) + len(completed), len(phrases) * MOST_KEPT_IF_GIVEN)
    tallies = np.zeros(len(inlinks) + len(completed), _TALLY)
    offsets, anchors = np.zeros(len(phrases) + 1, np.int64), np.zeros((len(phrases), 2))
    entities, priors, features = np.empty(room, np.int64), np.empty(room), np.zeros(room, SENSE)
    reading = kept = used = 0
    for at in range(len(phrases)):
        phrase, mine, count = phrases[at], tallies[used:], 0
        while reading < len(readings) and readings[reading]["phrase"] == at:
            count = _read(mine, count, readings, reading, phrase["case"], senses, inlinks)
            reading += 1
        total = 0.0
        for row in range(bounds[at], bounds[at + 1]):
            total += completed_inlinks[row] + 1.0
        for row in range(bounds[at], bounds[at + 1]):
            place = _place(mine, count, count, completed[row], completed_inlinks[row])
            mine[place]["prior"] += _SHARES[_COMPLETED] * (completed_inlinks[row] + 1.0) / total
            mine[place]["kinds"] |= 1 << _COMPLETED
            count = max(count, place + 1)
        used += count

        total, all_inlinks, kinds = 0.0, 0.0, 0
        for place in range(count):
            tally = mine[place]
            total, all_inlinks = total + tally["prior"], all_inlinks + tally["inlinks"] + 1
            anchors[at, 0] += tally["links"]
            anchors[at, 1] += tally["lower_case_links"]
            kinds |= tally["kinds"]
        for rank in range(min(count, MOST_KEPT_IF_GIVEN if phrase["given"] else MOST_KEPT)):
            best = 0
            for place in range(count):
                best = place if mine[place]["prior"] > mine[best]["prior"] else best
            tally, row = mine[best], features[kept]
            prior, tally["prior"] = tally["prior"] / total, -1.0
            if prior < LEAST_PRIOR and rank > 0 and not phrase["given"]:
                break
            entities[kept], priors[kept] = tally["entity"], prior
            row["prior"] = np.log(prior)
            row["anchor_share"] = np.log((tally["links"] + 0.5) / (anchors[at, 0] + 0.5))
            row["inlink_share"] = np.log((tally["inlinks"] + 1) / all_inlinks)
            row["popularity"] = np.log1p(tally["inlinks"]) / log_pages
            _describe(features, kept, mine, best, phrase["case"], kinds)
            kept += 1
        offsets[at + 1] = kept
    return offsets, entities[:kept], priors[:kept], features[:kept], anchors


@leaf
def _place(tallies: Array, earlier: int, count: int, entity: int, inlinks: float) -> int:
    """The entity's tally among those of earlier readings, or else a new one at `count`."""
    for place in range(earlier):
        if tallies[place]["entity"] == entity:
            return place
    tallies[count]["entity"], tallies[count]["inlinks"] = entity, inlinks
    return count


@leaf
def _read(
    tallies: Array, count: int, readings: Array, at: int, case: int, senses: _SenseColumns, inlinks: Array
) -> int:
    """Add one name's senses. Its prior smooths anchors with titles and inlinks, as any may be missing."""
    offsets, entities, links, origins, spellings = senses
    first, end = offsets[at], offsets[at + 1]
    kind, shape, earlier = readings[at]["kind"], readings[at]["shape"], count
    all_inlinks = total = 0.0
    for row in range(first, end):
        all_inlinks += inlinks[row] + 1.0
    for adding in (False, True):
        for row in range(first, end):
            anchors = float(links[row, LOWER] + links[row, INITIAL] + links[row, MIXED] + links[row, UPPER])
            as_written = anchors if case == UNCASED else float(links[row, shape])
            weight = 0.8 * as_written + 0.2 * anchors + 2 * (inlinks[row] + 1.0) / all_inlinks
            weight += 1.0 if origins[row] & (_TITLE | _REDIRECT) else 0.05
            if not adding:
                total += weight
                continue
            place = _place(tallies, earlier, count, entities[row], inlinks[row])
            tally, count = tallies[place], max(count, place + 1)
            tally["prior"] += _SHARES[kind] * weight / total
            tally["kinds"] |= 1 << kind
            if kind == EXACT or (kind == REWORDED and not tallies[0]["kinds"] & 1 << EXACT):
                tally["links"] += anchors
                tally["links_as_written"] += as_written
                tally["lower_case_links"] += links[row, LOWER]
                tally["origins"] |= origins[row]
                tally["spellings"] |= spellings[row]
    return count


@leaf
def _describe(features: Array, at: int, tallies: Array, place: int, case: int, all_kinds: int) -> None:
    row, tally = features[at], tallies[place]
    origins, spellings, kinds = tally["origins"], tally["spellings"], tally["kinds"]
    row["title"], row["redirect"] = origins & _TITLE > 0, origins & _REDIRECT > 0
    row["listed"] = origins & _LISTED > 0
    row["anchor_only"] = origins == _ANCHOR
    row["anchors"] = tally["links"] / (tally["links"] + 3)
    row["wording_share"] = min(tally["links"] / (tally["inlinks"] + 1), 1.0)
    row["reworded"] = kinds & 1 << REWORDED > 0 and not kinds & 1 << EXACT
    row["reworded_too"] = kinds & 1 << REWORDED > 0 and kinds & 1 << EXACT > 0
    row["completed"] = kinds == 1 << _COMPLETED
    row["shortened"], row["abbreviated"] = kinds & 1 << SHORTENED > 0, kinds & 1 << ABBREVIATED > 0
    row["shortened_as_usual"] = kinds & 1 << SHORTENED > 0 and kinds & 1 << EXACT > 0
    row["despite_longer"] = all_kinds & _EARLIER > 0 and not kinds & _EARLIER
    row["case_share"] = np.log((tally["links_as_written"] + 0.5) / (tally["links"] + 0.5))
    row["popular_name"] = row["popularity"] * (LOWER < case < UNCASED)
    row["lower_case_title"] = case == LOWER and origins & (_TITLE | _REDIRECT) > 0
    if spellings and case != UNCASED:
        fits = spellings & (_PLAIN if case <= INITIAL else 1 << case) > 0
        row["spelt_alike"], row["spelt_otherwise"] = fits and case >= MIXED, not fits
