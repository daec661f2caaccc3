"""SingleRank (Wan and Xiao, 2008): TextRank with a wide window, and edges that count co-occurrences."""

from .candidates import PhraseCandidates, Ranking
from .cooccurrence import summed_word_ranks

WINDOW = 10


def singlerank(candidates: PhraseCandidates, top: int) -> Ranking:
    """Rank phrases by the sum of their words' ranks."""
    return candidates.best(summed_word_ranks(candidates, WINDOW, weighted=True), top)
