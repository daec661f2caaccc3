"""Find the entities that a text names: the context linker, and the paper's Lookup Entity and TagMe."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kbindex import Index
from kbindex.errors import check_choice

from ..options.text import LINKERS, LinkOptions
from ..results.mentions import LookupMention
from ..text.document import Document
from .describing import are_names, mentions
from .links import LEAST_NAME_SCORE, NO_ENTITY, Links, union
from .types import TypeFilter
from .unknown import unknown_names, with_unknown

if TYPE_CHECKING:
    from .spans import GivenSpans

__all__ = [
    "NO_ENTITY",
    "TAGGING_LINKERS",
    "Linker",
    "Links",
    "TypeFilter",
    "are_names",
    "link",
    "lookup",
    "mentions",
    "unknown_names",
    "without_doubtful_names",
]

TAGGING_LINKERS = ("lookup", "le-tagme")  # these need spaCy
LEAST_RHO = 0.11
LEAST_SCORE, LEAST_GIVEN_SCORE = 0.25, 0.1  # of the context linker

# The linkers are imported where they are used, since they load Numba and the command line needs these names.


class Linker:
    """Links documents under one choice of options, which are checked against the index once."""

    def __init__(self, index: Index, options: LinkOptions) -> None:
        self._options = options
        self._types = TypeFilter.of(index, options.types, options.exclude_types)
        self.needs_words = options.linker in TAGGING_LINKERS

    def __call__(self, document: Document, spans: Sequence[tuple[int, int]] | None = None) -> Links:
        options, is_given = self._options, spans is not None
        links = self._links(document, spans, self._types)
        if options.only:
            kept = are_names(document, links) == (options.only == "names")
            emptied = np.where(kept, links.entities, NO_ENTITY)
            links = replace(links, entities=emptied) if is_given else links.take(kept)
        if not options.unknown or options.only == "concepts":
            return links
        # A name is not unknown just because its link was filtered out.
        unknown = unknown_names(document, self._links(document, spans, None))
        if self._types and unknown.guesses is not None:
            unknown = unknown.take(self._types.passes_guessed(document.index, unknown.guesses["type"]))
        return with_unknown(links, unknown, is_given)

    def _links(
        self, document: Document, spans: Sequence[tuple[int, int]] | None, types: TypeFilter | None
    ) -> Links:
        linker, threshold = self._options.linker, self._options.threshold
        links = link(document, linker, spans, threshold, types)
        is_default = linker == "context" and threshold is None and spans is None
        return without_doubtful_names(document, links) if is_default else links


def without_doubtful_names(document: Document, links: Links) -> Links:
    """Apply the higher cut for names. A capital that only opens a sentence misleads as much, and counts."""
    rows = zip(links.starts.tolist(), links.scores.tolist(), strict=True)
    kept = [score >= LEAST_NAME_SCORE or not document.text[start].isupper() for start, score in rows]
    return links if all(kept) else links.take(np.array(kept))


def link(
    document: Document,
    linker: str,
    spans: Sequence[tuple[int, int]] | None = None,
    threshold: float | None = None,
    types: TypeFilter | None = None,
) -> Links:
    """Link a text, or only the given spans, each of which then gets an entity or `NO_ENTITY`.

    Answers that score under `threshold`, by default the linker's own, or that fail `types` are dropped.
    """
    check_choice("linker", linker, LINKERS)
    from .spans import given_spans

    find = _context_links if linker == "context" else partial(_paper_links, linker)
    if spans is not None:
        return find(document, given_spans(document, spans), threshold, types)
    key = linker, LEAST_SCORE if linker == "context" and threshold is None else threshold, types
    if key not in document.links:
        document.links[key] = find(document, None, threshold, types)
    links: Links = document.links[key]
    return links


def _context_links(
    document: Document, given: "GivenSpans | None", threshold: float | None, types: TypeFilter | None
) -> Links:
    from .context.linker import context_links

    if threshold is None:
        threshold = LEAST_GIVEN_SCORE if given else LEAST_SCORE
    links = context_links(document, given, threshold)
    if types is None:
        return links
    passes = types.passes(document.index, links.entities)
    if given:
        return replace(links, entities=np.where(passes, links.entities, NO_ENTITY))
    return links.take(passes)


def _paper_links(
    linker: str,
    document: Document,
    given: "GivenSpans | None",
    threshold: float | None,
    types: TypeFilter | None,
) -> Links:
    from .lookup_entity import lookup_links
    from .tagme import tagme_links

    matches = given.matches if given else None
    answers = []
    if linker != "lookup":
        links = tagme_links(document, matches)
        usual = 0 if given else LEAST_RHO
        answers.append(links.take(links.scores >= (usual if threshold is None else threshold)))
    if linker != "tagme":
        links = lookup_links(document, matches)
        answers.append(links.take(links.scores >= (threshold or 0)))
    if types is not None:
        answers = [links.take(types.passes(document.index, links.entities)) for links in answers]
    if given:
        count = len(given.starts)
        answers.append(Links(given.starts, given.ends, np.full(count, NO_ENTITY), np.zeros(count)))
    return union(*answers)


def lookup(document: Document) -> tuple[LookupMention, ...]:
    """The main entities of a text, each with the entities inside it as children."""
    from .lookup_entity import main_entities

    return main_entities(document)
