"""Turn links into the mentions that users get, each a name or a concept and with its classes."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ..results.mentions import Alternative, Confidence, Evidence, Mention
from ..text.document import Document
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
            nodes = dict.fromkeys([*own, *(above for node in own for above in classes.ancestors(node))])
            has_kind = bool(class_kinds(index)[list(own)].any())
            self._types[own] = tuple(classes.names[node] for node in nodes), has_kind
        types, has_kind = self._types[own]
        # A title has capitals only where running text would: Gross domestic product, but Bank of England.
        last_word = title.replace(" ", "_").partition("_(")[0].rpartition("_")
        is_common = bool(last_word[0]) and last_word[2].islower()
        is_named = True if has_kind else False if is_common else None
        self[entity] = described = _Description(
            title, index.uri(entity), types, is_named, index.facts.wikidata(entity)
        )
        return described


_descriptions: WeakKeyDictionary[Index, _Descriptions] = WeakKeyDictionary()


def _describe(index: Index, entities: list[int]) -> list[_Description | None]:
    known = _descriptions.setdefault(index, _Descriptions())
    return [None if each == NO_ENTITY else known.get(each) or known.add(index, each) for each in entities]


def are_names(document: Document, links: Links) -> Array:
    """Whether each link is a proper name, by its entity's class and title, or else by ending in a name."""
    from .names import find_names  # loads Numba

    if not len(links):
        return np.zeros(0, np.bool_)
    names, tokens = find_names(document), document.tokens
    proper = ~names.is_vague
    starts, ends = tokens.starts[names.core_firsts[proper]], tokens.ends[names.end_tokens[proper] - 1]
    reach = np.concatenate(([-1], ends + 1))  # a link may take the full stop of "Inc."
    in_name = (reach[starts.searchsorted(links.ends)] >= links.ends).tolist()
    entities = _describe(document.index, links.entities.tolist())
    return np.array(
        [
            written if entity is None or entity.is_named is None else entity.is_named
            for entity, written in zip(entities, in_name, strict=True)
        ]
    )


def mentions(document: Document, links: Links) -> tuple[Mention, ...]:
    """Links as users get them."""
    text = document.text
    rows = zip(
        links.starts.tolist(),
        links.ends.tolist(),
        links.scores.tolist(),
        _describe(document.index, links.entities.tolist()),
        are_names(document, links).tolist(),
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
    known = _descriptions.setdefault(index, _Descriptions())
    fields = (links.verdicts[field].tolist() for field in ("worth", "evidence", "candidates", "senses"))
    explanations = []
    for entity, worth, evidence, candidates, senses in zip(links.entities.tolist(), *fields, strict=True):
        others = [
            Alternative(*(known.get(other) or known.add(index, other))[:2], sense * worth)
            for other, sense in zip(candidates, senses, strict=True)
            if sense and other != entity
        ]
        confidence = None if entity == NO_ENTITY else Confidence(senses[0], worth, Evidence(*evidence))
        explanations.append((confidence, tuple(others)))
    return explanations
