"""Lookup Entity (Huynh, PhamNguyen and Do): entities by name alone, without regard to context."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kbindex.names.characters import IS_UPPER, TABLE, code_points
from kbindex.names.flags import Origin, Shape
from kbindex.names.matcher import Matches
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

from ..results.mentions import LookupMention
from ..text.document import Document
from ..text.words import Tag
from .links import Links
from .spans import MatchColumns, columns_of
from .titles import Forms, forms_of

BAGS = 9

_VERB, _PUNCTUATION = int(Tag.VERB), int(Tag.PUNCTUATION)
_LOWER, _MIXED, _UPPER = int(Shape.LOWER), int(Shape.MIXED), int(Shape.UPPER)
_LISTED = int(Origin.DISAMBIGUATION)
_COMMAS_AND_STOPS = tuple(map(ord, ",.，。"))

_Meaning = tuple[str | None, str | None, tuple[str, ...], str | None]  # title, URI, candidates, Wikidata id


@dataclass(frozen=True, slots=True)
class _Bags:
    """The matches in the nine bags, in text order: one of n tokens is in bag n."""

    forms: Forms  # of all the document's matches
    rows: Array  # among the document's matches
    first_tokens: Array
    end_tokens: Array
    is_main: Array


def _forms(document: Document, matches: Matches) -> Forms:
    """No title may hold a "#", so C# is named by what its links mostly lead to."""
    forms, text = forms_of(document.index, matches), document.text
    if "#" in text:
        senses = forms.senses
        sharp = np.array([text[end - 1] == "#" for end in matches.ends.tolist()], np.bool_)
        for form in set(forms.of_match[sharp & (matches.shapes != _LOWER)].tolist()):
            links = senses.links[senses.offsets[form] : senses.offsets[form + 1]].sum(axis=1)
            if links.any() and not forms.known[form]:
                forms.titled[form], forms.known[form] = senses.offsets[form] + links.argmax(), True
    return forms


def _fill_bags(document: Document) -> _Bags:
    matches, words = document.matches, document.words
    forms = _forms(document, matches)
    rows, firsts, ends, is_main = _bag_matches(
        columns_of(matches),
        forms.known[forms.of_match],
        forms.spelt[forms.of_match],
        document.index.names.is_own(matches.names, matches.shapes),
        (words.starts, words.ends, words.tags, words.stop),
        code_points(document.text),
        TABLE,
    )
    return _Bags(forms, rows, firsts, ends, is_main.astype(np.bool_))


@kernel
def _bag_matches(
    matches: MatchColumns,
    known: Array,
    spelt: Array,
    own: Array,
    words: tuple[Array, ...],
    codes: Array,
    table: Array,
) -> Array:
    """Keep the matches that are n-grams of a run without a verb, comma or full stop, and users' own."""
    starts, ends, shapes = matches.starts, matches.ends, matches.shapes
    word_starts, word_ends, tags, stop = words
    found = np.empty((4, len(starts)), np.int64)
    count, first, reach = 0, 0, 0
    for match in range(len(starts)):
        while first < len(tags) and word_starts[first] < starts[match]:
            first += 1
        if not known[match] or first == len(tags) or word_starts[first] != starts[match]:
            continue
        if stop[first] and not spelt[match] and not own[match]:  # "the edge" is not The Edge
            continue
        has_content = has_acronym = False
        for word in range(first, len(tags) if own[match] else min(first + BAGS, len(tags))):
            start, end = word_starts[word], word_ends[word]
            ends_run = tags[word] == _VERB or (end == start + 1 and codes[start] in _COMMAS_AND_STOPS)
            if (ends_run and not own[match]) or end > ends[match]:
                break
            has_content |= not stop[word] and tags[word] != _PUNCTUATION
            has_acronym |= end > start + 1 and table[codes[end - 1], 0] & IS_UPPER > 0
            # Stop words alone are a name only by their capitals: WHO and The Who, but not "The WHO".
            capitalised = shapes[match] == _UPPER or (shapes[match] == _MIXED and not has_acronym)
            capitalised |= own[match] and shapes[match] != _LOWER
            if end == ends[match] and (has_content or capitalised):
                found[0, count], found[1, count], found[2, count] = match, first, word + 1
                found[3, count] = end > reach
                count, reach = count + 1, max(reach, end)
    return found[:, :count]


def main_entities(document: Document) -> tuple[LookupMention, ...]:
    """The matches that no other holds, each with those inside it as children."""
    bags, index, text = _fill_bags(document), document.index, document.text
    senses, titled = bags.forms.senses, bags.forms.titled
    starts, ends = document.matches.starts[bags.rows].tolist(), document.matches.ends[bags.rows].tolist()
    forms = bags.forms.of_match[bags.rows].tolist()
    sentences = document.words.sentences[bags.first_tokens].tolist()
    firsts, lasts = bags.first_tokens.tolist(), bags.end_tokens.tolist()

    @cache
    def meaning(form: int) -> _Meaning:
        if (row := titled[form]) >= 0:
            entity = int(senses.entities[row])
            return index.title(entity), index.uri(entity), (), index.facts.wikidata(entity)
        rows = slice(senses.offsets[form], senses.offsets[form + 1])
        listed = senses.entities[rows][senses.origins[rows] & _LISTED > 0]
        return None, None, tuple(map(index.title, listed.tolist())), None

    def mention(at: int, children: tuple[LookupMention, ...] = ()) -> LookupMention:
        start, end = starts[at], ends[at]
        title, uri, listed, wikidata = meaning(forms[at])
        place = sentences[at], firsts[at], lasts[at]
        return LookupMention(
            start, end, text[start:end], title, uri, listed, children, *place, None, wikidata
        )

    def children(main: int) -> tuple[LookupMention, ...]:
        inside, at = [], main + 1
        while at < len(starts) and starts[at] < ends[main]:
            if ends[at] <= ends[main]:
                inside.append(mention(at))
            at += 1
        return tuple(inside)

    return tuple([mention(main, children(main)) for main in bags.is_main.nonzero()[0].tolist()])


def lookup_links(document: Document, given: Matches | None) -> Links:
    """The identified main entities, or those of the given matches, scored by link probability."""
    if given is None:
        bags = _fill_bags(document)
        matches, forms, rows = document.matches, bags.forms, bags.rows[bags.is_main]
    else:
        matches, forms, rows = given, _forms(document, given), np.arange(len(given))
    titled = forms.titled[forms.of_match[rows]]
    matches = matches.take(rows[titled >= 0])
    entities = forms.senses.entities[titled[titled >= 0]].astype(np.int64)
    scores = document.index.names.link_probability(matches.names, matches.shapes)
    return Links(matches.starts, matches.ends, entities, scores)
