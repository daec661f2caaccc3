"""Find the whole proper names of a text, whether or not the index has them."""

from dataclasses import dataclass

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

from ...text.document import Document
from ...text.joined import JoinedTexts
from ..types import ORGANISATION, PERSON
from .boundaries import BARE_END, CORE_END, CORE_FIRST, END, FIRST, find_spans
from .evidence import APART, DATE, GIVEN_NAME, IS_TITLE, Text, one_text, read_texts
from .formulas import find_formulas
from .groups import find_groups
from .guessing import OTHER

__all__ = ["OTHER", "JoinedNames", "Names", "find_names", "joined_names"]

_TYPE, _GROUP, _IS_VAGUE = range(END + 1, END + 4)


@dataclass(frozen=True, slots=True)
class Names:
    """Names in text order, which do not overlap. Positions are among `document.tokens`, ends exclusive."""

    first_tokens: Array  # with any title
    end_tokens: Array  # with any company suffix and possessive
    core_firsts: Array
    core_ends: Array
    bare_ends: Array  # with the suffix, without the possessive
    types: Array  # `PERSON`, `PLACE`, `ORGANISATION` or `WORK` of `linking.types`, or `OTHER`
    groups: Array  # the row of the full name that a short form or a repeat stands for, or else its own
    is_vague: Array  # only a nationality or an everyday word with a capital, and short for nothing
    is_date: Array  # for each token
    is_title: Array  # for each token, whether or not a name follows
    is_formula: Array  # for each token: a unit, a path, a sign-off, or a correspondent's lone name

    def __len__(self) -> int:
        return len(self.first_tokens)


@dataclass(frozen=True, slots=True)
class JoinedNames:
    """The names of several texts. Positions are within a name's own text, and rows are among all."""

    names: Names
    bounds: Array  # text `i` has the rows `bounds[i]:bounds[i + 1]`
    text_firsts: Array  # for each name, the first token of its text


def find_names(document: Document) -> Names:
    """The names are kept with the document's batch, so a second call costs little."""
    joined, texts = document.batch.once(joined_names), slice(document.number, document.number + 2)
    rows, tokens = slice(*joined.bounds[texts].tolist()), slice(*document.batch.token_bounds[texts].tolist())
    names = joined.names
    return Names(
        names.first_tokens[rows],
        names.end_tokens[rows],
        names.core_firsts[rows],
        names.core_ends[rows],
        names.bare_ends[rows],
        names.types[rows],
        names.groups[rows] - rows.start,
        names.is_vague[rows],
        names.is_date[tokens],
        names.is_title[tokens],
        names.is_formula[tokens],
    )


def joined_names(batch: JoinedTexts) -> JoinedNames:
    """The names of all the texts."""
    text = read_texts(batch)
    formulas = find_formulas(batch.texts, batch.origins, batch.tokens.starts)
    text.marks[formulas.days] |= DATE
    text.marks[formulas.no_names] = APART
    found, bounds = _names_by_text(text, batch.token_bounds)
    text_firsts = batch.token_bounds[:-1].repeat(bounds[1:] - bounds[:-1])
    firsts, types, is_formula = found[CORE_FIRST] + text_firsts, found[_TYPE], formulas.no_names
    signs = formulas.correspondents[firsts]
    if signs.any():
        signs &= found[CORE_END] == found[CORE_FIRST] + 1
        signs &= (types != ORGANISATION) | (text.marks[firsts] & GIVEN_NAME > 0)
        types[signs], is_formula[firsts[signs]] = PERSON, True
    names = Names(
        found[FIRST],
        found[END],
        found[CORE_FIRST],
        found[CORE_END],
        found[BARE_END],
        types,
        found[_GROUP],
        found[_IS_VAGUE] > 0,
        text.marks & DATE > 0,
        text.marks & IS_TITLE > 0,
        is_formula,
    )
    return JoinedNames(names, bounds, text_firsts)


@kernel
def _names_by_text(texts: Text, token_bounds: Array) -> tuple[Array, Array]:
    """A column for each name, with the rows `FIRST` to `_IS_VAGUE`, and the bounds of each text's."""
    found = np.empty((_IS_VAGUE + 1, len(texts.marks)), np.int64)
    bounds = np.zeros(len(token_bounds), np.int64)
    for number in range(len(bounds) - 1):
        text, low = one_text(texts, token_bounds[number], token_bounds[number + 1]), bounds[number]
        spans = find_spans(text)
        types, groups, is_vague = find_groups(text, spans)
        for name in range(len(types)):
            for row in range(END + 1):
                found[row, low + name] = spans[row, name]
            found[_TYPE, low + name], found[_GROUP, low + name] = types[name], low + groups[name]
            found[_IS_VAGUE, low + name] = is_vague[name]
        bounds[number + 1] = low + len(types)
    return found[:, : bounds[-1]].copy(), bounds
