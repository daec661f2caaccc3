"""What is characteristic of some documents: often mentioned in them, dwelt on, and rare elsewhere."""

import numpy as np

from kbindex.util.arrays import Array

from ..search.views import CorpusView
from .census import Tally
from .forms import SEVERAL_WORDS
from .recording import FAMILIAR

CONCEPT_WEIGHT = 0.5
# Of an unknown name that may be none: one word of no type, or what the index knows but did not link.
DOUBTFUL_WEIGHT = 0.6
# Shares of the knowledge base's pages. Links understate a concept, since few pages link "spokesman".
RAREST_NAME, RAREST_CONCEPT = 2e-4, 3e-3
BOILERPLATE_WEIGHT, LEAST_REPEATS = 0.3, 1.1
MOST_REPEATS = 4  # mentions to a document; more come from one long text


def characteristic_scores(view: CorpusView, tally: Tally, referents: Array) -> Array:
    """Against the knowledge base's links and, for a part of the corpus, against the rest of it too."""
    census = view.inverted.census
    usual, weights = view.kept("usual shares", lambda: _priors(view))
    documents = tally.documents[referents]
    share = documents / tally.size
    repeats = np.minimum((tally.mentions[referents] + 1) / (documents + 1), MOST_REPEATS)
    surprise = np.log1p(share / usual[referents])
    scores: Array = weights[referents] * np.log1p(documents) * surprise * np.sqrt(repeats)
    if others := census.whole.size - tally.size:
        # Half a document more elsewhere keeps a single mention from seeming proof.
        elsewhere = (census.whole.documents[referents] - documents + 0.5) / (others + 0.5)
        scores *= (share / (share + elsewhere)) ** 3
    return scores


def _priors(view: CorpusView) -> tuple[Array, Array]:
    index, census = view.index, view.inverted.census
    usual, flags = np.where(census.is_name, RAREST_NAME, RAREST_CONCEPT), census.column("flags")
    usual[: len(census.entities)] += index.indegree[census.entities] / max(index.linking_pages, 1)
    is_sure = census.kinds > 0
    is_sure[census.referents[flags & SEVERAL_WORDS > 0]] = True
    as_familiar = census.whole.form_mentions * (flags & FAMILIAR > 0)
    is_sure &= 2 * np.bincount(census.referents, as_familiar, census.size) < census.whole.mentions
    is_sure[: len(census.entities)] = True
    weights = np.where(census.is_name, np.where(is_sure, 1, DOUBTFUL_WEIGHT), CONCEPT_WEIGHT)
    # A name of no type that documents hardly ever repeat is most often a heading or other boilerplate.
    is_stock = (census.kinds == 0) & (census.whole.mentions < LEAST_REPEATS * census.whole.documents)
    weights[len(census.entities) :][is_stock[len(census.entities) :]] = BOILERPLATE_WEIGHT
    return usual, weights
