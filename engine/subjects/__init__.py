"""Subject indexing: what a text is about, in an index's entities or a vocabulary's concepts."""

from collections import Counter

from kbindex import Index

from ..documents.tasks import Task
from ..linking import link
from ..options.subjects import SubjectOptions
from ..results.subjects import Subject, SubjectEvidence
from ..text.document import Document


def _suggest(options: SubjectOptions, document: Document) -> tuple[Subject, ...]:
    index = document.index
    counts = Counter(link(document, "context").entities.tolist()).most_common(options.top)
    found = (
        Subject(index.uri(entity), index.title(entity).replace("_", " "), n / (n + 2), SubjectEvidence())
        for entity, n in counts
    )
    return tuple(subject for subject in found if subject.score >= options.threshold)


def subjects_task(index: Index, options: SubjectOptions) -> Task[tuple[Subject, ...]]:
    from functools import partial

    return Task.of(partial(_suggest, options), needs_words=False)
