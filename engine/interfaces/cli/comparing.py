"""`corpus duplicates` and `corpus matrix`."""

from functools import partial
from pathlib import Path

import click

from kbindex.errors import QueryError

from ...corpus.methods.base import refuse_sources
from ...corpus.methods.comparing import DUPLICATE_THRESHOLD
from ...results import DuplicateGroup
from .options import Work, corpus_options, work_options
from .output import print_json, print_table, say
from .progress import Progress
from .tables import out_option, refuse_inputs, write_results


@click.command()
@corpus_options
@click.option(
    "--threshold",
    metavar="X",
    type=click.FloatRange(0, 1, min_open=True),
    default=DUPLICATE_THRESHOLD,
    show_default=True,
    help="The least similarity of two duplicates.",
)
@click.option("--exact", is_flag=True, help="Score all pairs, not just those that share many words. Slow.")
@out_option
@work_options
def duplicates(
    work: Work, threshold: float, exact: bool, out: Path | None, folder: str, index: str | None, as_json: bool
) -> None:
    """Find groups of documents that are copies, or nearly so."""
    with work.engine(index) as engine, Progress() as line:
        corpus = engine.corpus(folder)
        if out:
            refuse_sources(corpus, out)
        groups = corpus.duplicates(
            threshold=threshold, exact=exact, progress=partial(line.report, "pairs"), **work.where
        )
    if out:
        return write_results(out, groups, DuplicateGroup, as_json)
    if as_json:
        for group in groups:
            print_json(group)
        return
    rows = (
        (number, str(duplicate.id), str(duplicate.like), duplicate.score)
        for number, group in enumerate(groups, 1)
        for duplicate in group.duplicates
    )
    print_table(("group", "document", "is like", "score"), rows, "No duplicates.")


@click.command()
@corpus_options
@click.option("--out", metavar="FILE", help="Where to write the scores: .npy, .parquet or .csv.")
@click.option("--top", metavar="K", type=click.IntRange(min=1), help="Keep only each document's K nearest.")
@click.option("--heat-map", metavar="FILE", help="Draw all scores: .png, .svg or .pdf.")
@work_options
def matrix(
    work: Work,
    out: str | None,
    top: int | None,
    heat_map: str | None,
    folder: str,
    index: str | None,
    as_json: bool,
) -> None:
    """Write the similarity of all pairs of documents."""
    if out:
        refuse_inputs(Path(out))
    elif not heat_map:
        raise QueryError("nowhere to write the scores; give `out=`")
    with work.engine(index) as engine, Progress() as line:
        written = engine.corpus(folder).matrix(
            out, top=top, heat_map=heat_map, progress=partial(line.report, "pairs"), **work.where
        )
    if as_json:
        print_json(written)
    else:
        say("Compared ", written.documents, " documents, and wrote ", ", ".join(written.files), ".")
