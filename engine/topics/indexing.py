"""Score a document without its ambiguous terms, choose their senses, and score it again."""

from dataclasses import dataclass, replace
from itertools import islice
from math import sqrt

from ..text.document import Document
from .dag import Dag
from .taxonomy import Taxonomy
from .terms import Term, find_terms

MOST_TERMS = 50
UNSUPPORTED = 0.5  # the support of a sense with no concept above it, so that commonness can still decide


@dataclass(frozen=True, slots=True)
class Indexed:
    taxonomy: Taxonomy
    dag: Dag
    terms: dict[int, Term]  # by entity, the weightiest first
    choices: list[tuple[Term, dict[int, float]]]  # each ambiguous term, with its senses' scores, best first


def index_document(document: Document, excluded: frozenset[int], link_probability: float) -> Indexed:
    taxonomy = Taxonomy(document.index, excluded)
    found = find_terms(document, link_probability)
    usable = (term for term in found if term.is_own or any(map(taxonomy.is_placed, term.senses)))
    terms = list(islice(usable, MOST_TERMS))
    dag = Dag(taxonomy, (entity for term in terms if len(term.senses) == 1 for entity in term.senses))

    chosen: dict[int, Term] = {}
    choices = []
    for term in terms:
        senses = term.senses
        if len(senses) > 1:
            senses = _weigh_senses(taxonomy, dag, term)
            choices.append((term, senses))
        entity = next(iter(senses))
        if entity in chosen:
            chosen[entity] = replace(chosen[entity], offsets=sorted(chosen[entity].offsets + term.offsets))
        elif term.is_own or taxonomy.is_placed(entity):
            chosen[entity] = term
    return Indexed(taxonomy, Dag(taxonomy, chosen) if choices else dag, chosen, choices)


def _weigh_senses(taxonomy: Taxonomy, context: Dag, term: Term) -> dict[int, float]:
    """A sense's support is the importance of the concepts above it. The root keeps commonness second."""
    weights = {}
    for entity, commonness in term.senses.items():
        ancestry = taxonomy.ancestry(*taxonomy.place(entity))
        support = sum(context.scores.get(concept, 0) for concept in ancestry)
        weights[entity] = (support + UNSUPPORTED) * sqrt(commonness)
    total = sum(weights.values())
    return {entity: weights[entity] / total for entity in sorted(weights, key=lambda e: -weights[e])}
