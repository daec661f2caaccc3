"""Count who and what some documents mention."""

from dataclasses import replace

import numpy as np

from kbindex.errors import CorpusError
from kbindex.util.arrays import Array

from ...linking.types import TypeFilter
from ...options.occurrences import RANKINGS, OccurrenceOptions
from ...options.search import SearchFilter
from ...results import Occurrences
from ...results.fields import ValueCount
from ..search.filters import chosen_entities, selection
from ..search.views import CorpusView
from .census import Tally
from .describing import described
from .naming import referent_named
from .ranking import characteristic_scores


def occurrences(view: CorpusView, options: OccurrenceOptions) -> list[Occurrences]:
    """Fields and entities choose the documents. Classes, categories and SPARQL choose what is listed."""
    if view.snapshot.header.is_outdated:
        raise CorpusError(
            f"{view.snapshot.root}: another version of kbindex analysed it, and stored no mentions that this "
            "one can count; run `kbindex corpus reindex`"
        )
    census, only = view.inverted.census, options.only
    companions = () if options.together_with is None else (options.together_with,)
    listed = _listed(view, only)
    chosen = selection(
        view, replace(only, entities=(*only.entities, *companions), types=(), categories=(), sparql=None)
    )
    if companions:
        if options.together_with in chosen.unknown:
            listed[referent_named(census, companions[0])] = False
        else:
            listed[census.of_entities(chosen.named[-1])] = False
    is_whole = np.count_nonzero(chosen.allowed) == census.whole.size
    tally = census.whole if is_whole else census.tally(chosen.allowed)
    referents, scores = _leading(view, tally, listed, options.rank, options.top)
    found = described(view, tally, referents, scores)
    if options.by is None:
        return found
    spreads = _spreads(view, referents, options.by, chosen.allowed)
    return [replace(each, by=spread) for each, spread in zip(found, spreads, strict=True)]


def characteristic(view: CorpusView, groups: Array, top: int) -> list[list[Occurrences]]:
    """What sets each group of rows apart from the rest of the corpus. The group -1 is none."""
    census, found = view.inverted.census, []
    everything = np.ones(census.size, np.bool_)
    for group in range(int(groups.max(initial=-1)) + 1):
        tally = census.tally((groups == group) & view.inverted.live)
        found.append(described(view, tally, *_leading(view, tally, everything, RANKINGS[0], top)))
    return found


def _listed(view: CorpusView, only: SearchFilter) -> Array:
    """A mask of the referents that are of any of the classes, and pass the other filters of entities."""
    index, census = view.index, view.inverted.census
    listed = np.ones(census.size, np.bool_)
    if types := TypeFilter.of(index, only.types, ()):
        kinds = np.arange(int(census.kinds.max()) + 1)
        listed = types.passes_guessed(index, kinds)[census.kinds] & census.is_name
        stored = census.entities[census.entities < len(index.titles)]
        classes = index.classes.of_entity.take(stored)
        nodes = np.flatnonzero(np.bincount(classes.values))
        inside = np.zeros(len(index.classes), np.bool_)
        inside[nodes] = [
            not types.wanted.isdisjoint(index.classes.ancestors(node)) for node in nodes.tolist()
        ]
        listed[: len(stored)] &= classes.lengths() == 0  # a guess counts only where the index gives no class
        listed[classes.rows()[inside[classes.values]]] = True
    others = SearchFilter(categories=only.categories, depth=only.depth, sparql=only.sparql)
    if (only.categories or only.sparql is not None) and (chosen := chosen_entities(view, others)) is not None:
        listed &= np.bincount(census.of_entities(chosen), minlength=census.size) > 0
    return listed


def _leading(view: CorpusView, tally: Tally, listed: Array, rank: str, top: int) -> tuple[Array, Array]:
    referents = np.flatnonzero(listed & (tally.documents > 0))
    if rank == "characteristic":
        scores = characteristic_scores(view, tally, referents)
    else:
        scores = getattr(tally, rank)[referents].astype(np.float64)
    if len(referents) > top:
        kept = scores >= np.partition(scores, -top)[-top]
        referents, scores = referents[kept], scores[kept]
    order = np.lexsort((-tally.mentions[referents], -tally.documents[referents], -scores))[:top]
    return referents[order], scores[order]


def _spreads(view: CorpusView, referents: Array, field: str, allowed: Array) -> list[tuple[ValueCount, ...]]:
    """For each referent, its documents under each value that has any, in the order of the field's values."""
    from ..fields.columns import grouped

    groups = grouped(view, field, allowed)
    rows, places = view.inverted.census.mentioning(referents)
    pairs = np.unique((places.astype(np.int64) << 32 | rows)[allowed[rows]])
    codes = groups.codes.take(pairs & 0xFFFFFFFF)
    cells, counts = np.unique((pairs >> 32 << 32).repeat(codes.lengths()) | codes.values, return_counts=True)
    spreads: list[list[ValueCount]] = [[] for _ in referents]
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        spreads[cell >> 32].append(ValueCount(groups.labels[cell & 0xFFFFFFFF], count))
    return list(map(tuple, spreads))
