"""Subject indexing: what a text is about, in an index's entities or a vocabulary's concepts.

`analysis` reads a text, `candidates` and `catalogue` propose and describe subjects,
and `suggester` scores them.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from kbindex import Index

from ..documents.tasks import Task
from ..options.subjects import SubjectOptions
from ..results.subjects import Subject
from ..text.document import Document

# The suggester is imported where it is used, since it loads Numba and every command imports the queries.


def subjects_task(index: Index, options: SubjectOptions) -> Task[tuple[Subject, ...]]:
    """A model that cannot be used is an error at once."""
    if options.model is not None:
        from .suggester import suggester_of

        options = replace(options, model=str(Path(options.model).absolute()))
        suggester_of(index, options.model)
    return Task.of(partial(subjects, options=options), False, (partial(_together, options),))


def subjects(document: Document, options: SubjectOptions) -> tuple[Subject, ...]:
    """A text's subjects, the best first."""
    if options not in document.subjects:
        _together(options, [document])
    found: tuple[Subject, ...] = document.subjects[options]
    return found


def _together(options: SubjectOptions, documents: list[Document]) -> None:
    """One pass over the vectors of labels and records serves many texts."""
    from .suggester import suggester_of

    if documents:
        suggested = suggester_of(documents[0].index, options.model).suggest(documents, options)
        for document, found in zip(documents, suggested, strict=True):
            document.subjects[options] = found
