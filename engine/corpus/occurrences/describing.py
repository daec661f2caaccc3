"""Turn the counts of some referents into results."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kbindex import Index
from kbindex.errors import UnknownEntityError
from kbindex.store.inheritance import inherited_names
from kbindex.util.arrays import Array

from ...linking.types import KIND_CLASSES
from ...relatedness.naming import weighed_senses
from ...results import Occurrences
from ...results.overview import UNLINKED
from ..search.views import CorpusView
from .census import Census, Tally
from .recording import Form
from .spelling import spelling_of

__all__ = ["UNLINKED", "described"]

MOST_VARIANTS = 10
_MOST_READ = 50  # forms of one referent, the commonest


def described(view: CorpusView, tally: Tally, referents: Array, scores: Array) -> list[Occurrences]:
    index, census, found = view.index, view.inverted.census, []
    for referent, score, numbers in zip(
        referents, scores.tolist(), _forms_of(census, referents), strict=True
    ):
        # The name is chosen from the whole corpus, so that it is the same under any filter.
        order = np.lexsort((census.lines[numbers], -census.whole.form_mentions[numbers].astype(np.int64)))
        numbers = numbers[order]
        variants: Counter[str] = Counter()
        for number in numbers[tally.form_mentions[numbers] > 0][:_MOST_READ].tolist():
            variants[census.form(number).written] += int(tally.form_mentions[number])
        kind, title, uri, wikidata = int(census.kinds[referent]), None, None, None
        types: tuple[str, ...] = (KIND_CLASSES[kind],) if kind else ()
        if referent < len(census.entities):
            entity = int(census.entities[referent])
            title, uri, wikidata = index.title(entity), index.uri(entity), index.facts.wikidata(entity)
            name, types = (
                title.replace("_", " "),
                inherited_names(index.classes, entity) or types * bool(census.is_name[referent]),
            )
        else:
            forms = list(map(census.form, numbers[:_MOST_READ].tolist()))
            name = _fullest(forms, census.whole.form_mentions[numbers].tolist())
            name += UNLINKED * _is_taken(index, name)
        counts = int(tally.documents[referent]), int(tally.mentions[referent])
        commonest = sorted(variants, key=lambda written: (-variants[written], written))[:MOST_VARIANTS]
        found.append(Occurrences(title, uri, name, types, *counts, score, tuple(commonest), (), wikidata))
    return found


def _forms_of(census: Census, referents: Array) -> list[Array]:
    wanted = np.zeros(census.size, np.bool_)
    wanted[referents] = True
    forms = np.flatnonzero(wanted[census.referents])
    forms = forms[census.referents[forms].argsort()]
    starts, ends = (census.referents[forms].searchsorted(referents, side) for side in ("left", "right"))
    return [forms[start:end] for start, end in zip(starts, ends, strict=True)]


def _fullest(forms: Sequence[Form], mentions: Sequence[int]) -> str:
    """The name with the most whole words, as running text would have it."""
    counts: Counter[str] = Counter()
    for form, count in zip(forms, mentions, strict=False):
        counts[form.name] += count

    def merit(name: str) -> tuple[object, ...]:
        spelling = spelling_of(name)
        is_inverted = "," in name and not (spelling.is_company or spelling.generation)
        words = sum(len(word) > 1 for word in spelling.words)
        return words, not name.isupper(), not is_inverted, not name.isascii(), counts[name], len(name), name

    return max(counts, key=merit)


def _is_taken(index: Index, name: str) -> bool:
    try:
        return index.identify(name) is not None or bool(weighed_senses(index, name)[0])
    except UnknownEntityError:  # several concepts have it
        return True
