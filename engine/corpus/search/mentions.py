"""Find where the hits name the entities of a query or a filter. A corpus keeps no offsets of links."""

from collections.abc import Sequence

import numpy as np

from kbindex import Index
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, offsets_of

from ...text.joined import GAP

_SENSES, _LEAST_SHARE = 20, 0.1  # a name is marked if so many of its links go to the entity
_LEAST_LINKED = 0.02  # of its occurrences, or else it is an everyday word


def mentions_in(index: Index, texts: Sequence[str], entities: Sequence[Array]) -> list[Array]:
    """For each text, the spans of the names of its own sorted entities. One pass matches all the texts."""
    searched = [text if len(own) else "" for text, own in zip(texts, entities, strict=True)]
    if not any(searched):
        return [np.empty((0, 2), np.int64) for _ in texts]
    names, origins = index.names, offsets_of([len(text) + len(GAP) for text in searched])
    matches = names.match(tokenise(GAP.join(searched)))
    senses = names.senses(matches.names, _SENSES)
    owners = senses.owners()
    links = senses.links[np.arange(len(owners)), matches.shapes[owners]]
    is_usual = links >= _LEAST_SHARE * np.bincount(owners, links)[owners]
    is_usual &= names.link_probability(matches.names, matches.shapes)[owners] >= _LEAST_LINKED
    meant, spans = (
        senses.entities[is_usual],
        np.column_stack((matches.starts, matches.ends))[owners[is_usual]],
    )
    bounds = spans[:, 0].searchsorted(origins).tolist()
    return [
        spans[first:end][are_among(meant[first:end], own)] - origin
        for first, end, own, origin in zip(bounds, bounds[1:], entities, origins, strict=False)
    ]


def are_among(values: Array, ordered: Array) -> Array:
    """For the few values of one text, this is quicker than `np.isin`."""
    return np.asarray(ordered.searchsorted(values) < ordered.searchsorted(values, "right"))
