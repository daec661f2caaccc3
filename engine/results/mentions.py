"""Places in a text that name entities. Offsets are code points, end exclusive."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mention:
    """A linked phrase. `entity` and `uri` are None only for a given span that names nothing known."""

    start: int
    end: int
    text: str
    entity: str | None
    uri: str | None
    score: float


@dataclass(frozen=True, slots=True)
class LookupMention:
    """An entity found by Lookup Entity. An unidentified one has `candidates` in place of an `entity`."""

    start: int
    end: int
    text: str
    entity: str | None
    uri: str | None
    candidates: tuple[str, ...]  # the likeliest first
    children: tuple["LookupMention", ...]  # of a main entity: all the matches within it
    sentence: int
    start_token: int  # among spaCy's tokens, without white space
    end_token: int  # exclusive
