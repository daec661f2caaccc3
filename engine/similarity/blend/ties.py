"""Judge which words, and which ties between words, a reader would accept as a reason."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from kbindex.names.titles import without_qualifier
from kbindex.util.arrays import Array

from ...results.keyphrases import Offsets
from .profile import ProfiledText
from .reasons import MOST_ENTITIES_SHOWN, Reason

_LEAST_LIKENESS = 0.5  # of two phrases to the encoder
_LEAST_COSINE = 0.75  # of two words' vectors, where there is no encoder
_MOST_JUDGED = 16

Ends = tuple[Offsets, Offsets]  # in the first text and in the second


def are_close(a: ProfiledText, b: ProfiledText, in_a: Offsets, in_b: Offsets) -> bool:
    """Whether two phrases are the same or near in meaning."""
    first, second = a.rows_in(in_a), b.rows_in(in_b)
    if not len(first) or not len(second):
        return False
    if np.array_equal(a.terms.keys[first], b.terms.keys[second]):
        return True
    if a.document.content.language or b.document.content.language:
        return False  # words of another language are near in their spelling alone
    if (encoder := a.index.encoder) is not None:
        return bool(encoder.likeness(a.vector_of(in_a) @ b.vector_of(in_b)) >= _LEAST_LIKENESS)
    vectors = a.index.terms.vectors
    return bool((vectors(a.terms.ids[first]) @ vectors(b.terms.ids[second]).T).max() >= _LEAST_COSINE)


def names_both(a: ProfiledText, b: ProfiledText, entity: int) -> bool:
    """Whether a go-between is specific to two texts: each has every word of its title."""
    title = a.terms_of(without_qualifier(a.index.title(entity)).replace("_", " "))
    return len(title) > 0 and all(np.isin(title, text.terms.keys).all() for text in (a, b))


def close_ties(
    a: ProfiledText, b: ProfiledText, weights: Array, ends: list[Ends], via: Callable[[int], str], rest: str
) -> Iterator[Reason]:
    """The heaviest pairs of close phrases, each once and described by its heaviest row, then the `rest`."""
    groups = defaultdict(list)
    for row in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)].tolist():
        groups[ends[row]].append(row)
    shown, others = 0, []
    for rank, (pair, rows) in enumerate(sorted(groups.items(), key=lambda group: -weights[group[1]].sum())):
        weight = float(weights[rows].sum())
        if rank < _MOST_JUDGED and shown < MOST_ENTITIES_SHOWN and are_close(a, b, *pair):
            shown += 1
            yield Reason(weight, via(rows[0]), *pair)
        else:
            others.append((weight, rows[0], pair))
    if others:
        behind = (Reason(weight, via(row), *pair) for weight, row, pair in others)
        yield Reason(sum(weight for weight, _, _ in others), rest, behind=behind)
