"""Score linkers with the spans given, and end to end. Mentions with no gold entity are not asked for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.util.arrays import Array

from ..documents import Record
from ..linking.spans import given_spans
from ..queries import LINK
from ..text.document import Document
from .metrics import Metrics, precision_recall, ratio
from .sets import DOCUMENTS, read_linking
from .trials import Request, Run, Scorer, Trial, gold_uris

Span = tuple[int, int]
Answers = dict[Span, list[str]]  # the URIs for each span of a document, the best first
Wanted = list[tuple[Span, str | None]]  # a gold entity's URI, or None where the index lacks it


def trial(request: Request) -> Trial:
    labelled, index = read_linking(request.folder, request.split), request.engine.index
    uris = gold_uris(index, (each.title for gold in labelled.gold for each in gold if each.title))
    wanted: list[Wanted] = [
        [((each.start, each.end), uris.get(each.title)) for each in gold if each.title]
        for gold in labelled.gold
    ]
    if not any(wanted):
        raise DocumentError(f'{request.folder / DOCUMENTS}: no mention has a "title"; add the gold entities')
    # All spans are given, so that a linker cannot tell which have an entity.
    spanned = [
        replace(record, spans=tuple((each.start, each.end) for each in gold))
        for record, gold in zip(labelled.records, labelled.gold, strict=True)
    ]
    missing = [sum(uri is None for _, uri in gold) for gold in wanted]

    marked = [record.spans or () for record in spanned]
    titled: list[Wanted] = [
        [((each.start, each.end), _exact_uri(index, each.title, uris)) for each in gold if each.title]
        for gold in labelled.gold
    ]

    runs = []
    for linker in request.methods:
        given, found = (_answers(request, linker, records) for records in (spanned, labelled.records))
        on_names = _name_scorer(marked, titled, found)
        runs.append(Run(linker, _joined(_scorer(wanted, _firsts(given), found), on_names), missing=missing))
    senses = [_senses(request.engine.document(record.text), record.spans or ()) for record in spanned]
    runs.append(Run("commonest sense", _scorer(wanted, _firsts(senses)), True, missing))
    runs.append(Run("candidate ceiling", _scorer(wanted, senses), True, missing))
    return Trial(labelled.split, labelled.subsets, list(map(len, wanted)), runs)


def _exact_uri(index: Index, title: str, uris: dict[str, str]) -> str | None:
    """The entity of a URI, or of a title or redirect with just this spelling."""
    if "://" in title:
        return uris.get(title)
    entity = index.find(title.replace(" ", "_"))
    return None if entity is None else index.uri(entity)


def _answers(request: Request, linker: str, records: Sequence[Record]) -> list[Answers]:
    documents = []
    for mentions in request.run(LINK, records, linker=linker):
        answers: Answers = {}
        for mention in mentions:
            if mention.uri is not None:
                answers.setdefault((mention.start, mention.end), []).append(mention.uri)
        documents.append(answers)
    return documents


def _senses(document: Document, spans: Sequence[Span]) -> Answers:
    """Every sense of each span's name."""
    if not spans:
        return {}
    index, matches = document.index, given_spans(document, spans).matches
    senses = index.names.senses_as_written(matches.names, matches.shapes)
    rows = np.split(senses.entities, senses.offsets[1:-1])
    named = zip(matches.starts.tolist(), matches.ends.tolist(), rows, strict=False)
    return {(start, end): list(map(index.uri, entities.tolist())) for start, end, entities in named}


def _firsts(documents: list[Answers]) -> list[Answers]:
    return [{span: uris[:1] for span, uris in answers.items()} for answers in documents]


def _scorer(wanted: list[Wanted], given: list[Answers], found: list[Answers] | None = None) -> Scorer:
    """Micro averages: the counts of documents are added up before they are divided."""

    def hits(documents: list[Answers]) -> list[Wanted]:
        return [
            [(span, uri) for span, uri in gold if uri in answers.get(span, ())]
            for gold, answers in zip(wanted, documents, strict=True)
        ]

    columns = [list(map(len, wanted)), list(map(len, hits(given)))]
    if found is not None:
        right = hits(found)
        # Two gold titles on one span may redirect to one entity, which is then a single answer.
        columns.append([len(set(each)) for each in right])
        columns.append([len(each) - len(set(each)) for each in right])
        columns.append([sum(map(len, answers.values())) for answers in found])
    table = np.array(columns).T

    def score(rows: Array) -> Metrics:
        total, chosen, *end_to_end = table[rows].sum(axis=0).tolist()
        metrics = {"accuracy": ratio(chosen, total)}
        if end_to_end:
            correct, repeats, answered = end_to_end
            metrics |= precision_recall(correct, answered, total - repeats)
        return metrics

    return score


def _name_scorer(marked: Sequence[Sequence[Span]], wanted: list[Wanted], found: list[Answers]) -> Scorer:
    """Judge only the links that overlap a marked name, with or without a title, and not their exact ends."""

    def overlap(a: Span, b: Span) -> bool:
        return a[0] < b[1] and b[0] < a[1]

    def counts(spans: Sequence[Span], gold: Wanted, answers: Answers) -> tuple[int, int, int, int]:
        links = [
            (span, uri)
            for span, uris in answers.items()
            if any(overlap(span, name) for name in spans)
            for uri in uris
        ]
        agreeing = [
            (link, name)
            for link, (span, uri) in enumerate(links)
            for name, (gold_span, gold_uri) in enumerate(gold)
            if uri == gold_uri and overlap(span, gold_span)
        ]
        return len({link for link, _ in agreeing}), len(links), len({name for _, name in agreeing}), len(gold)

    table = np.array(list(map(counts, marked, wanted, found)))

    def score(rows: Array) -> Metrics:
        right, touching, recalled, total = table[rows].sum(axis=0).tolist()
        return {"name_precision": ratio(right, touching), "name_recall": ratio(recalled, total)}

    return score


def _joined(first: Scorer, second: Scorer) -> Scorer:
    return lambda rows: first(rows) | second(rows)
