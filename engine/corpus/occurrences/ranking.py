"""What is characteristic of some documents: often mentioned in them, dwelt on, and rare elsewhere."""

from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ..search.views import CorpusView
from .census import Tally
from .forms import SEVERAL_WORDS
from .recording import FAMILIAR
from .spelling import is_role

CONCEPT_WEIGHT = 0.5
# Of an unknown name that may be none: one word of no type, or what the index knows but did not link.
DOUBTFUL_WEIGHT = 0.6
UNRESOLVED_WEIGHT = 0.4  # of one word that the index knows: mostly what is left of several linked entities
# Shares of the knowledge base's pages. Links understate a concept, since few pages link "spokesman".
RAREST_NAME, RAREST_CONCEPT = 2e-4, 3e-3
ROLE_SHARE = 0.1  # its texts understate such a word too, as they quote few people
BOILERPLATE_WEIGHT, LEAST_REPEATS = 0.3, 1.1
MOST_REPEATS = 4  # mentions to a document; more come from one long text
_COMMON_CONCEPTS = 1000  # whose words are looked up. Those of the others are rare anyway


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
    for concept, words in _common_concepts(view):
        usual[concept] = max(usual[concept], _share_of_texts(index, words))
    is_long = np.zeros(census.size, np.bool_)
    is_long[census.referents[flags & SEVERAL_WORDS > 0]] = True
    as_familiar = census.whole.form_mentions * (flags & FAMILIAR > 0)
    is_familiar = 2 * np.bincount(census.referents, as_familiar, census.size) >= census.whole.mentions
    is_doubtful = is_familiar | ~(is_long | (census.kinds > 0))
    weights = np.select([is_familiar & ~is_long, is_doubtful], [UNRESOLVED_WEIGHT, DOUBTFUL_WEIGHT], 1.0)
    weights[: len(census.entities)] = 1
    weights[~census.is_name] = CONCEPT_WEIGHT
    # A name of no type that documents hardly ever repeat is most often a heading or other boilerplate.
    is_stock = (census.kinds == 0) & (census.whole.mentions < LEAST_REPEATS * census.whole.documents)
    weights[len(census.entities) :][is_stock[len(census.entities) :]] = BOILERPLATE_WEIGHT
    return usual, weights


def _common_concepts(view: CorpusView) -> Iterator[tuple[int, str]]:
    """Those in the most documents, each with the words of its title."""
    census = view.inverted.census
    concepts = np.flatnonzero(~census.is_name[: len(census.entities)])
    order = np.argsort(-census.whole.documents[concepts], kind="stable")
    for concept in concepts[order[:_COMMON_CONCEPTS]].tolist():
        yield concept, view.index.title(int(census.entities[concept])).replace("_", " ").partition(" (")[0]


def _share_of_texts(index: Index, words: str) -> float:
    if " " not in words and is_role(words, index.manifest.language):
        return ROLE_SHARE
    name = index.names.find(words)
    return (
        0 if name is None else float(index.names.frequency(np.array([name]))[0]) / max(index.terms.texts, 1)
    )
