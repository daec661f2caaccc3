"""The spans that the default extractor weighs: every part of a noun phrase, and the names in the index."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat

import numpy as np

from kbindex.util.arrays import Array, offsets_of, positions, run_starts, spans
from kbindex.util.locks import cached_property

from ...text.words import Tag, Words
from .. import units as roles
from ..phrases import ADJECTIVE_AFTER_NOUN, Phrase, commonest_wording
from ..units import Units
from .texts import LinkedTexts

LONGEST = 5  # words; a hyphenated compound is one

# English words that seldom belong to a term, though they stand in its noun phrase.
_WEAK_WORDS = (
    "additional appropriate available best better big certain considerable corresponding current different "
    "earlier entire excellent existing following given good great greater important interesting key larger "
    "largest later latest little main major necessary new novel numerous obtained overall particular "
    "possible potential presented previous proposed recent related relevant resulting significant similar "
    "simple specific substantial such suitable typical useful usual"
)
_DATE_WORDS = (
    "monday tuesday wednesday thursday friday saturday sunday january february april june july august "
    "september october november december jan feb apr jul aug sept oct nov dec today yesterday tomorrow "
    "tonight a.m p.m mon tue tues thu thur thurs fri"
)
# They point to something else, or greet: no part of a phrase.
_APPARATUS = frozenset(
    {"fig", "figs", "eq", "eqs", "pp", "ibid", "et", "al", "etc", "e.g", "i.e", "cf", "cc"}
)
_HOMONYMS = frozenset({"fig", "figs", "Al", "AL", "ET", "PP", "CF", "CC", "EQ"})
_GREETINGS = frozenset({"hi", "hello", "hey", "thanks", "regards", "cheers", "sincerely", "fwd"})
_WEAK, _DATES = frozenset(_WEAK_WORDS.split()), frozenset(_DATE_WORDS.split())


class WordClass:
    """Finer parts of speech. They are plain numbers, which NumPy compares much faster than an enum's."""

    NOUN = 0
    PROPER_NOUN = 1
    ADJECTIVE = 2
    GERUND = 3
    PARTICIPLE = 4
    WEAK = 5
    TITLE = 6
    OTHER = 7  # ends a noun phrase, as do those below
    DATE = 8
    OF = 9
    ARTICLE = 10
    BRACKET = 11
    COMMA = 12
    JOINT = 13  # the "de" of "base de données"


_FUNCTION_WORDS = {
    "of": WordClass.OF,
    "a": WordClass.ARTICLE,
    "an": WordClass.ARTICLE,
    "the": WordClass.ARTICLE,
}
_MARKS = {"(": WordClass.BRACKET, ",": WordClass.COMMA}


@dataclass(frozen=True, slots=True)
class ClassifiedUnits:
    """`Units` with the wording and the `WordClass` of each."""

    firsts: Array  # tokens of `Words`
    lasts: Array
    starts: Array  # code points
    ends: Array
    classes: Array
    texts: list[str]
    stems: list[str]
    owners: Array  # the number of each one's text
    bounds: Array  # text `i` has the units `bounds[i]:bounds[i + 1]`


@dataclass(frozen=True)
class Spans:
    """Occurrences of phrases, by phrase and then in text order. Phrases are in order of first occurrence."""

    units: ClassifiedUnits
    firsts: Array  # units
    lasts: Array
    before: Array  # the `WordClass` of the unit on either side, within the sentence
    after: Array
    matches: Array  # the row of `LinkedTexts.matches` with the same bounds; one past the last if none
    offsets: Array  # of each phrase's occurrences
    owners: Array  # the number of each phrase's text; no phrase occurs in two
    noun_first: bool  # the language puts adjectives after the noun

    def __len__(self) -> int:
        return len(self.owners)

    def places(self, row: int) -> list[range]:
        """The units of each occurrence of a phrase."""
        offsets, firsts, ends = self._lists
        own = slice(offsets[row], offsets[row + 1])
        return list(map(range, firsts[own], ends[own]))

    @cached_property
    def _lists(self) -> tuple[list[int], list[int], list[int]]:
        return self.offsets.tolist(), self.firsts.tolist(), (self.lasts + 1).tolist()

    def phrases(self, rows: list[int], words: Words) -> list[Phrase]:
        """Where two occurrences overlap, only that of the earlier row is kept."""
        units, found = self.units, []
        firsts, lasts, starts, ends = units.firsts.data, units.lasts.data, units.starts.data, units.ends.data
        covered: set[int] = set()
        for row in rows:
            tokens, offsets = [], []
            for place in self.places(row):
                if covered.isdisjoint(place):
                    covered.update(place)
                    first, last = place.start, place.stop - 1
                    tokens.append((firsts[first], lasts[last] + 1))
                    offsets.append((starts[first], ends[last]))
            stems, kept = " ".join(units.stems[place.start : place.stop]), tuple(offsets)
            found.append(Phrase(stems, commonest_wording(words, kept), tuple(tokens), kept))
        return found


def find_spans(texts: LinkedTexts, plain: Units) -> Spans:
    """The phrases of each text in turn."""
    words, matches = texts.words, texts.matches
    units, noun_first = _classified(texts, plain), words.language in ADJECTIVE_AFTER_NOUN
    classes, count = units.classes, len(units.classes)
    classes[np.isin(units.starts, texts.token_starts[texts.is_formula])] = WordClass.OTHER
    opens = run_starts(words.sentences[units.firsts])
    inside = classes < WordClass.OTHER
    joints = (classes == WordClass.JOINT) & np.roll(inside, 1) & np.roll(inside, -1)

    stops = np.append((opens | ~(inside | joints)).nonzero()[0], count)
    at = inside.nonzero()[0]
    reach = np.minimum(stops[stops.searchsorted(at, "right")] - at, LONGEST)
    firsts, lasts = at.repeat(reach), spans(at, reach)[1]
    nouns = (classes <= WordClass.PROPER_NOUN) | (classes == WordClass.GERUND) | (classes == WordClass.TITLE)
    heads = firsts if noun_first else lasts
    is_letter = (firsts == lasts) & (units.ends - units.starts == 1)[firsts]  # the p of "p < 0.05"
    is_letter[is_letter] = [units.texts[at].islower() for at in firsts[is_letter].tolist()]
    keys = (firsts * count + lasts)[nouns[heads] & inside[lasts] & ~is_letter]

    # A name may hold any word, as "Gulf of Mexico" and "chemin de fer" do.
    firsts, lasts = positions(units.starts, matches.starts), positions(units.ends, matches.ends)
    named = ((firsts <= lasts) & (lasts < np.minimum(firsts + LONGEST, count))).nonzero()[0]
    firsts, lasts, lines = firsts[named], lasts[named], opens.cumsum()
    fits = inside[firsts] & (classes[lasts] <= WordClass.PROPER_NOUN) & (lines[firsts] == lines[lasts])
    names = firsts * count + lasts
    keys = np.union1d(keys, names[fits])
    rows = np.full(len(keys) + 1, len(matches))
    rows[positions(keys, names)] = named

    firsts, lasts = np.divmod(keys, count)
    phrases, earliest = plain.numbered(firsts, lasts, units.owners[firsts])
    owners = units.owners[firsts[earliest]]
    order = phrases.argsort(kind="stable")
    firsts, lasts = firsts[order], lasts[order]
    before = np.where(opens[firsts], WordClass.OTHER, classes[firsts - 1])
    after = np.append(np.where(opens, WordClass.OTHER, classes), WordClass.OTHER)[lasts + 1]
    offsets = offsets_of(np.bincount(phrases))
    return Spans(units, firsts, lasts, before, after, rows[order], offsets, owners, noun_first)


def _classified(linked: LinkedTexts, units: Units) -> ClassifiedUnits:
    words, firsts, lasts = units.words, units.firsts, units.ends - 1
    texts, compound = list(map(words.tokens.__getitem__, lasts.tolist())), lasts > firsts
    for at in compound.nonzero()[0].tolist():
        texts[at] = "".join(words.tokens[firsts[at] : lasts[at] + 1])
    nominal = (units.roles == roles.NOUN) | (units.roles == roles.ADJECTIVE)
    stop = words.stop[lasts] & ~compound
    english, tags = repeat(words.language == "en"), words.tags[lasts].tolist()
    classes = np.fromiter(map(_word_class, english, texts, tags, nominal.tolist(), stop.tolist()), np.int64)
    classes[compound & (classes >= WordClass.GERUND)] = WordClass.ADJECTIVE  # "strife-torn" ends in a verb
    if not words.tagged and words.language == "en":  # the verb of "Google buys YouTube"
        proper = classes == WordClass.PROPER_NOUN
        for at in (proper[:-2] & (classes[1:-1] == WordClass.NOUN) & proper[2:]).nonzero()[0].tolist():
            is_one_sentence = words.sentences[firsts[at]] == words.sentences[firsts[at + 2]]
            if is_one_sentence and texts[at + 1].endswith("s"):
                classes[at + 1] = WordClass.OTHER
    classes[units.roles == roles.JOINT] = WordClass.JOINT
    starts, ends = words.starts[firsts], words.ends[lasts]
    owners, bounds = linked.holding(starts), starts.searchsorted(linked.origins)
    return ClassifiedUnits(firsts, lasts, starts, ends, classes, texts, units.stems, owners, bounds)


@cache
def _titles() -> frozenset[str]:
    from ...linking.context.cues import TITLES  # loads Numba

    return frozenset(TITLES.split())


@lru_cache(1 << 16)
def _word_class(english: bool, word: str, tag: int, nominal: bool, stop: bool) -> int:
    lower = word.lower().rstrip(".")
    if not any(map(str.isalpha, word)):  # taggers call "%" and stray symbols nouns
        return _MARKS.get(word, WordClass.OTHER)
    if english:
        if lower in _FUNCTION_WORDS and (stop or word != "A"):  # but not that of "vitamin A"
            return _FUNCTION_WORDS[lower]
        if lower in _GREETINGS or (lower in _APPARATUS and word.rstrip(".") not in _HOMONYMS):
            return WordClass.OTHER
        if lower in _DATES and (word[0].isupper() or tag == Tag.NOUN):
            return WordClass.DATE
        if word[0].isupper() and lower in _titles():
            return WordClass.TITLE
        if lower in _WEAK and tag != Tag.PROPER_NOUN and (tag != Tag.UNKNOWN or word.islower()):
            return WordClass.WEAK
    if stop and (tag > Tag.PROPER_NOUN or len(word) < 2):
        return WordClass.OTHER
    if english and tag in (Tag.VERB, Tag.UNKNOWN) and word[1:].islower():
        if lower.endswith("ing"):
            return WordClass.GERUND
        if lower.endswith("ed") and not lower.endswith("eed") and len(lower) > 3:
            return WordClass.PARTICIPLE
    if not nominal:
        return WordClass.OTHER
    if tag == Tag.UNKNOWN:
        return WordClass.PROPER_NOUN if word[0].isupper() else WordClass.NOUN
    return tag if tag <= Tag.ADJECTIVE else WordClass.OTHER
