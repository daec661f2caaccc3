"""The mentions of one document, as they are stored: a line for each way in which it writes each thing."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...linking import LEAST_SCORE, NO_ENTITY, Links, are_names, link, unknown_names, without_doubtful_names
from ...linking.names import find_names
from ...linking.types import PERSON, class_kinds
from ...options.text import DEFAULT_LINKER
from ...relatedness.caching import cached_on_owner
from ...similarity.blend.profile import LEAST_CONFIDENCE
from ...text.document import Document
from .spelling import spelling_of

KINDS = 15  # the bits of `PERSON`, `PLACE`, `ORGANISATION` and `WORK`
NAME = 16  # and not a concept
FAMILIAR = 32  # an unknown name by which the index knows other things, or a title that others share
SECOND_HALF = 64  # of a name that may have its surname first, whose first half is recorded too
SPELT_INITIALS = 4096  # a title's initials, which some papers print as a word: Nafta

_INVERTED = re.compile(r"([\w'\u2019-]+), ([\w-]+)(?: \w\.)?")
_LONGEST_WORD = 40
_FEWEST_INITIALS = 4  # fewer may spell a word by chance
_MOST_REMEMBERED = 100_000  # titles


class Form(NamedTuple):
    """One way of writing an entity or an unknown name."""

    entity: int
    flags: int
    written: str
    name: str  # a linked name's title, or the document's fullest form of an unknown name
    inverted: str = ""  # "Smith, John", which the linker took for two names, of which this is one

    @classmethod
    def of(cls, line: str) -> Self:
        entity, flags, written, name, inverted = line.split("\t")
        return cls(int(entity), int(flags), written, name or written, inverted)


def default_links(document: Document) -> Links:
    """What `link` gives by default, cut from the links that the profile needs anyway."""
    links = link(document, DEFAULT_LINKER, threshold=LEAST_CONFIDENCE)
    return without_doubtful_names(document, links.take(links.scores >= LEAST_SCORE))


def recorded(document: Document, links: Links) -> bytes:
    """Each line is a count, a tab, and what `Form.of` reads."""
    counts = Counter(_linked(document, links) + _unknown(document, links))
    lines = (
        f"{count}\t{entity}\t{flags}\t{written}\t{'' if name == written else name}\t{inverted}"
        for (entity, flags, written, name, inverted), count in counts.items()
    )
    return "\n".join(lines).replace("\0", " ").encode(errors="replace")


def counted_lines(data: bytes) -> list[list[str]]:
    """The count and the form in each line."""
    return [line.split("\t", 1) for line in data.decode().split("\n")] if data else []


def _linked(document: Document, links: Links) -> list[Form]:
    titles, found = _titles(document.index), []
    rows = zip(
        links.entities.tolist(),
        _texts(document, links.starts, links.ends),
        are_names(document, links).tolist(),
        _guessed_kinds(document, links),
        strict=True,
    )
    for entity, written, is_name, guess in rows:
        if is_name:
            if len(titles) >= _MOST_REMEMBERED:
                titles.clear()
            title, flags, kind = titles.get(entity) or titles.setdefault(
                entity, _title(document.index, entity)
            )
            if kind is None:  # few people are known by one word, but many things are spoken of as people are
                kind = 0 if guess == PERSON and " " not in title else guess
            flags |= kind | SPELT_INITIALS * _spells_initials(written, title)
            found.append(Form(entity, flags, written, title))
        else:
            found.append(Form(entity, 0, written, written))
    return found


def _spells_initials(written: str, title: str) -> bool:
    if not _FEWEST_INITIALS <= len(written) <= title.count(" ") + 1 or written.isupper():
        return False
    return written.upper() == "".join(word[0] for word in title.split() if word[0].isupper())


def _title(index: Index, entity: int) -> tuple[str, int, int | None]:
    """An entity's title without its qualifier, its flags, and its type if it has a class."""
    title, qualifier, _ = index.title(entity).replace("_", " ").partition(" (")
    classes = index.classes.of_entity[entity]
    kind = int(class_kinds(index)[classes[0]]) if len(classes) else None
    return " ".join(title.split()), NAME | FAMILIAR * bool(qualifier), kind


@cached_on_owner
def _titles(index: Index) -> dict[int, tuple[str, int, int | None]]:
    return {}


def _guessed_kinds(document: Document, links: Links) -> list[int]:
    """For the links that are whole names, the guessed type. It serves where the index has no class."""
    names, tokens = find_names(document), document.tokens
    whole = zip(
        tokens.starts[names.core_firsts].tolist(), tokens.ends[names.core_ends - 1].tolist(), strict=True
    )
    kinds = dict(zip(whole, names.types.tolist(), strict=True))
    return [kinds.get(span, 0) for span in zip(links.starts.tolist(), links.ends.tolist(), strict=True)]


def _unknown(document: Document, links: Links) -> list[Form]:
    unknown, index, found = unknown_names(document, links), document.index, []
    if (guesses := unknown.guesses) is None or not len(unknown):
        return []
    blocked, matches = _blocked(index), document.matches
    known = set((matches.starts.astype(np.int64) << 32 | matches.ends).tolist())
    rows = zip(
        _texts(document, unknown.starts, unknown.ends),
        _texts(document, guesses["full_start"], guesses["full_end"]),
        guesses["type"].tolist(),
        (guesses["full_start"] << 32 | guesses["full_end"]).tolist(),
        _inversions(document.text, unknown),
        strict=True,
    )
    for written, fullest, kind, span, (inverted, half) in rows:
        # A corpus joins more spellings than one text does, such as "Smith, John", and so blocks those too.
        if blocked and not blocked.isdisjoint(spelling_of(each).core for each in (written, fullest)):
            continue
        name = written if _are_namesakes(written, fullest) else fullest
        found.append(
            Form(NO_ENTITY, NAME | kind | FAMILIAR * (span in known) | half, written, name, inverted)
        )
    return found


def _inversions(text: str, unknown: Links) -> Iterator[tuple[str, int]]:
    """For each name, any pair of words around a comma that it is half of, and `SECOND_HALF` or 0."""
    opened = -1  # where the latest first half starts
    for start, end in zip(unknown.starts.tolist(), unknown.ends.tolist(), strict=True):
        if text[max(start - 2, 0) : start] == ", ":
            first = start - 1 - len(text[max(start - _LONGEST_WORD, 0) : start].split()[-1])
            if (pair := _pair_at(text, first)) and pair.start(2) == start and end <= pair.end():
                yield f"{pair[1]}, {pair[2]}", SECOND_HALF * (first == opened)
                continue
        if (pair := _pair_at(text, start)) and pair.end(1) == end:
            opened = start
            yield f"{pair[1]}, {pair[2]}", 0
        else:
            yield "", 0


def _pair_at(text: str, start: int) -> re.Match[str] | None:
    """Two capitalised words around a comma, unless the second begins a longer name."""
    if not (pair := _INVERTED.match(text, start)) or not (pair[1][0].isupper() and pair[2][0].isupper()):
        return None
    after = text[pair.end() : pair.end() + 2]
    return None if after[:1] == " " and after[1:].isupper() else pair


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
    return [
        " ".join(text[start:end].split()) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


@cached_on_owner
def _blocked(index: Index) -> frozenset[str]:
    return frozenset(spelling_of(name).core for name, entity in index.overlay.blocked if entity is None)
