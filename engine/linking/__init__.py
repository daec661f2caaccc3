"""Find the entities that a text names: Lookup Entity, TagMe, and their union."""

from collections.abc import Sequence

import numpy as np

from kbindex.errors import QueryError

from ..results.mentions import LookupMention, Mention
from ..text.document import Document
from .links import NO_ENTITY, Links, union

__all__ = ["DEFAULT_LINKER", "LINKERS", "NO_ENTITY", "Links", "link", "lookup", "mentions"]

LINKERS = ("lookup", "tagme", "le-tagme")
DEFAULT_LINKER = "tagme"
LEAST_RHO = 0.11

# The linkers are imported where they are used, since they load Numba and the command line needs these names.


def link(
    document: Document,
    linker: str,
    spans: Sequence[tuple[int, int]] | None = None,
    threshold: float | None = None,
) -> Links:
    """Link a text, or only the given spans, each of which then gets an entity or `NO_ENTITY`.

    Answers that score under `threshold` are dropped. Without one, only TagMe's own spots are cut.
    """
    if linker not in LINKERS:
        raise QueryError(f"{linker!r} is not a linker; choose one of {', '.join(LINKERS)}")
    from .lookup_entity import lookup_links
    from .spans import given_spans
    from .tagme import tagme_links

    given = None if spans is None else given_spans(document, spans)
    matches = given.matches if given else None
    answers = []
    if linker != "lookup":
        links = tagme_links(document, matches)
        cut = threshold if threshold is not None else 0 if given else LEAST_RHO
        answers.append(links.take(links.scores >= cut))
    if linker != "tagme":
        links = lookup_links(document, matches)
        answers.append(links.take(links.scores >= (threshold or 0)))
    if given:
        count = len(given.starts)
        answers.append(Links(given.starts, given.ends, np.full(count, NO_ENTITY), np.zeros(count)))
    return union(*answers)


def lookup(document: Document) -> tuple[LookupMention, ...]:
    """The main entities of a text, each with the entities inside it as children."""
    from .lookup_entity import main_entities

    return main_entities(document)


def mentions(document: Document, links: Links) -> tuple[Mention, ...]:
    index, text, entities = document.index, document.text, links.entities.tolist()
    names: dict[int, tuple[str | None, str | None]] = {
        entity: (None, None) if entity == NO_ENTITY else (index.title(entity), index.uri(entity))
        for entity in set(entities)
    }
    rows = zip(links.starts.tolist(), links.ends.tolist(), entities, links.scores.tolist(), strict=True)
    return tuple(
        Mention(start, end, text[start:end], *names[entity], score) for start, end, entity, score in rows
    )
