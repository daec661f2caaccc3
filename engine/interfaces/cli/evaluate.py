"""`eval`: score methods on a labelled set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from ...engine import Engine
from ...evaluation import TASKS
from ...evaluation.plot import plot
from ...options.similarity import GraphSettings
from ...options.text import KeyphraseOptions
from ...render.plots import check_plot
from ...results import Evaluation
from ...results.json_lines import as_fields
from ...results.tables import table_of
from .declared import declared_options
from .documents import background_option, with_background
from .options import WORK_OPTIONS, Command, Decorator, Work, gathered, index_option, json_option
from .output import Cell, print_json, print_table, say, styled
from .tables import OUT_PARAMETER, check_out, write_flat


@dataclass(frozen=True)
class Scoring(Work):
    """The arguments that every task has."""

    folder: Path
    methods: tuple[str, ...]
    split: str | None
    plot: Path | None
    out: Path | None
    index: str | None
    as_json: bool

    def run(self, task: str, settings: Callable[[Engine], GraphSettings] | None = None) -> None:
        check_out(self.out)
        if self.plot:
            check_plot(self.plot)
        with self.engine(self.index) as engine:
            rows = engine.eval(
                task,
                self.folder,
                methods=self.methods,
                split=self.split,
                settings=settings(engine) if settings else None,
                **self.where,
            )
        if self.as_json:
            for row in rows:
                fields = as_fields(row)
                metrics, intervals = fields.pop("metrics"), fields.pop("intervals")
                print_json({**fields, **metrics, "intervals": intervals})
        elif not self.out:
            _show(rows)
        if self.out:
            write_flat(self.out, table_of(rows, Evaluation))
        if self.plot:
            plot(rows, self.plot)


@click.group("eval", options_metavar="", subcommand_metavar="TASK DIR [OPTIONS]")
def eval() -> None:
    """Score methods on the labelled set in DIR, beside baselines and with bootstrap intervals."""


def _task(name: str, flag: str) -> Decorator:
    methods, default = TASKS[name]
    options = gathered(
        "scoring",
        Scoring,
        click.argument("folder", metavar="DIR", type=Path),
        click.option(
            flag,
            "methods",
            type=click.Choice(methods),
            multiple=True,
            help=f"May be repeated.  [default: {default}]",
        ),
        click.option("--split", metavar="NAMES", help="Some joined by commas, or all.  [default: test]"),
        click.option("--plot", metavar="FILE", type=Path, help="Also draw a .png, .svg or .pdf."),
        OUT_PARAMETER,
        *WORK_OPTIONS,
        index_option,
        json_option,
    )

    def register(command: Command) -> Command:
        return eval.command(name)(options(command))

    return register


@_task("similarity", "--method")
@declared_options(GraphSettings)
@background_option
def similarity(scoring: Scoring, options: GraphSettings, background: tuple[str, ...]) -> None:
    """Correlation with rated pairs of documents."""
    scoring.run("similarity", lambda engine: with_background(options, engine, background))


@_task("linking", "--linker")
def linking(scoring: Scoring) -> None:
    """Accuracy with given spans, and F1 end to end."""
    scoring.run("linking")


@_task("relatedness", "--measure")
def relatedness(scoring: Scoring) -> None:
    """Correlation with rated pairs of entities."""
    scoring.run("relatedness")


@_task("keyphrases", "--method")
@declared_options(KeyphraseOptions, "linker")
def keyphrases(scoring: Scoring, options: KeyphraseOptions) -> None:
    """Precision, recall and F1 at 5, 10 and 15."""
    scoring.run("keyphrases", lambda engine: GraphSettings(linker=options.linker))


@_task("subjects", "--method")
def subjects(scoring: Scoring) -> None:
    """F1 and nDCG of five subjects. The method trained first learns from the set's train split."""
    scoring.run("subjects")


@_task("topics", "--method")
def topics(scoring: Scoring) -> None:
    """Consistency of five topics with teams of indexers. A linker gives its most mentioned entities."""
    scoring.run("topics")


@_task("retrieval", "--method")
@declared_options(GraphSettings)
@background_option
def retrieval(scoring: Scoring, options: GraphSettings, background: tuple[str, ...]) -> None:
    """nDCG@10, MAP and precision at 10."""
    scoring.run("retrieval", lambda engine: with_background(options, engine, background))


def _show(rows: Sequence[Evaluation]) -> None:
    headline, *others = rows[0].metrics
    for subset in dict.fromkeys(row.subset for row in rows):
        group = [row for row in rows if row.subset == subset]
        first = group[0]
        title = " ".join(filter(None, (first.dataset, first.split, subset)))
        lacking = (
            f", {first.missing:,} of them not in the index and counted as misses" if first.missing else ""
        )
        if subset:
            say()
        say(styled(title, "bold cyan"), f": {first.count:,} gold answers{lacking}")
        print_table(("method", headline, "95% interval", *others), (_cells(row, others) for row in group))


def _cells(row: Evaluation, others: Sequence[str]) -> list[Cell]:
    headline = next(iter(row.metrics))
    low, high = row.intervals[headline]
    method = styled(row.method, "dim" if row.baseline else "")
    return [method, row.metrics[headline], f"{low:.3f} to {high:.3f}", *map(row.metrics.get, others)]
