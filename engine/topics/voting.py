"""Choose topics: a text's terms, and the pages that resemble it, vote for the categories above them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

import numpy as np

from kbindex import Index
from kbindex.names.titles import CONCEPT_MARK
from kbindex.util.arrays import Array, run_starts, stable_order

from ..relatedness.caching import cached_on_owner
from ..text.document import Document
from ..text.words import stem
from .ancestry import ancestor_arrays
from .fit import encoded_nearness, fits, is_foreign, unqualified
from .mentions import Mentioned
from .profile import SimilarPage, TermProfile
from .taxonomy import Taxonomy

DECAY = 0.5  # of a vote, for each step beyond `levels`
PAGE_VOTES = 5.0  # all pages together, where all terms together have 1
LEAST_TERMS = 2
MOST_CANDIDATES, MOST_ENCODED = 60, 20
BROAD = 200  # members, in a knowledge base of the sample's size; a category with more loses votes
LEAST_FIT, LEAST_ENCODED_FIT = 0.22, 0.2
LEAST_SCORE = 0.17
LEAST_OF_BEST = 0.3
OVERLAP = 0.6  # of two names, or of two sets of voters, from which the worse topic is redundant

_WORD = re.compile(r"\w{4,}")  # shorter ones are mostly stop words


@dataclass(slots=True)
class Candidate:
    category: int
    votes: float = 0.0
    # For each supporting term, where its path starts: at its own entity, or at a page that uses the term.
    starts: dict[int, int] = field(default_factory=dict)
    pages: list[SimilarPage] = field(default_factory=list)
    label: str = ""
    score: float = 0.0

    @property
    def is_direct(self) -> bool:
        """Whether enough terms lie below it themselves."""
        return sum(term == start for term, start in self.starts.items()) >= LEAST_TERMS


def candidates(
    document: Document, taxonomy: Taxonomy, profile: TermProfile, terms: dict[int, Mentioned], levels: int
) -> list[Candidate]:
    """The categories that several terms support and that fit the text, the best first."""
    index = taxonomy.index
    voted = _most_voted(taxonomy, profile, terms, levels)
    found = list(islice((each for each in voted if _is_assignable(index, each.category)), MOST_CANDIDATES))
    for each, label in zip(found, taxonomy.describe([each.category for each in found])[0], strict=True):
        each.label = label
    # The knowledge base's texts know nothing of a user's own concepts.
    checked = []
    for each in found:
        if profile.has_vector and not index.categories.names[each.category].startswith(CONCEPT_MARK):
            checked.append(each)
        else:
            each.score = each.votes
    _score(document, profile, terms, checked)
    return sorted((each for each in found if each.score >= LEAST_SCORE), key=lambda each: -each.score)


def _score(
    document: Document, profile: TermProfile, terms: dict[int, Mentioned], found: list[Candidate]
) -> None:
    """Weigh the votes by how much of the text supports a category, and by how well its name fits."""
    titles = list(map(document.index.title, terms))
    fitting = []
    for each, fit in zip(
        found, fits(document, profile.vector, [c.label for c in found], titles), strict=True
    ):
        if fit.nearness >= LEAST_FIT and (each.is_direct or not is_foreign(document, fit)):
            support = sum(terms[entity].weight for entity in each.starts)
            merit = each.votes**0.6 * (1 + 2 * fit.presence) / 3 * (1 + support) / 1.5
            fitting.append((merit * fit.nearness**0.6, fit.nearness, each))
    best = sorted(fitting, key=lambda row: -row[0])[:MOST_ENCODED]
    encoded = encoded_nearness(document, [c.label for *_, c in best], [t.text for t in terms.values()])
    for at, (score, nearness, each) in enumerate(best):
        if encoded is None:
            each.score = score
        elif encoded[at] >= LEAST_ENCODED_FIT:
            each.score = score * float(encoded[at] / nearness) ** 0.6


def distinct(index: Index, ranked: list[Candidate]) -> list[Candidate]:
    """Those that are not far behind the best, and say something that no better one says."""
    kept: list[Candidate] = []
    for each in ranked:
        if each.score >= LEAST_OF_BEST * ranked[0].score and not any(_repeats(index, each, k) for k in kept):
            kept.append(each)
    return kept


def _most_voted(
    taxonomy: Taxonomy, profile: TermProfile, terms: dict[int, Mentioned], levels: int
) -> Iterator[Candidate]:
    """The categories that enough terms support, by falling votes. Most get no object, as few are read."""
    index, pages, entities = taxonomy.index, profile.similar_pages(), list(terms)
    used = _terms_used(profile, terms, pages)
    voting = [*entities, *(page.entity for page in pages)]
    voters, above, shares = _shares(taxonomy, voting, levels)
    if not len(voters):
        return
    is_term = voters < len(terms)
    squares = [page.likeness**2 for page in pages]
    weights = np.array([*(term.weight for term in terms.values()), *squares])[voters]
    ballots = np.where(is_term, shares * weights, PAGE_VOTES * shares * weights / (sum(squares) or 1))
    firsts = (opens := run_starts(above)).nonzero()[0]
    categories, ends = above[firsts], np.append(firsts[1:], len(above))

    # The terms that each voter brings, as bits.
    brought = [1 << at for at in range(len(terms))] + [sum(1 << at for at in own) for own in used]
    bits = np.array(brought, np.int64)[voters]
    # One page alone is not enough: it would bring every category that it happens to have.
    sources = np.array(voting)[voters]
    is_backed = np.minimum.reduceat(sources, firsts) < np.maximum.reduceat(sources, firsts)
    support = np.bitwise_count(np.bitwise_or.reduceat(bits, firsts))
    kept = np.flatnonzero(is_backed & (support >= LEAST_TERMS))

    breadth = 1 + _sizes_of(index)[categories[kept]] / (BROAD * index.growth)
    votes = np.bincount(opens.cumsum() - 1, ballots)[kept] / [b ** (0.25 / levels) for b in breadth.tolist()]
    for at in np.argsort(-votes, kind="stable"):
        each = Candidate(int(categories[row := kept[at]]), float(votes[at]))
        for voter in voters[firsts[row] : ends[row]].tolist():
            if voter < len(terms):
                each.starts[entities[voter]] = entities[voter]
                continue
            each.pages.append(pages[voter - len(terms)])
            for term in used[voter - len(terms)]:
                each.starts.setdefault(entities[term], voting[voter])
        yield each


def _terms_used(
    profile: TermProfile, terms: dict[int, Mentioned], pages: list[SimilarPage]
) -> list[list[int]]:
    """For each page, the positions of the terms that its text uses."""
    worded = [
        (at, words) for at, t in enumerate(terms.values()) if (words := profile.words_in(*t.offsets[0]))
    ]
    return [[at for at, words in worded if words <= page.words] for page in pages]


def _shares(taxonomy: Taxonomy, entities: list[int], levels: int) -> tuple[Array, Array, Array]:
    """Each entity's position, a category above it, and the share of its vote that gets there; by category."""
    above, _, distances = ancestor_arrays(taxonomy, [taxonomy.place(entity) for entity in entities])
    rows = np.flatnonzero((above.values >= 0) & (distances <= levels + 2))
    rows = rows[stable_order(above.values[rows])]
    return above.rows()[rows], above.values[rows], DECAY ** np.maximum(distances[rows] - levels, 0)


@cached_on_owner
def _sizes_of(index: Index) -> Array:
    """How many entities each category holds, with those of its children."""
    parents, count = index.categories.parents, len(index.categories)
    own = np.bincount(index.categories.of_entity.values, minlength=count)
    return own + np.bincount(parents.values, own.repeat(parents.lengths().astype(np.int64)), count)


def _is_assignable(index: Index, category: int) -> bool:
    """A vocabulary's groups may lie on a path, but are no topics."""
    name = index.categories.names[category]
    concept = index.find(name) if name.startswith(CONCEPT_MARK) else None
    return concept is None or bool(index.assignable[concept])


@lru_cache(maxsize=4096)
def _stems(label: str, language: str) -> frozenset[str]:
    return frozenset(stem(word, language) for word in _WORD.findall(unqualified(label).lower()))


def _repeats(index: Index, worse: Candidate, better: Candidate) -> bool:
    """Whether the names are nearly the same, or the worse is only a broader name for the same terms."""
    a, b = (_stems(each.label, index.manifest.language) for each in (worse, better))
    if a and len(a & b) >= OVERLAP * len(a | b):
        return True
    voters, others = ({*each.starts.values(), *(p.entity for p in each.pages)} for each in (worse, better))
    if len(voters & others) < OVERLAP * len(voters):
        return False
    parents = index.categories.parents
    above = parents[better.category]
    return bool(a & b) or worse.category in above or worse.category in parents.take(above).values
