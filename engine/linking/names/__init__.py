"""Find the whole proper names of a text, whether or not the index has them."""

from dataclasses import dataclass

from kbindex.util.arrays import Array

from ...text.document import Document
from .boundaries import BARE_END, CORE_END, CORE_FIRST, END, FIRST, find_spans
from .evidence import DATE, IS_TITLE, read_text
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

    def __len__(self) -> int:
        return len(self.first_tokens)


def find_names(document: Document) -> Names:
    """The names are kept with the document, so a second call costs nothing."""
    if Names not in document.links:
        text = read_text(document)
        spans = find_spans(text)
        document.links[Names] = Names(
            spans[FIRST],
            spans[END],
            spans[CORE_FIRST],
            spans[CORE_END],
            spans[BARE_END],
            *find_groups(text, spans),
            text.marks & DATE > 0,
            text.marks & IS_TITLE > 0,
        )
    names: Names = document.links[Names]
    return names
