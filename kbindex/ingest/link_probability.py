"""How likely each name is to be a link, for each way of capitalising it."""

import numpy as np

from ..arrays import Array
from ..names.flags import Origin, Shape
from ..names.tokens import tokenise_many
from ..readers.records import Kind
from ..store.columns import Columns
from .filing import tokenised_names
from .occurrences import Occurrences, count_occurrences
from .senses import TITLE_LINKS, name_hashes
from .stage import Job, Output, Report

# What is believed of a name that no text shows: by shape, for one token and for several.
_PRIOR = np.array([[0.15, 0.5, 0.5, 0.5], [0.3, 0.5, 0.6, 0.6]])


def estimate_link_probability(job: Job, output: Output) -> Report:
    occurrences = count_occurrences(job) if job.rows(Kind.ABSTRACTS) else None
    columns, senses = output.column_writer(), job.outputs["senses"].columns()
    stop_words = _stop_words(job)
    done = 0
    for _, bounds in tokenised_names(job):
        names = slice(done, done + len(bounds) - 1)
        prior = _PRIOR[(np.diff(bounds) > 1).astype(np.intp)]
        is_stop_word = np.isin(np.arange(names.start, names.stop), stop_words)
        if occurrences:
            probability = _from_texts(prior, occurrences, names, _ceiling(job, senses, names))
        else:
            probability = _from_inlinks(prior, job, senses, names)
            probability[is_stop_word, Shape.INITIAL] = 0
        probability[is_stop_word, Shape.LOWER] = 0
        columns.append("link-probability", probability.astype(np.float16))
        done = names.stop
    columns.append("name-frequency", occurrences.frequency if occurrences else np.zeros(done, np.uint32))
    return Report({"texts": occurrences.texts if occurrences else 0})


def _stop_words(job: Job) -> Array:
    tokens, bounds = tokenise_many(job.stop_words)
    words = name_hashes(tokens.hashes, bounds[:-1], bounds[1:])
    hashes = Columns(job.outputs["senses"].scratch / "columns")["hashes"]
    names = np.minimum(np.searchsorted(hashes, words), len(hashes) - 1)
    return names[hashes[names] == words]


def _by_name(senses: Columns, names: slice) -> tuple[slice, Array]:
    """The sense rows of some names, and where each name's rows begin among them."""
    offsets = senses["senses-offsets"][names.start : names.stop + 1]
    return slice(offsets[0], offsets[-1]), offsets[:-1] - offsets[0]


def _ceiling(job: Job, senses: Columns, names: slice) -> Array | float:
    """No more pages can link with a name than the anchor counts say, where there are any."""
    if not job.counts["anchors"]:
        return np.inf
    rows, starts = _by_name(senses, names)
    links = np.add.reduceat(senses["sense-links"].reshape(-1, len(Shape))[rows], starts).astype(np.float64)
    links[:, Shape.INITIAL] += links[:, Shape.LOWER]  # at the start of a sentence
    titled = np.bitwise_or.reduceat(senses["sense-origins"][rows], starts) & ~Origin.ANCHOR > 0
    ceiling: Array = links + TITLE_LINKS * titled[:, None]
    return ceiling


def _from_texts(prior: Array, occurrences: Occurrences, names: slice, ceiling: Array | float) -> Array:
    """Of the texts that hold a name, the share whose page links to one of its senses.

    One imagined text smooths each share: a shape leans on the name as a whole, and that on the prior.
    """
    found = occurrences.found[names]
    linked = np.minimum(occurrences.linked[names], ceiling)
    whole = (linked.sum(axis=1, keepdims=True) + prior) / (found.sum(axis=1, keepdims=True) + 1)
    share: Array = (linked + np.minimum(whole, prior)) / (found + 1)
    return share


def _from_inlinks(prior: Array, job: Job, senses: Columns, names: slice) -> Array:
    """With no text, a name is the likelier a link the more its senses are linked to."""
    rows, starts = _by_name(senses, names)
    if job.counts["anchors"]:
        links = senses["sense-links"].reshape(-1, len(Shape))[rows].sum(axis=1)
    else:
        links = job.outputs["links"].columns()["indegree"][senses["senses"][rows]]
    links = np.add.reduceat(links.astype(np.float64), starts)[:, None] + 1
    share: Array = prior * links / (links + job.counts["links"] / job.counts["entities"])
    return share
