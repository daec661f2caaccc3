"""The default method, from the linker's entities to the result that users get."""

from ..results.topics import ConceptGraph, Keyword, Topic, Topics
from ..text.document import Document
from .dag import Dag
from .mentions import mentioned
from .profile import TermProfile
from .report import graph_of, sense, support
from .taxonomy import Taxonomy
from .voting import Candidate, candidates, distinct


def linked_topics(
    document: Document, excluded: frozenset[int], link_probability: float, levels: int, shown: slice
) -> Topics:
    """The part of each ranking that is `shown`, with the whole graph."""
    index, profile = document.index, TermProfile(document)
    taxonomy, terms = Taxonomy(index, excluded), mentioned(document, profile, link_probability)
    ranked = candidates(document, taxonomy, profile, terms, levels) if terms else []
    chosen = distinct(index, ranked)
    placed = list(filter(taxonomy.is_placed, terms))
    dag = Dag(taxonomy, dict.fromkeys([*placed, *(s for each in chosen for s in each.starts.values())]))

    scores = {taxonomy.place(entity)[0]: terms[entity].weight for entity in placed}
    scores |= {each.category: each.score for each in ranked}
    nodes, edges = graph_of(taxonomy, dag, [scores.get(concept, 0.0) for concept in dag.concepts])
    keywords = [
        Keyword(
            term.text,
            index.uri(entity),
            term.weight,
            index.title(entity),
            nodes[taxonomy.place(entity)[0]].uri if entity in placed else None,
            tuple(term.offsets),
        )
        for entity, term in terms.items()
    ]

    def topic(each: Candidate) -> Topic:
        # The graph drops a step that would close a cycle, and with it the paths through that step.
        starts = {e: start for e, start in each.starts.items() if each.category in dag.ancestries[start]}
        paths = [
            support(terms[e].text, terms[e].offsets, [nodes[c] for c in dag.path(start, each.category)])
            for e, start in starts.items()
        ]
        paths.sort(key=lambda path: len(path.uris))
        return Topic(each.label, taxonomy.describe([each.category])[1][0], each.score, tuple(paths))

    ambiguous = sorted((term for term in terms.values() if len(term.senses) > 1), key=lambda t: t.offsets[0])
    return Topics(
        tuple(found for found in map(topic, chosen) if len(found.paths) > 1)[shown],
        tuple(sorted((node for node in nodes.values() if node.score), key=lambda node: -node.score)[shown]),
        tuple(keywords[shown]),
        tuple(sense(index, term.text, term.offsets, term.senses) for term in ambiguous),
        ConceptGraph(tuple(k for k in keywords if k.concept), tuple(nodes.values()), edges),
    )
