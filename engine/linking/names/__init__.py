"""Find the whole proper names of a text, whether or not the index has them."""

from dataclasses import dataclass

from kbindex.util.arrays import Array

from ...text.document import Document
from ..types import ORGANISATION, PERSON
from .boundaries import BARE_END, CORE_END, CORE_FIRST, END, FIRST, find_spans
from .evidence import APART, DATE, GIVEN_NAME, IS_TITLE, read_text
from .formulas import find_formulas
from .groups import find_groups
from .guessing import OTHER

__all__ = ["OTHER", "Names", "find_names"]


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


def find_names(document: Document) -> Names:
    """The names are kept with the document, so a second call costs nothing."""
    if Names not in document.links:
        text = read_text(document)
        formulas = find_formulas(document.text, document.tokens.starts)
        text.marks[formulas.days] |= DATE
        text.marks[formulas.no_names] = APART
        spans = find_spans(text)
        types, groups, is_vague = find_groups(text, spans)
        firsts, is_formula = spans[CORE_FIRST], formulas.no_names
        signs = formulas.correspondents[firsts] & (spans[CORE_END] == firsts + 1)
        signs &= (types != ORGANISATION) | (text.marks[firsts] & GIVEN_NAME > 0)
        types[signs], is_formula[firsts[signs]] = PERSON, True
        document.links[Names] = Names(
            spans[FIRST],
            spans[END],
            spans[CORE_FIRST],
            spans[CORE_END],
            spans[BARE_END],
            types,
            groups,
            is_vague,
            text.marks & DATE > 0,
            text.marks & IS_TITLE > 0,
            is_formula,
        )
    names: Names = document.links[Names]
    return names
