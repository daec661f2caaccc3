"""Places in a text that name entities. Offsets are code points, end exclusive."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Evidence:
    """What speaks for an entity. The parts add up to the natural log of its odds against no entity."""

    name: float  # anchors, titles and inlinks
    case: float
    types: float
    words: float  # the passage against the entity's own text
    coherence: float  # the other entities in the passage, and earlier, longer mentions


@dataclass(frozen=True, slots=True)
class Confidence:
    """The context linker's score is `sense` times `worth`."""

    sense: float  # how likely the entity is to be the one meant
    worth: float  # how likely the phrase is to be worth a link; 1 for a given span
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another entity that a phrase may mean, scored as the chosen one is."""

    entity: str
    uri: str
    score: float


@dataclass(frozen=True, slots=True)
class Mention:
    """A linked phrase. `entity` and `uri` are None only for an unknown name or an unlinked given span."""

    start: int
    end: int
    text: str
    entity: str | None
    uri: str | None
    score: float
    confidence: Confidence | None = None  # this and the alternatives come from the context linker alone
    alternatives: tuple[Alternative, ...] = ()  # the best first
    page: int | None = None  # in a PDF, from 1
    kind: str = "concept"  # or "name", for a proper name
    types: tuple[
        str, ...
    ] = ()  # the entity's classes, the most specific first; or an unknown name's, guessed
    name: str | None = None  # of an unknown name: the full form, which its short forms share
    wikidata: str | None = None  # the entity's id, such as Q31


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
    page: int | None = None  # in a PDF, from 1
    wikidata: str | None = None
