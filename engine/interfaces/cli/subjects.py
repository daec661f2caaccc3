"""`subjects` and `train-subjects`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from ...documents.catalogued import read_catalogued
from ...options.subjects import SubjectOptions
from ...queries import SUBJECTS
from ...results import Subject, Trained
from ...results.exports import subjects_to_annif, subjects_to_turtle
from .declared import print_results, query_command
from .documents import Documents, document_options
from .exports import export, format_option, is_export
from .options import index_option, json_option
from .output import print_facts, print_json, print_table, styled
from .progress import with_progress
from .tables import out_option

_MOST_SHOWN = 10  # of the records at fault


@query_command(SUBJECTS)
@click.option("--model", metavar="DIR", help="The folder that train-subjects wrote.  [default: no training]")
@format_option
@out_option
def subjects(
    documents: Documents,
    options: SubjectOptions,
    model: str | None,
    form: str | None,
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    options, exported = replace(options, model=model), is_export(form, json=as_json, out=bool(out))
    with documents.engine(index) as engine:
        if not exported:
            return print_results(SUBJECTS, engine, documents, options, as_json or bool(form), _show, out=out)
        outcomes = documents.through(partial(engine.run_many, SUBJECTS.task(engine.index, options)))
        export(outcomes, form, subjects_to_turtle, subjects_to_annif)


def _show(found: tuple[Subject, ...]) -> None:
    cells = [(styled(each.label, "green"), each.score, _reason(each)) for each in found]
    print_table(["subject", "score", "evidence"], cells, "No subjects.")


def _reason(subject: Subject) -> str:
    evidence = subject.evidence
    reasons = [f'"{" ".join(phrase.text.split())}" ({phrase.count})' for phrase in evidence.phrases[:2]]
    reasons += [f"like {record.title}" for record in evidence.records[:1]]
    return ", ".join(reasons) or ("near in meaning" if evidence.likeness else "common in the catalogue")


@click.command("train-subjects")
@click.option("--model", metavar="DIR", type=Path, required=True, help="The folder to write the model in.")
@document_options
@index_option
@json_option
def train_subjects(documents: Documents, model: Path, index: str | None, as_json: bool) -> None:
    """Learn from catalogued records: rows with a field `subjects`, or Annif's TSV files and folders."""
    if not documents.docs or documents.texts:
        raise click.UsageError(
            "Give files or folders of records that have subjects, or - for standard input."
        )
    if documents.lines or documents.whole_page:
        raise click.UsageError("--lines and --whole-page do not apply to catalogued records.")
    how = {name: getattr(documents, name) for name in ("id_field", "text_field", "input_format", "encoding")}
    with documents.engine(index) as engine:
        records = with_progress(read_catalogued(documents.docs, **how), "records")
        trained = engine.train_subjects(records, model=model, **documents.where)
    if as_json:
        print_json(trained)
    else:
        _report(trained)
    if trained.failures:
        raise SystemExit(1)


def _report(trained: Trained) -> None:
    facts = {
        "model": trained.model,
        "records": f"{trained.records:,}",
        "subjects": f"{trained.subjects:,}",
        "left out": f"{trained.left_out:,}",
        "with unknown subjects": f"{len(trained.unknown):,}",
    }
    print_facts(facts.items())
    faults = [(name, error) for name, error in trained.failures]
    faults += [(each.id, f"unknown: {', '.join(each.subjects)}") for each in trained.unknown]
    if faults:
        print_table(["record", "fault"], [(str(name), fault) for name, fault in faults[:_MOST_SHOWN]])
    if len(faults) > _MOST_SHOWN:
        click.echo(f"And {len(faults) - _MOST_SHOWN:,} more, which --json lists.")
