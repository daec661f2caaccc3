"""The entity that a user means by a typed name, judged by the senses that the linker knows."""

import numpy as np

from kbindex import Index
from kbindex.errors import AmbiguousNameError
from kbindex.names.flags import Origin
from kbindex.names.titles import as_uri, without_qualifier

LEAD = 2  # times the weight of the next sense, which a sense needs to be taken without asking
SENSES_OFFERED = 6


def entity_named(index: Index, name: str) -> int:
    """The entity with this title or URI, unless that is a mere link target and the name has a usual sense.

    Raises `AmbiguousNameError` if several senses are likely, and `UnknownEntityError` if there is none.
    """
    exact = index.identify(name)
    if exact is not None and (as_uri(name) or "_" in name or has_page(index, exact)):
        return exact
    senses, weights = weighed_senses(index, name)
    if exact is not None:
        others = [at for at, sense in enumerate(senses) if has_page(index, sense)]
        own = weights[senses.index(exact)] if exact in senses else 0
        # Only a likelier sense displaces the entity that bears the name, even if little is known of that.
        if not others or weights[others[0]] < max(own, weights[0] / LEAD):
            return exact
        senses, weights = [senses[at] for at in others], [weights[at] for at in others]
    if not senses:
        return index.resolve(name)  # which suggests titles
    if len(senses) == 1 or weights[0] >= LEAD * weights[1]:
        return senses[0]
    raise AmbiguousNameError(name, tuple(map(index.title, senses[:SENSES_OFFERED])))


def weighed_senses(index: Index, name: str) -> tuple[list[int], list[float]]:
    """A name's senses, the likeliest first, with their shares of its links and of their own inlinks."""
    senses = index.senses_of(name)
    links, inlinks = senses.links.sum(axis=1), index.indegree[senses.entities] + 1.0
    # Inlinks count only for a sense that is listed under the name, and not for one stray link.
    listed = inlinks * (senses.origins != Origin.ANCHOR)
    weights = links / max(links.sum(), 1) + 0.2 * listed / max(listed.sum(), 1)
    weights *= inlinks**0.25  # with no context, people mean the better known
    if name.isupper():
        weights *= [
            LEAD**2 if _initials(index.title(sense)) == name else 1 for sense in senses.entities.tolist()
        ]
    order = np.argsort(-weights, kind="stable")
    return senses.entities[order].tolist(), weights[order].tolist()


def _initials(title: str) -> str:
    """Of the words before any qualifier, less short ones in lower case, such as "of" and "and"."""
    words = without_qualifier(title).split("_")
    return "".join(word[0] for word in words if word[:1].isupper() or len(word) > 3).upper()


def has_page(index: Index, entity: int) -> bool:
    """Whether the index knows more of an entity than that some pages link to its title."""
    return bool(
        entity >= len(index.titles)
        or len(index.outlinks[entity])
        or index.page_ids[entity]
        or index.facts.wikidata(entity)
        or len(index.classes.of_entity[entity])
        or len(index.categories.of_entity[entity])
        or index.terms.of_entity(np.array([entity])).any()
    )
