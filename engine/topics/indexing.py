"""Score a document without its ambiguous terms, choose their senses, and score it again."""

from dataclasses import dataclass, replace
from itertools import islice, repeat
from math import sqrt

from ..text.document import Document
from .ancestry import Ancestry, ancestries
from .dag import Dag
from .taxonomy import Taxonomy
from .terms import Term, find_terms

MOST_TERMS = 50
FEWEST_TERMS = 5  # a short text keeps so many, though they are everyday words
LEAST_LINK_PROBABILITY = 0.01  # a link probability under which no repetition makes a term
UNSUPPORTED = 0.5  # the support of a sense with no concept above it, so that commonness can still decide


@dataclass(frozen=True, slots=True)
class Indexed:
    """A document's terms, with their senses chosen and their concepts scored."""

    taxonomy: Taxonomy
    dag: Dag
    terms: dict[int, Term]  # by entity, the weightiest first
    unplaced: dict[int, Term]  # those that have no category, and so are not in the DAG
    choices: list[tuple[Term, dict[int, float]]]  # each ambiguous term, with its senses' scores, best first


def index_document(document: Document, excluded: frozenset[int], link_probability: float) -> Indexed:
    """Find the terms that weigh at least `link_probability`, and build their DAG."""
    taxonomy = Taxonomy(document.index, excluded)
    if not document.index.manifest.counts["texts"]:  # then link probability is a guess, fit only to rank by
        link_probability = 0
    found = find_terms(document, min(LEAST_LINK_PROBABILITY, link_probability))

    def is_weighty(term: Term) -> bool:
        return term.is_own or term.weight >= link_probability

    def is_placed(term: Term) -> bool:
        return term.is_own or any(map(taxonomy.is_placed, term.senses))

    terms = list(islice(filter(is_placed, found), MOST_TERMS))
    terms[FEWEST_TERMS:] = filter(is_weighty, terms[FEWEST_TERMS:])
    dag = Dag(taxonomy, (entity for term in terms if len(term.senses) == 1 for entity in term.senses))
    terms += [term for term in found[:MOST_TERMS] if is_weighty(term) and not is_placed(term)]

    ambiguous = [entity for term in terms if len(term.senses) > 1 for entity in term.senses]
    above = dict(zip(ambiguous, ancestries(taxonomy, list(map(taxonomy.place, ambiguous))), strict=True))

    placed: dict[int, Term] = {}
    unplaced: dict[int, Term] = {}
    choices = []
    for term in terms:
        senses = term.senses
        if len(senses) > 1:
            senses = _weigh_senses(term, above, dag)
            choices.append((term, senses))
        entity = next(iter(senses))
        group = placed if term.is_own or entity in placed or taxonomy.is_placed(entity) else unplaced
        if (earlier := group.get(entity)) is not None:
            term = replace(earlier, offsets=sorted(earlier.offsets + term.offsets))
        group[entity] = term
    return Indexed(taxonomy, Dag(taxonomy, placed) if choices else dag, placed, unplaced, choices)


def _weigh_senses(term: Term, above: dict[int, Ancestry], context: Dag) -> dict[int, float]:
    """A sense's support is the importance of the concepts above it. Commonness counts for less."""
    weights = {}
    for entity, commonness in term.senses.items():
        support = sum(map(context.scores.get, above[entity], repeat(0)))
        weights[entity] = (support + UNSUPPORTED) * sqrt(commonness)
    total = sum(weights.values())
    return {entity: weights[entity] / total for entity in sorted(weights, key=lambda e: -weights[e])}
