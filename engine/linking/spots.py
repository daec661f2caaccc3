"""TagMe's first step: the phrases worth linking, and how common each of their senses is."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.names.flags import Origin
from kbindex.names.matcher import Matches
from kbindex.names.tokens import HAS_LETTER
from kbindex.util.arrays import Array, Ragged, offsets_of
from kbindex.util.jit import kernel

from ..text.document import Document
from .spans import with_given
from .titles import Forms, forms_of

LONGEST_SPOT = 8  # tokens
LEAST_LINK_PROBABILITY = 0.001
LEAST_LINKS = 2  # also what a title is worth
LEAST_COMMONNESS = 0.002
MOST_SENSES = 32
INNER_SPOT_WINS = 5  # times the link probability of the spot around it

_TITLE_LIKE = int(Origin.TITLE | Origin.REDIRECT | Origin.QUALIFIED)


@dataclass(frozen=True, slots=True)
class Spots:
    """Matches in text order. Row `forms[i]` of `senses` holds those of spot `i`, the commonest first."""

    matches: Matches
    link_probability: Array
    is_answer: Array  # as against context for given spans
    forms: Array
    senses: Ragged
    commonness: Array  # beside `senses.values`


def find_spots(document: Document, given: Matches | None) -> Spots:
    """The spots of a text. Given matches are all spots, and displace those that they overlap."""
    index, matches = document.index, _eligible(document)
    is_given = np.zeros(len(matches), np.bool_)
    if given is not None:
        reach = np.maximum.accumulate(np.concatenate(([0], given.ends)))
        is_clear = reach[given.starts.searchsorted(matches.ends)] <= matches.starts
        matches, is_given = with_given(matches.take(is_clear), given)
    link_probability = index.names.link_probability(matches.names, matches.shapes)
    forms = forms_of(index, matches)
    senses, commonness, is_anchor = _common_senses(index, forms)

    rows = (is_anchor[forms.of_match] & ~is_given).nonzero()[0]
    kept = is_given.copy()
    kept[rows] = _survivors(matches.starts[rows], matches.ends[rows], link_probability[rows])
    is_answer = kept if given is None else is_given
    return Spots(
        matches.take(kept), link_probability[kept], is_answer[kept], forms.of_match[kept], senses, commonness
    )


def _eligible(document: Document) -> Matches:
    matches, tokens = document.matches, document.tokens
    letters = offsets_of(tokens.flags & HAS_LETTER)
    firsts = tokens.starts.searchsorted(matches.starts)
    usual = (
        (matches.lengths <= LONGEST_SPOT)
        & (matches.ends - matches.starts > 1)
        & (letters[firsts + matches.lengths] > letters[firsts])
        & (document.index.names.link_probability(matches.names, matches.shapes) >= LEAST_LINK_PROBABILITY)
    )
    return matches.take(usual | document.index.names.is_own(matches.names, matches.shapes))


def _common_senses(index: Index, forms: Forms) -> tuple[Ragged, Array, Array]:
    """The senses that each form keeps, their commonness, and whether TagMe would know the form at all."""
    senses, count = forms.senses, len(forms.titled)
    owners = senses.owners()
    # The prior where links say nothing. A page bears a bare name only if it is likelier than all the rest.
    weights = index.indegree[senses.entities] + 1.0
    has_title = forms.titled >= 0
    weights[forms.titled[has_title]] = np.bincount(owners, weights, count)[has_title]
    is_anchor = np.ones(count, np.bool_)
    if index.manifest.counts["anchors"]:
        links = senses.links.sum(axis=1) + LEAST_LINKS * (senses.origins & _TITLE_LIKE > 0)
        links[links < LEAST_LINKS] = 0
        is_anchor = np.bincount(owners, links, count) > 0
        weights = np.where(is_anchor[owners], links, weights)

    commonness = weights / np.bincount(owners, weights, count)[owners]
    offsets, rows = _commonest(senses.offsets, commonness)
    return Ragged(offsets, senses.entities[rows].astype(np.int64)), commonness[rows], is_anchor


@kernel
def _commonest(offsets: Array, commonness: Array) -> tuple[Array, Array]:
    """The rows that each form keeps, in order. A few names have thousands of senses, too many to sort."""
    bounds, rows = np.zeros(len(offsets), np.int64), np.empty(len(commonness), np.int64)
    for form in range(len(offsets) - 1):
        first = end = bounds[form]
        for row in range(offsets[form], offsets[form + 1]):
            at = end
            if (
                commonness[row] < LEAST_COMMONNESS
                and at > first
                and commonness[row] <= commonness[rows[first]]
            ):
                continue
            while at > first and commonness[rows[at - 1]] < commonness[row]:
                rows[at], at = rows[at - 1], at - 1
            rows[at], end = row, min(end + 1, first + MOST_SENSES)
        while end > first + 1 and commonness[rows[end - 1]] < LEAST_COMMONNESS:
            end -= 1
        bounds[form + 1] = end
    return bounds, rows[: bounds[-1]]


@kernel
def _survivors(starts: Array, ends: Array, link_probability: Array) -> Array:
    """Drop each spot that holds a far likelier one; the rest drop those inside them that are no likelier."""
    kept = np.ones(len(starts), np.bool_)
    for outer in range(len(starts)):
        after, likeliest = outer + 1, 0.0
        while after < len(starts) and starts[after] < ends[outer]:
            if ends[after] <= ends[outer]:
                likeliest = max(likeliest, link_probability[after])
            after += 1
        if likeliest >= INNER_SPOT_WINS * link_probability[outer]:
            kept[outer] = False
            continue
        for inner in range(outer + 1, after):
            if ends[inner] <= ends[outer] and link_probability[inner] <= link_probability[outer]:
                kept[inner] = False
    return kept
