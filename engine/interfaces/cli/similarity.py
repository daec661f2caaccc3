"""`similarity`: how alike documents are."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import click

from kbindex.errors import DocumentError

from ...documents import Failure, Record, read_pairs
from ...engine import Engine
from ...options.similarity import GraphSettings, SimilarityOptions
from ...queries import SIMILARITY
from ...results import Similarity
from ...similarity.pairs import Compared
from ..comparison import Comparison
from .declared import query_command
from .documents import Documents, background_option, with_background
from .explain import print_explanation
from .output import Failures, print_json, print_table
from .progress import Progress
from .tables import out_option, refuse_inputs, write_results


@query_command(SIMILARITY)
@click.option("--pairs", metavar="TSV", help="Compare only the ids in this table's columns a and b.")
@click.option(
    "--against", metavar="DOCS", multiple=True, help="Compare each with each of these. May be repeated."
)
@click.option("--html", "page", metavar="FILE", help="Write the explanation of two documents as a web page.")
@click.option("--explain-all", is_flag=True, help="As --explain, and list every match after the reasons.")
@background_option
@out_option
def similarity(
    documents: Documents,
    options: SimilarityOptions,
    pairs: str | None,
    against: tuple[str, ...],
    background: tuple[str, ...],
    page: str | None,
    explain_all: bool,
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    documents.check_standard_input(*against, *background)
    method, explain, failures = options.chosen_method, options.explain or explain_all, Failures(as_json)
    with documents.engine(index) as engine, Progress() as progress:
        records, settings = documents.read(), with_background(options.settings, engine, background, documents)
        others = documents.read_from(against) if against else None
        outcomes: Iterable[Compared | Failure]
        if page is None:
            outcomes = engine.similarity_many(
                records,
                against=others,
                pairs=None if pairs is None else read_pairs(pairs),
                method=method,
                settings=settings,
                explain=explain,
                progress=progress.report,
                **documents.where,
            )
        else:
            a, b = _only_pair(chain(records, others or ()), listed=pairs is not None)
            result = _write_page(engine, page, a, b, method, settings)
            outcomes = [Compared(a.id, b.id, result if explain else replace(result, explanation=None))]
        if out:
            return write_results(out, outcomes, Compared, as_json, Compared.row)
        compared: Iterable[Compared] = failures.without(outcomes)
        if as_json:
            for pair in compared:
                print_json(pair.row())
        elif explain:
            for pair in compared:
                print_explanation(pair, in_full=explain_all)
        else:
            scores = ((str(pair.a), str(pair.b), pair.result.score) for pair in compared)
            print_table(("a", "b", method), scores, "No pairs.")
    failures.exit_if_any()


def _only_pair(records: Iterable[Record | Failure], listed: bool) -> list[Record]:
    chosen = list(islice(records, 3))
    if listed or len(chosen) != 2:
        raise click.UsageError("--html shows one pair; give just two documents, and no --pairs.")
    for record in chosen:
        if isinstance(record, Failure):
            raise DocumentError(f"{record.id}: {record.error}")
    return [record for record in chosen if isinstance(record, Record)]


def _write_page(
    engine: Engine, file: str, a: Record, b: Record, method: str, settings: GraphSettings
) -> Similarity:
    from ...render.html import document  # which loads Jinja

    if Path(file).suffix.lower() not in (".html", ".htm"):  # a slip must not overwrite a document
        raise click.UsageError("--html takes the file to write, whose name ends in .html.")
    refuse_inputs(Path(file))
    found = Comparison.of(engine, (str(a.id), str(b.id)), (a.text, b.text), method, settings)
    try:
        Path(file).write_text(document(f"Similarity of {a.id} and {b.id}", "comparison", found), "utf-8")
    except OSError as error:
        raise DocumentError(f"{file}: cannot be written ({error.strerror}); choose another place") from error
    return found.result
