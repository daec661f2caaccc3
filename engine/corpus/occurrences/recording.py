"""The mentions of one document, as they are stored: a line for each way in which it writes each thing."""

from collections import Counter
from typing import NamedTuple, Self

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...linking import LEAST_SCORE, NO_ENTITY, Links, are_names, link, unknown_names, without_doubtful_names
from ...linking.names import find_names
from ...linking.types import class_kinds
from ...options.text import DEFAULT_LINKER
from ...relatedness.caching import cached_on_owner
from ...similarity.blend.profile import LEAST_CONFIDENCE
from ...text.document import Document
from .spelling import spelling_of

KINDS = 15  # the bits of `PERSON`, `PLACE`, `ORGANISATION` and `WORK`
NAME, FAMILIAR = 16, 32  # not a concept; an unknown name of one word, by which the index knows other things


class Form(NamedTuple):
    """One way of writing an entity or an unknown name."""

    entity: int
    flags: int
    written: str
    name: str  # a linked name's title, or the document's fullest form of an unknown name

    @classmethod
    def of(cls, line: str) -> Self:
        entity, flags, written, name = line.split("\t")
        return cls(int(entity), int(flags), written, name or written)


def default_links(document: Document) -> Links:
    """What `link` gives by default, cut from the links that the profile needs anyway."""
    links = link(document, DEFAULT_LINKER, threshold=LEAST_CONFIDENCE)
    return without_doubtful_names(document, links.take(links.scores >= LEAST_SCORE))


def recorded(document: Document, links: Links) -> bytes:
    """Each line is a count, a tab, and what `Form.of` reads."""
    counts = Counter(_linked(document, links) + _unknown(document, links))
    lines = (
        f"{count}\t{entity}\t{flags}\t{written}\t{'' if name == written else name}"
        for (entity, flags, written, name), count in counts.items()
    )
    return "\n".join(lines).replace("\0", " ").encode(errors="replace")


def counted_lines(data: bytes) -> list[list[str]]:
    """The count and the form in each line."""
    return [line.split("\t", 1) for line in data.decode().split("\n")] if data else []


def _linked(document: Document, links: Links) -> list[tuple[int, int, str, str]]:
    index, found = document.index, []
    rows = zip(
        links.entities.tolist(),
        _texts(document, links.starts, links.ends),
        are_names(document, links).tolist(),
        _guessed_kinds(document, links),
        strict=True,
    )
    for entity, written, is_name, guess in rows:
        if is_name:
            classes = index.classes.of_entity[entity]
            kind = int(class_kinds(index)[classes[0]]) if len(classes) else guess
            title = index.title(entity).partition("_(")[0].replace("_", " ")
            found.append((entity, NAME | kind, written, " ".join(title.split())))
        else:
            found.append((entity, 0, written, written))
    return found


def _guessed_kinds(document: Document, links: Links) -> list[int]:
    """For the links that are whole names, the guessed type. It serves where the index has no class."""
    names, tokens = find_names(document), document.tokens
    whole = zip(
        tokens.starts[names.core_firsts].tolist(), tokens.ends[names.core_ends - 1].tolist(), strict=True
    )
    kinds = dict(zip(whole, names.types.tolist(), strict=True))
    return [kinds.get(span, 0) for span in zip(links.starts.tolist(), links.ends.tolist(), strict=True)]


def _unknown(document: Document, links: Links) -> list[tuple[int, int, str, str]]:
    unknown, index, found = unknown_names(document, links), document.index, []
    if (guesses := unknown.guesses) is None or not len(unknown):
        return []
    blocked = _blocked(index)
    rows = zip(
        _texts(document, unknown.starts, unknown.ends),
        _texts(document, guesses["full_start"], guesses["full_end"]),
        guesses["type"].tolist(),
        strict=True,
    )
    for written, fullest, kind in rows:
        if blocked and not blocked.isdisjoint(spelling_of(each).core for each in (written, fullest)):
            continue
        name = written if _are_namesakes(written, fullest) else fullest
        is_familiar = " " not in name and index.names.find(name) is not None
        found.append((NO_ENTITY, NAME | kind | FAMILIAR * is_familiar, written, name))
    return found


def _are_namesakes(written: str, fullest: str) -> bool:
    """The linker takes "Smith, Jane" for a John Smith of the same text, since it compares initials."""
    if written == fullest or "," not in written + fullest:
        return False
    own, other = spelling_of(written).words, spelling_of(fullest).words
    if min(len(own), len(other)) < 2 or own[-1] != other[-1] or own[0][0] != other[0][0]:
        return False
    return own[0] != other[0] and min(len(own[0]), len(other[0])) > 1


def _texts(document: Document, starts: Array, ends: Array) -> list[str]:
    text = document.text
    return [" ".join(text[start:end].split()) for start, end in np.array([starts, ends]).T.tolist()]


@cached_on_owner
def _blocked(index: Index) -> frozenset[str]:
    return frozenset(spelling_of(name).core for name, entity in index.overlay.blocked if entity is None)
