"""Name clusters by the noun phrases that many of their documents have and few others do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from statistics import fmean

import numpy as np

from kbindex import Index
from kbindex.names.terms import NO_TERM
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, offsets_of, unit_rows

from ...text.pipeline import Pipeline
from ...text.words import Tag, Words
from .phrases import PhraseTable, PhraseUse

KEYPHRASES = 8
MOST_WORDS = 5  # in a label
NAMELESS = "Without words"
_SHORTLIST = 20  # phrases for each cluster, and up to three times as many if clusters are few
_EXAMPLES = 3  # uses of a phrase that the tagger sees
_BY_LENGTH = np.array([0, 1, 1.9, 2, 1.8, 1.8])  # a longer phrase is rarer, and says more
_FRAGMENT = 0.7  # the share of a phrase's uses within one longer phrase, at which only that one counts
_AT_END = 0.2  # a phrase with a smaller share of uses before a break may be the start of longer ones
_TITLE = 1.5  # the gain of several words that are an entity's title, and the loss of any other name
_HEADING = 0.2  # that of several words in capitals
_SPECIFIC = 0.3  # a phrase with this share of the score of its last word stands in for that word
_CONTRAST = 1.2  # a phrase that is not this much commoner than in the other clusters is boilerplate
_AND = {"en": " and "}
_HEADS = (Tag.NOUN, Tag.PROPER_NOUN, Tag.UNKNOWN)


@dataclass(frozen=True, slots=True)
class _Phrase:
    number: int
    text: str
    score: float
    stems: frozenset[int]
    head: int  # the last of those
    holders: frozenset[int]
    wholes: frozenset[int]  # the longer phrases that it is a fragment of
    uses: list[PhraseUse]
    share_at_end: float
    is_title: bool  # of several words
    is_cut_off: bool = False


def names_of(
    index: Index, texts: Sequence[Sequence[str]], centres: Sequence[Array]
) -> list[tuple[str, tuple[str, ...]]]:
    """A distinct label and some keyphrases for each cluster, from some of its texts and their mean vector."""
    table = PhraseTable(index, [text for own in texts for text in own])
    spans = [range(*each) for each in pairwise(offsets_of(list(map(len, texts))).tolist())]
    everywhere = np.bincount(table.phrases, minlength=len(table.lengths))
    size = int(np.clip(20 * _SHORTLIST // len(spans), _SHORTLIST, 3 * _SHORTLIST))
    shortlists = [_shortlist(index, table, own, everywhere, size) for own in spans]
    # Part of what all clusters mean is taken out, so that a name tells one from the others.
    directions = unit_rows(np.array(centres) - 0.5 * np.mean(centres, axis=0))
    pipeline, names = Pipeline(index.pipeline), []
    taken: set[str] = set()
    for shortlist, centre in zip(shortlists, directions, strict=True):
        nouns = _nouns(pipeline, shortlist) or shortlist
        numbers = {each.number for each in nouns}
        whole = [each for each in nouns if not each.is_cut_off and not each.wholes & numbers]
        phrases = _by_meaning(index, whole or nouns, centre)
        label = _label(phrases, taken, _AND.get(index.manifest.language, ", "))
        taken.add(label.casefold())
        names.append((label, _keyphrases(phrases)))
    return names


def _shortlist(index: Index, table: PhraseTable, own: range, everywhere: Array, size: int) -> list[_Phrase]:
    is_own = (table.holders >= own.start) & (table.holders < own.stop)
    phrases, inside = np.unique(table.phrases[is_own], return_counts=True)
    others = max(int(table.holders.max(initial=0)) + 1 - len(own), 0)
    share = inside / len(own)
    # The index's texts stand in for other clusters where there are few.
    expected = 0.3 * 1e-3 ** table.rarity[phrases]
    outside = (everywhere[phrases] - inside + 20 * expected) / (others + 20)
    scores = (inside - 0.8) / len(own) * np.log1p(share / (outside + 0.02)) * share / (share + outside)
    scores *= np.where(inside > 1, _BY_LENGTH[table.lengths[phrases]], 1) * ~table.is_empty[phrases]
    scores *= share * others >= _CONTRAST * (everywhere[phrases] - inside)
    best = np.argsort(-scores, kind="stable")[: min(4 * size, np.count_nonzero(scores))]
    firsts = {int(phrase): table.firsts(phrase, own) for phrase in phrases[best]}
    stems = {phrase: table.stems(phrase) for phrase in firsts}
    found: list[_Phrase] = []
    for phrase, score in zip(firsts, scores[best].tolist(), strict=True):
        text, uses = table.wording(phrase, own, _EXAMPLES)
        is_title = len(stems[phrase]) > 1 and _is_title(index, text)
        if (table.is_framed[phrase] or NO_TERM in stems[phrase]) and not is_title:
            continue
        wholes = frozenset(other for other in firsts if _is_fragment(phrase, other, firsts, stems))
        holders = frozenset(each for each in table.holding(phrase).tolist() if each in own)
        terms, head = frozenset(stems[phrase]) - {NO_TERM}, stems[phrase][-1]
        score, at_end = score * _gain(text, is_title), table.share_at_end(phrase, own)
        found.append(_Phrase(phrase, text, score, terms, head, holders, wholes, uses, at_end, is_title))
        if sum(not each.wholes for each in found) == size:
            break
    return found


def _gain(text: str, is_title: bool) -> float:
    if " " not in text:
        return 1
    if text.isupper():
        return _HEADING
    return _TITLE if is_title else 1 / _TITLE if text.istitle() else 1


def _is_title(index: Index, text: str) -> bool:
    """As New York and Bank of England are, though one begins with an empty word and one holds a stop word."""
    titles = [index.title(entity).replace("_", " ").casefold() for entity in index.identify_all(text)]
    return len(titles) > 1 or text.casefold() in titles  # several concepts may share it


def _is_fragment(phrase: int, other: int, firsts: dict[int, Array], stems: dict[int, list[int]]) -> bool:
    """Whether a phrase is mostly just the start or the end of another."""
    own, longer, uses = stems[phrase], stems[other], len(firsts[phrase])
    is_inside = len(longer) > len(own) and own in (longer[: len(own)], longer[-len(own) :])
    return is_inside and uses > 1 and len(firsts[other]) >= _FRAGMENT * uses


def _nouns(pipeline: Pipeline, phrases: list[_Phrase]) -> list[_Phrase]:
    """Only a few uses of each phrase are tagged, since whole texts would take far longer."""
    tagged = pipeline.tag(use.context for phrase in phrases for use in phrase.uses)
    nouns = []
    for phrase in phrases:
        uses = [(next(tagged), use) for use in phrase.uses]
        share = fmean(_nouniness(*each, phrase.is_title) for each in uses)
        # A noun or a title stands by itself even if it is mostly a modifier, as DNA and Los Angeles may be.
        is_whole = phrase.is_title or (len(phrase.stems) == 1 and share == 1)
        is_modifier = phrase.share_at_end < _AT_END and fmean(starmap(_goes_on, uses)) > 0.5
        if share > 0.35:
            nouns.append(replace(phrase, score=phrase.score * share, is_cut_off=is_modifier and not is_whole))
    return nouns


def _goes_on(words: Words, use: PhraseUse) -> bool:
    """Whether the next word belongs to the same noun phrase."""
    is_word = (words.tags != Tag.PUNCTUATION) & (words.starts >= use.end)
    following = words.tags[is_word][:1].tolist()
    return following in ([Tag.NOUN], [Tag.PROPER_NOUN], [Tag.ADJECTIVE])


def _nouniness(words: Words, use: PhraseUse, is_title: bool) -> float:
    """A verb at the start may be a participle, as in flowering plants."""
    tags = words.tags[(words.ends > use.start) & (words.starts < use.end)].tolist()
    heads = (*_HEADS, Tag.ADJECTIVE) if is_title else _HEADS  # the tagger takes rare nouns for adjectives
    if not tags or tags[-1] not in heads or Tag.VERB in tags[1:]:
        return 0
    if tags[0] == Tag.ADVERB and tags[1] in _HEADS and not is_title:
        return 0  # the adverb belongs to the clause, unlike that of "highly toxic gas"
    return 0.5 if tags[0] == Tag.VERB else 1


def _by_meaning(index: Index, phrases: list[_Phrase], centre: Array) -> list[_Phrase]:
    """Favour what means the same as the cluster as a whole, over the words of its style or of one story."""
    if not phrases:
        return []
    if index.encoder is not None:
        vectors = index.encoder.encode([phrase.text for phrase in phrases])
    else:
        terms = (index.terms.of_tokens(tokenise(phrase.text)) for phrase in phrases)
        vectors = np.array([index.terms.vectors(each.ids).sum(axis=0) for each in terms])
    cosines = (unit_rows(vectors.astype(np.float32)) @ centre).clip(0.05).tolist()
    power = 1 if index.encoder is None else 2.5
    weighed = [
        replace(phrase, score=phrase.score * cosine**power * len(phrase.holders) ** 0.4)
        for phrase, cosine in zip(phrases, cosines, strict=True)
    ]
    return sorted(weighed, key=lambda phrase: -phrase.score)


def _label(phrases: list[_Phrase], taken: set[str], joiner: str) -> str:
    labels = [label for first in phrases for label in _labels(_specific(first, phrases), phrases, joiner)]
    labels = [label[0].upper() + label[1:] if label.split()[0].islower() else label for label in labels]
    numbered = (f"{labels[0] if labels else NAMELESS} ({number})" for number in range(2, len(taken) + 3))
    return next(label for label in (*(labels or [NAMELESS]), *numbered) if label.casefold() not in taken)


def _specific(phrase: _Phrase, phrases: list[_Phrase]) -> _Phrase:
    """Channel Tunnel in place of tunnel, if most texts that have the one have the other."""
    for other in phrases:
        is_common = (
            len(other.holders) >= 0.6 * len(phrase.holders) and other.score >= _SPECIFIC * phrase.score
        )
        if len(other.stems) > 1 and phrase.stems == {other.head} and is_common:
            return other
    return phrase


def _labels(first: _Phrase, phrases: list[_Phrase], joiner: str) -> list[str]:
    """From the best down: a phrase with another that adds to it, or by itself if it says enough."""

    def worth(second: _Phrase) -> float:
        return second.score * (1 + len(second.holders - first.holders) / len(second.holders))

    beginnings = {word[:5] for word in _singulars(first.text)}
    pairs = [
        (worth(second), label)
        for second in phrases
        if len((label := first.text + joiner + second.text).split()) <= MOST_WORDS
        and not second.stems & first.stems
        and beginnings.isdisjoint(word[:5] for word in _singulars(second.text))
    ]
    pairs.append((0.35 * first.score if " " in first.text else 0, first.text))
    return [label for _, label in sorted(pairs, key=lambda pair: -pair[0])]


def _singulars(text: str) -> set[str]:
    """Its words without a last s, which a stemmer leaves on some, such as RNAs."""
    return {word.removesuffix("s") for word in text.casefold().split()}


def _keyphrases(phrases: list[_Phrase]) -> tuple[str, ...]:
    kept: list[_Phrase] = []
    for phrase in phrases:
        words = _singulars(phrase.text)
        if not any(phrase.stems <= other.stems or words <= _singulars(other.text) for other in kept):
            kept.append(phrase)
    return tuple(phrase.text for phrase in kept[:KEYPHRASES])
