"""TF-IDF of whole phrases: Eq. 1 to 3 of Ghanimi, Namir and Ghanimi, with logarithms to base 2."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from kbindex.errors import QueryError

from ..results.keyphrases import Keyphrase
from ..text.words import Tag, Words
from .candidates import PhraseCandidates, Ranking
from .phrases import Phrase


def tfidf(candidates: PhraseCandidates, top: int) -> Ranking:
    """Rank by tf-idf, with idf from the knowledge base."""
    return candidates.best(candidates.tf / word_count(candidates.document.words) * candidates.idf, top)


def word_count(words: Words) -> int:
    """Without punctuation, and at least 1 so that it can divide."""
    return max(int(np.count_nonzero(words.tags != Tag.PUNCTUATION)), 1)


def tfidf_within(collection: Sequence[tuple[list[Phrase], int]], top: int) -> Iterator[tuple[Keyphrase, ...]]:
    """The same with no knowledge base: idf is counted over documents, given as phrases and word counts."""
    if len(collection) == 1:
        raise QueryError(
            "tfidf cannot tell rare phrases from one document alone; "
            "give two or more, or an index, or choose a method such as singlerank"
        )
    df = Counter(phrase.stems for phrases, _ in collection for phrase in phrases)
    for phrases, length in collection:
        scored = [
            (len(phrase.offsets) / length * math.log2(len(collection) / df[phrase.stems]), phrase)
            for phrase in phrases
        ]
        scored.sort(key=lambda pair: (-pair[0], -len(pair[1].offsets)))
        yield tuple(Keyphrase(phrase.text, score, phrase.offsets, ()) for score, phrase in scored[:top])
