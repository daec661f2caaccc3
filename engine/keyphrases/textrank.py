"""TextRank (Mihalcea and Tarau, 2004): PageRank on the unweighted graph of adjacent words.

The paper joins the best third of the words into an unordered set of phrases. To give any number of phrases
in order, each candidate gets the sum of its words' ranks instead.
"""

from .candidates import PhraseCandidates, Ranking
from .cooccurrence import summed_word_ranks

WINDOW = 2


def textrank(candidates: PhraseCandidates, top: int) -> Ranking:
    """Rank phrases by the sum of their words' ranks."""
    return candidates.best(summed_word_ranks(candidates, WINDOW, weighted=False), top)
