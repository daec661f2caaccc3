"""Trace the parts of a hit's score back to the words of the query and of the hit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, positions

from ...results.keyphrases import Offsets
from ...results.similarity import Explanation, Part
from ...similarity.blend.profile import ProfiledText
from ...similarity.blend.reasons import (
    MOST_ENTITIES_SHOWN,
    Description,
    Explainer,
    Reason,
    matches_of,
    strongest,
)
from ...text.terms import token_keys
from ..storage.accents import plain_keys
from ..storage.snapshot import Snapshot
from .bags import WeightedWords
from .parts import SEARCH_PARTS
from .postings import FULL
from .ranking import PARTS, Ranking


def explain(index: Index, snapshot: Snapshot, ranking: Ranking, row: int, score: float) -> Explanation:
    """Share out the `score` of a row's hit among the parts, and each part among its matches."""
    shares = ranking.parts(np.array([row]))[0]
    parts = tuple(map(Part, PARTS, (shares * (score / (shares.sum() or 1))).tolist()))
    if not ranking.meaning:
        parts = tuple(part for part in parts if part.name not in ("passages", "meaning"))
    saturation = float(ranking.inverted.saturation[row])
    explainers: dict[str, Explainer] = {
        **{part.name: part.explain for part in SEARCH_PARTS},
        "words": partial(_words, ranking.words, saturation, "the same word"),
        "feedback": partial(_words, ranking.feedback, saturation, "a word of the best hits"),
        "neighbours": lambda query, hit: _neighbours(snapshot, ranking, row),
        "passages": partial(_passage, ranking),
        "meaning": lambda query, hit: [Reason(1.0, "the sense of the whole text")],
        "identical": lambda query, hit: [Reason(1.0, "the same text")],
    }
    return Explanation(
        parts, matches_of(index, ranking.query, snapshot.analysis(row).profile, parts, explainers)
    )


def _words(
    bag: WeightedWords, saturation: float, via: str, query: ProfiledText, hit: ProfiledText
) -> Iterator[Reason]:
    in_query, in_hit = _places(query, bag), _places(hit, bag)
    counts = np.minimum(np.bincount(in_hit.ravel(), minlength=len(bag.keys) + 1)[:-1], FULL)

    def describe(at: int) -> Description:
        return via, _offsets(query, in_query == at), _offsets(hit, in_hit == at)

    weights = bag.weights * counts / (counts + saturation)
    return strongest(weights, describe, "more words", MOST_ENTITIES_SHOWN)


def _places(text: ProfiledText, bag: WeightedWords) -> Array:
    """Where in the bag each token stands: one row as it is written, and one without its accents."""
    keys = token_keys(text.terms), plain_keys(text.index, text.document.tokens, text.terms)
    return np.array([positions(bag.keys, spelling) for spelling in keys])


def _offsets(text: ProfiledText, spellings: Array) -> Offsets:
    tokens, chosen = text.document.tokens, spellings.any(axis=0)
    return tuple(zip(tokens.starts[chosen].tolist(), tokens.ends[chosen].tolist(), strict=True))


def _passage(ranking: Ranking, query: ProfiledText, hit: ProfiledText) -> Iterator[Reason]:
    assert ranking.meaning
    yield Reason(
        1.0,
        f"the sense of passage {ranking.meaning.of_passages(hit.profile.features['passages']).argmax() + 1}",
    )


def _neighbours(snapshot: Snapshot, ranking: Ranking, row: int) -> Iterator[Reason]:
    support = ranking.support(row)
    for weight, name in zip(
        support[support > 0].tolist(), snapshot.ids(ranking.seeds[support > 0]), strict=True
    ):
        yield Reason(weight, f"like document {name}")
