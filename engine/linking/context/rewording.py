"""Other wordings of given spans and of companies' names, which an index may know in another form."""

import re
from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.names.matcher import Matches
from kbindex.util.arrays import Array

from ...text.joined import JoinedTexts
from ..spans import GivenSpans, whole_names, with_given
from .cues import SUFFIXES, TITLES
from .phrase_rules import LOWER
from .phrases import READING, REWORDED, Phrases, find_phrases

MOST_COMPLETIONS = 8
LONGEST_REWORDED = 200  # characters

_TITLES = "|".join(["the", "an?", "prime", "vice", *TITLES.split()])
_SUFFIXES = SUFFIXES.replace(" ", "|")
_LEADING = re.compile(rf"^(?:(?:{_TITLES})\.?\s+)+", re.IGNORECASE)
_EDGES = re.compile(r"^[\s\"'“‘(]+|(?:\s?['’]s)?[\s\"'”’),.;:]*$", re.IGNORECASE)
_COMPANY = re.compile(rf"(?:,?\s+(?:and\s+|&\s+)?(?:{_SUFFIXES})\.?)+$", re.IGNORECASE)
_HOLDING = re.compile(r"\s+(?:group|holdings?|international|industries)$", re.IGNORECASE)
_INITIALS = re.compile(r"(?:[^\W\d]\.\s?)+[^\W\d]|[A-Z]{2,4}")
_MIDDLE_INITIAL = re.compile(r"(?<=\w) [A-Z]\.? (?=\w)")
_SPELT_OUT = {"corp": "Corporation", "co": "Company", "ltd": "Limited", "inc": "Incorporated"}
_USUAL_SUFFIXES = ("Inc.", "Corporation", "Company", "Group", "Holdings", "(company)")
_PLURALS = (("ies", "y"), ("es", ""), ("s", ""), ("men", "man"))


def running_phrases(batch: JoinedTexts) -> Phrases:
    """The phrases of texts in which no spans are given."""
    phrases = find_phrases(batch, batch.matches)
    places = phrases.rows["reworded"].nonzero()[0]
    if not len(places):
        return phrases
    spans = zip(places.tolist(), phrases.rows[["start", "end"]][places].tolist(), strict=True)
    texts = [(place, " ".join(batch.text[start:end].split())) for place, (start, end) in spans]
    short = [(place, text) for place, text in texts if len(text) <= LONGEST_REWORDED]
    return Phrases(phrases.rows, _with_rewordings(batch.index, short, phrases.readings), {})


def given_phrases(batch: JoinedTexts, given: GivenSpans) -> Phrases:
    """For a batch of one text: a phrase for each given span, and as context those of the rest of the text."""
    index, count = batch.index, len(given.starts)
    texts = [batch.text[start:end] for start, end in zip(given.starts, given.ends, strict=True)]
    names, lengths, shapes = np.full(count, -1), np.ones(count, np.int64), np.zeros(count, np.int64)
    owners, found = whole_names(index, texts)
    names[owners], lengths[owners], shapes[owners] = found.names, found.lengths, found.shapes

    rest = batch.matches
    before = given.starts.searchsorted(rest.starts, "right")

    def inside(ends: Array) -> Array:
        within: Array = np.maximum.accumulate(np.concatenate(([0], ends)))[before] >= rest.ends
        return within

    # Names around a span stay, and longer ones within an unknown span: later mentions may shorten them.
    rest = rest.take(~np.where(rest.lengths > 1, inside(given.ends * (names >= 0)), inside(given.ends)))
    spans = Matches(names, given.starts, given.ends, lengths, shapes)
    phrases = find_phrases(batch, *with_given(rest, spans))

    places = phrases.rows["given"].nonzero()[0]
    open_to_doubt = [
        (place, _EDGES.sub("", " ".join(text.split())))
        for place, text in zip(places.tolist(), texts, strict=True)
        if len(text) <= LONGEST_REWORDED and not phrases.rows[place]["own"]
    ]
    readings = _with_rewordings(index, open_to_doubt, phrases.readings)
    capitalised = {
        place: _core(text) for place, text in open_to_doubt if phrases.rows[place]["case"] != LOWER
    }
    completed = {text: _completions(index, text) for text in set(capitalised.values())}
    completions = {place: completed[text] for place, text in capitalised.items()}
    return Phrases(phrases.rows, readings, completions)


def _with_rewordings(index: Index, spans: list[tuple[int, str]], known: Array) -> Array:
    wordings = [(place, wording) for place, text in spans for wording in dict.fromkeys(_wordings(text))]
    owners, found = whole_names(index, [wording for _, wording in wordings])
    seen = set((known["phrase"] << 32 | known["name"]).tolist())
    readings = []
    for owner, name, shape in zip(owners.tolist(), found.names.tolist(), found.shapes.tolist(), strict=True):
        place = wordings[owner][0]
        if (reading := place << 32 | name) not in seen:
            seen.add(reading)
            readings.append((place, name, shape, REWORDED))
    both = np.concatenate((known, np.array(readings, READING)))
    return both.take(both["phrase"].argsort(kind="stable"))


def _core(text: str) -> str:
    return _COMPANY.sub("", _LEADING.sub("", text))


def _wordings(text: str) -> Iterator[str]:
    bare, core = _LEADING.sub("", text), _core(text)
    yield from (text, f"{text}.", bare, core, _MIDDLE_INITIAL.sub(" ", core))
    yield core.replace(" and ", " & ") if " and " in core else core.replace("&", " and ")
    yield from (_HOLDING.sub("", core), core.replace(",", ""))
    if core != bare:
        head, _, suffix = bare.rpartition(" ")
        yield f"{head}, {suffix}."
        yield f"{head} {_SPELT_OUT.get(suffix.lower(), suffix)}"
        yield from (f"{core} {usual}" for usual in _USUAL_SUFFIXES)
    if _INITIALS.fullmatch(core):
        letters = core.replace(".", "").replace(" ", "")
        yield from (letters, ".".join(letters) + ".")
    for plural, singular in _PLURALS:
        if core.lower().endswith(plural) and len(core) > len(plural) + 1:
            yield core[: -len(plural)] + singular


def _completions(index: Index, text: str) -> Array:
    """The best-known entities whose titles go on from these words, as "Acme Mills" does from "Acme"."""
    words = text.title() if text.islower() or (text.isupper() and len(text) > 4) else text
    runs = [index.titles.starting_with(words.replace(" ", "_") + mark) for mark in ("_", ",_")]
    entities = np.concatenate([np.arange(run.start, run.stop) for run in runs])
    if len(entities) > MOST_COMPLETIONS:
        keys = index.indegree[entities].astype(np.int64) << 32 | entities
        entities = np.sort(entities[keys.argpartition(-MOST_COMPLETIONS)[-MOST_COMPLETIONS:]])
    return index.names.unblocked(text, entities)
