"""`search`: the stored documents that answer each query, or that pass some filters."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import click
from rich.text import Text

from ...corpus.corpus import Corpus
from ...corpus.methods.base import refuse_sources
from ...documents import Analysed, Failure
from ...options.search import EVERYTHING, SearchOptions
from ...queries import SEARCH
from ...results import Hit, Passage, Similarity
from ...results.display import Hits
from ...similarity.pairs import Compared
from .declared import query_command
from .documents import Documents
from .explain import print_explanation
from .output import console, print_each, printable, say, styled
from .tables import out_option, write_documents

_MATCHES_SHOWN = 12
_FIELDS_SHOWN, _LONGEST_FIELD = 6, 50
_WIDEST, _INDENT = 110, 4


@query_command(SEARCH)
@click.option("--corpus", "folder", metavar="DIR", required=True, help="What `kbindex corpus add` made.")
@click.option(
    "--id", "ids", metavar="ID", multiple=True, help="Take a stored document as the query. May be repeated."
)
@out_option
def search(
    documents: Documents,
    options: SearchOptions,
    folder: str,
    ids: tuple[str, ...],
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    """A short query may have "phrases", +required and -excluded words, AND, OR and NOT. A hit passes every
    filter, and with a filter the query is optional.
    """
    has_texts = bool(documents.docs or documents.texts)
    if ids and has_texts:
        raise click.UsageError("Give either documents or --id, not both.")
    if not (ids or has_texts or options.only != EVERYTHING):
        raise click.UsageError('Nothing to search for. Give --text "...", files, --id, or a filter.')
    with documents.engine(index) as engine:
        if out:
            refuse_sources(engine.corpus(folder), out)
        outcomes, row_of = (
            _outcomes(engine.corpus(folder), documents, ids, options),
            partial(SEARCH.row, options),
        )
        if out:
            return write_documents(out, _noting_cuts(outcomes, options), Hit, as_json, row_of)
        show = partial(_show, engine.index.fingerprint, options)
        if ids or has_texts or as_json:
            return print_each(outcomes, as_json, row_of, show)
        show(engine.corpus(folder).search(**options.keywords()))


def _outcomes(
    corpus: Corpus, documents: Documents, ids: tuple[str, ...], options: SearchOptions
) -> Iterable[Analysed[Hits[Hit]] | Failure]:
    if documents.docs or documents.texts:
        yield from documents.through(corpus.search_many, **options.keywords())
    elif ids:
        yield from (Analysed(name, corpus.search_by_id(name, **options.for_stored())) for name in ids)
    else:
        yield Analysed(0, corpus.search(**options.keywords()))


def _noting_cuts(
    outcomes: Iterable[Analysed[Hits[Hit]] | Failure], options: SearchOptions
) -> Iterable[Analysed[Hits[Hit]] | Failure]:
    """A table does not show the total, so its first page could pass for all the hits."""
    most = 0
    for outcome in outcomes:
        if isinstance(outcome, Analysed):
            most = max(most, outcome.result.total)
        yield outcome
    if most > options.skip + options.top:
        note = f"Only {options.top:,} of {most:,} hits are listed. For all, give --top {most}."
        console(stderr=True).print(styled(note), soft_wrap=True)


def _show(fingerprint: str, options: SearchOptions, hits: Hits[Hit]) -> None:
    screen = console()
    width = max(min(screen.width, _WIDEST) - _INDENT, 1)
    for place, hit in enumerate(hits, options.skip + 1):
        say(f"{place}. ".rjust(_INDENT), styled(hit.title or str(hit.id), "cyan"))
        lines = [styled(_details(hit), "dim"), *([_marked(hit.passage)] if hit.passage else [])]
        for line in (part for whole in lines for part in whole.wrap(screen, width)):
            line.rstrip()
            say(" " * _INDENT, line)
        if hit.explanation:
            found = Similarity(hit.score, "search", fingerprint, hit.explanation)
            print_explanation(Compared("query", hit.id, found), _MATCHES_SHOWN)
        say()
    say(styled(_count(hits, options.skip), "dim"))


def _count(hits: Hits[Hit], skip: int) -> str:
    end, whole = skip + len(hits), f"{hits.total:,} hit{'s' * (hits.total != 1)}"
    if not hits:
        return f"Past the last of {whole}." if hits.total else "No hits."
    if len(hits) == hits.total:
        return f"{whole}."
    return f"{skip + 1:,} to {end:,} of {whole}." + (
        f" For more, add --skip {end}." if end < hits.total else ""
    )


def _details(hit: Hit) -> str:
    page = [f"page {hit.passage.page}"] if hit.passage and hit.passage.page else []
    score = [f"score {hit.score:.3f}"] if hit.score else []
    return "  ".join([str(hit.id), *page, *score, *_fields(hit.fields)])


def _fields(fields: Mapping[str, Any]) -> list[str]:
    """The first few, cut short. The JSON has them whole."""
    values = (
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in fields.items()
        if name.casefold() != "title" and value not in (None, "")
    )
    return [
        f"{name}: {value[:_LONGEST_FIELD]}{'…' * (len(value) > _LONGEST_FIELD)}" for name, value in values
    ][:_FIELDS_SHOWN]


def _marked(passage: Passage) -> Text:
    """On one line, with its matches in bold."""
    line, text = Text(), passage.text
    cuts = [0, *(end - passage.start for mark in passage.marks for end in mark), len(text)]
    for at, (start, end) in enumerate(pairwise(cuts)):
        line.append(printable(re.sub(r"\s+", " ", text[start:end])), "bold" if at % 2 else "")
    return line
