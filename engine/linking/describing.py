"""Turn links into the mentions that users get, each a name or a concept and with its classes."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.names.titles import without_qualifier
from kbindex.store.inheritance import inherited_names
from kbindex.util.arrays import Array

from ..relatedness.caching import cached_on_owner
from ..results.mentions import Alternative, Confidence, Evidence, Mention
from ..text.document import Document
from ..text.joined import JoinedTexts
from .links import NO_ENTITY, Links
from .types import KIND_CLASSES, class_kinds

_MOST_REMEMBERED = 100_000  # entities of one index


class _Description(NamedTuple):
    title: str
    uri: str
    types: tuple[str, ...]
    is_named: bool | None  # None where only the text can tell
    wikidata: str | None


class _Descriptions(dict[int, _Description]):
    """What was looked up of an index's entities, since the same ones recur from text to text."""

    def __init__(self) -> None:
        self._types: dict[tuple[int, ...], tuple[tuple[str, ...], bool]] = {}

    def add(self, index: Index, entity: int) -> _Description:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        classes, title = index.classes, index.title(entity)
        own = tuple(classes.of_entity[entity].tolist())
        if own not in self._types:
            has_kind = bool(class_kinds(index)[list(own)].any())
            self._types[own] = inherited_names(classes, entity), has_kind
        types, has_kind = self._types[own]
        # A title has capitals only where running text would: Gross domestic product, but Bank of England.
        last_word = without_qualifier(title.replace(" ", "_")).rpartition("_")
        is_common = bool(last_word[0]) and last_word[2].islower()
        is_named = True if has_kind else False if is_common else None
        self[entity] = described = _Description(
            title, index.uri(entity), types, is_named, index.facts.wikidata(entity)
        )
        return described


@cached_on_owner
def _known(index: Index) -> _Descriptions:
    return _Descriptions()  # it holds no reference to the index, which would make a cycle


def _describe(index: Index, entities: list[int]) -> list[_Description | None]:
    known = _known(index)
    return [None if each == NO_ENTITY else known.get(each) or known.add(index, each) for each in entities]


def are_names(document: Document, links: Links) -> Array:
    """Whether each link is a proper name, by its entity's class and title, or else by ending in a name."""
    return np.array(_are_names(document, links, _describe(document.index, links.entities.tolist())), np.bool_)


def _are_names(document: Document, links: Links, entities: list[_Description | None]) -> list[bool]:
    found = []
    for entity, end in zip(entities, links.ends.tolist(), strict=True):
        if entity is None or entity.is_named is None:
            starts, reach = document.batch.once(_proper_names)
            end += document.batch.origins[document.number]
            found.append(reach[bisect_left(starts, end)] >= end)
        else:
            found.append(entity.is_named)
    return found


def _proper_names(batch: JoinedTexts) -> tuple[list[int], list[int]]:
    """Where each starts, and how far the one before it reaches."""
    from .names import joined_names  # loads Numba

    joined, tokens = batch.once(joined_names), batch.tokens
    proper = ~joined.names.is_vague
    starts = tokens.starts[(joined.text_firsts + joined.names.core_firsts)[proper]]
    ends = tokens.ends[(joined.text_firsts + joined.names.end_tokens)[proper] - 1]
    return starts.tolist(), [-1, *(ends + 1).tolist()]  # a link may take the full stop of "Inc."


def mentions(document: Document, links: Links) -> tuple[Mention, ...]:
    """Links as users get them."""
    text, entities = document.text, _describe(document.index, links.entities.tolist())
    rows = zip(
        links.starts.tolist(),
        links.ends.tolist(),
        links.scores.tolist(),
        entities,
        _are_names(document, links, entities),
        _explanations(document.index, links),
        [(0, 0, 0)] * len(links) if links.guesses is None else links.guesses.tolist(),
        strict=True,
    )
    found = []
    for start, end, score, entity, is_name, (confidence, others), (guess, full_start, full_end) in rows:
        title = uri = name = wikidata = None
        if entity:
            title, uri, types, _, wikidata = entity
        else:
            types = (KIND_CLASSES[guess],) if guess else ()
            name = " ".join(text[full_start:full_end].split()) or None
            score = score if links.verdicts is None else 0.0
        kind = "name" if is_name or name else "concept"
        found.append(
            Mention(
                start,
                end,
                text[start:end],
                title,
                uri,
                score,
                confidence,
                others,
                None,
                kind,
                types,
                name,
                wikidata,
            )
        )
    return tuple(found)


def _explanations(index: Index, links: Links) -> list[tuple[Confidence | None, tuple[Alternative, ...]]]:
    """The parts of each score and the other candidates, which only the context linker gives."""
    if links.verdicts is None:
        return [(None, ())] * len(links)
    known = _known(index)
    fields = (links.verdicts[field].tolist() for field in ("worth", "evidence", "candidates", "senses"))
    explanations = []
    for entity, worth, evidence, candidates, senses in zip(links.entities.tolist(), *fields, strict=True):
        others = []
        for rank, sense in enumerate(senses):
            if sense and (other := candidates[rank]) != entity:
                described = known.get(other) or known.add(index, other)
                others.append(Alternative(described.title, described.uri, sense * worth))
        confidence = None if entity == NO_ENTITY else Confidence(senses[0], worth, Evidence(*evidence))
        explanations.append((confidence, tuple(others)))
    return explanations
