"""Find the names that only the corpus has, by what a user types."""

import numpy as np

from kbindex.util.arrays import Array

from ...results import Occurrences
from ..search.views import CorpusView
from .census import Census
from .describing import UNLINKED, described
from .spelling import PREFIX_BYTES, hash_of, prefix_of, spelling_of

_MOST_TRIED = 2000  # forms, for a prefix that is longer than the stored ones


def rows_naming(view: CorpusView, name: str) -> Array | None:
    """A mask of the live rows that have an unknown name in any variant, or None if the corpus lacks it."""
    census = view.inverted.census
    referent = referent_named(census, name)
    return None if referent is None else census.unlinked_rows(np.array([referent]))


def referent_named(census: Census, name: str) -> int | None:
    """By a name's own spelling, or else by a short form that is written for nothing else."""
    spelling = spelling_of(name.strip().removesuffix(UNLINKED))
    key = hash_of(spelling.whole)
    if (referent := census.of_spelling(key)) is not None:
        return referent
    is_alike = (census.column("written") == key) | (census.column("core") == hash_of(spelling.core))
    referents = np.unique(census.referents[is_alike])
    referents = referents[(referents >= len(census.entities)) & (census.whole.documents[referents] > 0)]
    return int(referents[0]) if len(referents) == 1 else None


def names_starting(view: CorpusView, prefix: str, top: int) -> list[Occurrences]:
    """The unknown names that begin so, or whose last word does, those in the most documents first."""
    census, typed = view.inverted.census, spelling_of(prefix).core.strip()
    low, high = prefix_of(typed), prefix_of(typed, b"\xff")
    opening, ending = census.column("opening"), census.column("ending")
    forms = np.flatnonzero(((opening >= low) & (opening <= high)) | ((ending >= low) & (ending <= high)))
    referents = census.referents[forms]
    documents = census.whole.documents[referents] * (referents >= len(census.entities))
    order = np.lexsort((referents, -documents))[: np.count_nonzero(documents)]
    found: dict[int, None] = {}
    for form in forms[order[: _MOST_TRIED + top]].tolist():
        if len(found) == top:
            break
        if len(typed.encode(errors="replace")) > PREFIX_BYTES:
            spelling = spelling_of(census.form(form).name)
            if not (spelling.core.startswith(typed) or spelling.words[-1].startswith(typed)):
                continue
        found[int(census.referents[form])] = None
    leading = np.array(list(found), np.int64)
    return described(view, census.whole, leading, census.whole.documents[leading].astype(np.float64))
