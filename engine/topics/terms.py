"""The terms of a document: its phrases that are titles, each with the senses that it may have."""

from dataclasses import dataclass, field

import numpy as np

from kbindex import Index
from kbindex.names.flags import Origin, Shape
from kbindex.names.matcher import Matches
from kbindex.util.arrays import Array

from ..linking.spans import whole_names
from ..text.document import Document
from ..text.words import Tag
from .windows import WINDOW, rewordings

MOST_SENSES = 6
LEAST_COMMONNESS = 0.04
OTHER_SHAPES = 0.2  # what a link counts for if it uses capitals otherwise than the text
TITLE_LINKS = 2  # what being a title is worth, as in TagMe
LISTED_ONLY = 0.25  # the worth of a sense that only a disambiguation page gives, as a share of a title's

_TITLED = int(Origin.TITLE | Origin.REDIRECT | Origin.QUALIFIED | Origin.OWN)
_NOT_NOUNS = (Tag.VERB, Tag.ADVERB, Tag.ADJECTIVE)


@dataclass(slots=True)
class Term:
    """All occurrences of the phrases that have the same senses."""

    text: str  # as it is first written
    senses: dict[int, float]  # each entity's commonness, the commonest first
    is_own: bool
    offsets: list[tuple[int, int]] = field(default_factory=list)
    weight: float = 0.0  # the link probabilities of its occurrences, added up


@dataclass(frozen=True, slots=True)
class _Form:
    """A name in one use of capitals."""

    senses: dict[int, float]
    link_probability: float
    is_own: bool


def find_terms(document: Document, least_link_probability: float) -> list[Term]:
    """The weightiest first. At each place the longest window wins, and then the one nearest to the text."""
    windows, words = _windows(document), document.words
    terms: dict[frozenset[int], Term] = {}
    reached = 0
    for start, end in sorted(windows, key=lambda span: (span[0], -span[1])):
        form, text = windows[start, end], words.wording(start, end)
        is_likely = form.link_probability > 0 and form.link_probability >= least_link_probability
        is_usual = is_likely and len(text) > 1 and any(map(str.isalpha, text))
        if start >= reached and (form.is_own or is_usual):
            reached = end
            term = terms.setdefault(frozenset(form.senses), Term(text, form.senses, form.is_own))
            term.offsets.append((start, end))
            term.weight += form.link_probability
    return sorted(terms.values(), key=lambda term: -term.weight)


def _windows(document: Document) -> dict[tuple[int, int], _Form]:
    index, words, matches = document.index, document.words, document.matches
    fitting = (matches.lengths <= WINDOW) | index.names.is_own(matches.names, matches.shapes)
    matches = matches.take(fitting)
    spans = zip(matches.starts.tolist(), matches.ends.tolist(), strict=True)
    windows = {span: form for span, form in zip(spans, _forms(index, matches), strict=True) if form.senses}

    reworded = [found for found in rewordings(words) if found[:2] not in windows]
    texts = list(dict.fromkeys(text for _, _, text in reworded))
    owners, names = whole_names(index, texts)
    forms = {texts[at]: form for at, form in zip(owners.tolist(), _forms(index, names), strict=True)}
    for start, end, text in reworded:
        if text in forms and forms[text].senses:
            windows.setdefault((start, end), forms[text])

    incidental = words.stop | np.isin(words.tags, _NOT_NOUNS)
    for span in zip(words.starts[incidental].tolist(), words.ends[incidental].tolist(), strict=True):
        if span in windows and not windows[span].is_own and not _is_name(document, span):
            del windows[span]
    return windows


def _is_name(document: Document, span: tuple[int, int]) -> bool:
    """Whether its capitals make a name of a stop word, verb or modifier: WHO, or Python if mistagged."""
    word, words = document.text[slice(*span)], document.words
    return word.isupper() if words.stop[words.starts.searchsorted(span[0])] else not word.islower()


def _forms(index: Index, matches: Matches) -> list[_Form]:
    keys, of_match = np.unique(matches.names * len(Shape) + matches.shapes, return_inverse=True)
    names, shapes = np.divmod(keys, len(Shape))
    probabilities = index.names.link_probability(names, shapes).tolist()
    own = index.names.is_own(names, shapes).tolist()
    forms = list(map(_Form, _senses(index, names, shapes), probabilities, own))
    return [forms[at] for at in of_match.tolist()]


def _senses(index: Index, names: Array, shapes: Array) -> list[dict[int, float]]:
    """Those that titles, redirects and disambiguation pages give, unless links show them to be rare."""
    senses = index.names.senses_as_written(names, shapes)
    owners = senses.owners()
    worth = np.where(senses.origins & _TITLED, 1, LISTED_ONLY * (senses.origins & Origin.DISAMBIGUATION > 0))
    worth[(shapes[owners] == Shape.LOWER) & (senses.spellings == 1 << Shape.UPPER)] = 0  # "sat" is not SAT
    if index.manifest.counts["anchors"]:
        alike = senses.links[np.arange(len(owners)), shapes[owners]]
        # Links that always have capitals show a proper name: "nature" is not Nature (journal).
        is_proper = (shapes[owners] == Shape.LOWER) & (alike == 0) & senses.links.any(axis=1)
        worth[is_proper & (senses.origins & (Origin.TITLE | Origin.REDIRECT | Origin.OWN) == 0)] = 0
        weights = alike + OTHER_SHAPES * (senses.links.sum(axis=1) - alike) + TITLE_LINKS * worth
    else:
        weights = worth * (index.indegree[senses.entities] + 1.0)
    commonness = weights / np.maximum(np.bincount(owners, weights, len(names)), 1e-9)[owners]
    rows = np.flatnonzero((worth > 0) & (commonness >= LEAST_COMMONNESS))
    rows = rows[np.argsort(-commonness[rows], kind="stable")]
    found: list[dict[int, float]] = [{} for _ in names]
    columns = (column[rows].tolist() for column in (owners, senses.entities, commonness))
    for owner, entity, share in zip(*columns, strict=True):
        if len(found[owner]) < MOST_SENSES:
            found[owner][entity] = share
    return found
