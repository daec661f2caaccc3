"""Choose topics: a text's terms, and the pages that resemble it, vote for the categories above them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from kbindex import Index
from kbindex.names.titles import CONCEPT_MARK
from kbindex.util.arrays import Array

from ..relatedness.caching import cached_on_owner
from ..text.document import Document
from ..text.words import stem
from .ancestry import ancestries
from .fit import encoded_nearness, fits, is_foreign, unqualified
from .mentions import Mentioned
from .profile import SimilarPage, TermProfile
from .taxonomy import Taxonomy

DECAY = 0.5  # of a vote, for each step beyond `levels`
PAGE_VOTES = 5.0  # all pages together, where all terms together have 1
LEAST_TERMS = LEAST_PAGES = 2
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
    found = [each for each in _votes(taxonomy, profile, terms, levels) if len(each.starts) >= LEAST_TERMS]
    sizes = _sizes_of(index)
    for each in found:
        each.votes /= float(1 + sizes[each.category] / (BROAD * index.growth)) ** (0.25 / levels)
    found.sort(key=lambda each: (-each.votes, each.category))
    found = list(islice((each for each in found if _is_assignable(index, each.category)), MOST_CANDIDATES))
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


def _votes(
    taxonomy: Taxonomy, profile: TermProfile, terms: dict[int, Mentioned], levels: int
) -> list[Candidate]:
    found: dict[int, Candidate] = {}
    for entity, shares in _shares(taxonomy, list(terms), levels).items():
        for category, share in shares.items():
            each = found.setdefault(category, Candidate(category))
            each.votes += share * terms[entity].weight
            each.starts[entity] = entity

    pages = {page.entity: page for page in profile.similar_pages()}
    total = sum(page.likeness**2 for page in pages.values())
    for entity, shares in _shares(taxonomy, list(pages), levels).items():
        for category, share in shares.items():
            each = found.setdefault(category, Candidate(category))
            each.votes += PAGE_VOTES * share * pages[entity].likeness ** 2 / total
            each.pages.append(pages[entity])

    used: dict[int, list[int]] = defaultdict(list)  # the terms that each page's text uses
    for entity, term in terms.items():
        words = profile.words_in(*term.offsets[0])
        for page in pages.values():
            if words and words <= page.words:
                used[page.entity].append(entity)
    for each in found.values():
        # One page alone is not enough: it would bring every category that it happens to have.
        if len({*each.starts, *(page.entity for page in each.pages)}) >= LEAST_PAGES:
            for page in each.pages:
                for entity in used[page.entity]:
                    each.starts.setdefault(entity, page.entity)
    return list(found.values())


def _shares(taxonomy: Taxonomy, entities: list[int], levels: int) -> dict[int, dict[int, float]]:
    """For each entity, how much of its vote reaches each category above it."""
    shares = {}
    above = ancestries(taxonomy, [taxonomy.place(entity) for entity in entities])
    for entity, ancestry in zip(entities, above, strict=True):
        steps: dict[int, int] = {}
        for concept, child in ancestry.items():
            steps[concept] = steps.get(child, -1) + 1
        shares[entity] = {
            concept: DECAY ** max(distance - levels, 0)
            for concept, distance in steps.items()
            if concept >= 0 and distance <= levels + 2
        }
    return shares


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


def _repeats(index: Index, worse: Candidate, better: Candidate) -> bool:
    """Whether the names are nearly the same, or the worse is only a broader name for the same terms."""
    a, b = (
        {stem(word, index.manifest.language) for word in _WORD.findall(unqualified(each.label).lower())}
        for each in (worse, better)
    )
    if a and len(a & b) >= OVERLAP * len(a | b):
        return True
    voters, others = ({*each.starts.values(), *(p.entity for p in each.pages)} for each in (worse, better))
    if len(voters & others) < OVERLAP * len(voters):
        return False
    parents = index.categories.parents
    above = parents[better.category]
    return bool(a & b) or worse.category in above or worse.category in parents.take(above).values
