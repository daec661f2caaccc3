"""How likely each name is to be a link, for each way of capitalising it."""

import numpy as np

from ..names.flags import Shape
from ..names.tokens import tokenise_many
from ..store.columns import Columns
from ..util.arrays import Array, positions
from ..util.scale import growth_of
from .occurrences import NameOccurrences, count_occurrences
from .senses import BATCH, TITLE_LINKS, name_columns, name_hashes
from .stage import BuildState, Output, Report
from .texts import text_kind

# The prior for a name that occurs in no text: by shape, for one token and for several.
_PRIOR = np.array([[0.15, 0.5, 0.5, 0.5], [0.3, 0.5, 0.6, 0.6]])
_NEVER_AN_ANCHOR = 0.4  # of the prior
_TRUSTED_ANCHORS = 3


def estimate_link_probability(state: BuildState, output: Output) -> Report:
    occurrences = count_occurrences(state) if state.rows(text_kind(state)) else None
    columns, senses = output.column_writer(), state.outputs["senses"].columns()
    stop_words, growth = _stop_words(state), growth_of(state.counts["linking_pages"])
    size, bounds = state.counts["names"], name_columns(state)["tokens-offsets"]
    for first in range(0, size, BATCH):
        names = slice(first, min(first + BATCH, size))
        prior = _PRIOR[(np.diff(bounds[first : names.stop + 1]) > 1).astype(np.intp)]
        is_stop_word = np.isin(np.arange(names.start, names.stop), stop_words)
        if occurrences:
            probability = _from_texts(prior, occurrences, names, _anchors(state, senses, names), growth)
        else:
            probability = _from_inlinks(prior, state, senses, names)
            probability[is_stop_word, Shape.INITIAL] = 0
        probability[is_stop_word, Shape.LOWER] = 0
        columns.append("link-probability", probability.astype(np.float16))
    columns.append("name-frequency", occurrences.frequency if occurrences else np.zeros(size, np.uint32))
    return Report({"texts": occurrences.texts if occurrences else 0})


def _stop_words(state: BuildState) -> Array:
    tokens, bounds = tokenise_many(state.stop_words)
    words = name_hashes(tokens.hashes, bounds[:-1], bounds[1:])
    return positions(name_columns(state)["hashes"], words)


def _by_name(senses: Columns, names: slice) -> tuple[slice, Array]:
    """The sense rows of some names, and where each name's rows begin among them."""
    offsets = senses["senses-offsets"][names.start : names.stop + 1]
    return slice(offsets[0], offsets[-1]), offsets[:-1] - offsets[0]


def _anchors(state: BuildState, senses: Columns, names: slice) -> Array | None:
    """How many pages link with each name in each shape, if the dumps say."""
    if not state.counts["anchors"]:
        return None
    rows, starts = _by_name(senses, names)
    links = np.add.reduceat(senses["sense-links"].reshape(-1, len(Shape))[rows], starts).astype(np.float64)
    links[:, Shape.INITIAL] += links[:, Shape.LOWER]  # at the start of a sentence
    return links


def _from_texts(
    prior: Array, occurrences: NameOccurrences, names: slice, anchors: Array | None, growth: float
) -> Array:
    """Of the texts that hold a name, the share whose page uses it as an anchor.

    An imagined text pulls each share towards the prior, or towards the name's other shapes if they are
    lower. Abstracts show no anchors, so there a link to one of the name's senses stands in, and each
    of the name's first few anchors pulls the share towards the prior once more. Counts are divided by
    `growth`, so that these pulls are as strong in a large index as in a small one.
    """
    found, linked, trusted = (
        occurrences.found[names] / growth,
        occurrences.linked[names] / growth,
        np.zeros(1),
    )
    if anchors is not None and not occurrences.exact:
        # A page may link to a sense by another name, but no more pages use this one than its anchors say.
        linked = np.minimum(linked, anchors / growth + TITLE_LINKS)
        trusted = np.minimum(anchors / growth, _TRUSTED_ANCHORS)
    if anchors is not None:
        prior = prior * np.where(anchors.any(axis=1, keepdims=True), 1, _NEVER_AN_ANCHOR)
    found_otherwise = found.sum(axis=1, keepdims=True) - found
    linked_otherwise = linked.sum(axis=1, keepdims=True) - linked
    expected = np.minimum((linked_otherwise + prior) / (found_otherwise + 1), prior)
    share: Array = (linked + expected + trusted * prior) / (found + 1 + trusted)
    return share


def _from_inlinks(prior: Array, state: BuildState, senses: Columns, names: slice) -> Array:
    """With no text, a name is the likelier a link the more its senses are linked to."""
    rows, starts = _by_name(senses, names)
    if state.counts["anchors"]:
        links = senses["sense-links"].reshape(-1, len(Shape))[rows].sum(axis=1)
    else:
        links = state.outputs["links"].columns()["indegree"][senses["senses"][rows]]
    links = np.add.reduceat(links.astype(np.float64), starts)[:, None] + 1
    share: Array = prior * links / (links + state.counts["links"] / state.counts["entities"])
    return share
