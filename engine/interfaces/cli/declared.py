"""Options and whole commands, derived from the declarations of queries."""

import os
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from ...documents.records import Identifier
from ...documents.side_files import read_list
from ...engine import Engine
from ...options.base import Option, Options
from ...queries import DocumentQuery, IndexQuery, Query
from ...results.json_lines import as_fields, json_line, with_fields
from .documents import Documents, document_options
from .options import Command, Decorator, index_option, json_option
from .output import Failures, print_each, print_facts, print_json, print_table, write
from .tables import LISTS_READ, out_option, write_documents, write_results

_NO_CHOICE = "none"


def declared_options(group: type[Options], *only: str) -> Decorator:
    """Add a group's options to a command, or `only` some. It gets them as one argument, `options`."""
    offered = [each for each in group.public() if each.name in only or not only]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**given: Any) -> None:
            options = group.of({each.name: given.pop(each.name) for each in offered})
            command(options=options, **given)

        for each in reversed(offered):
            _parameter(each)(call)
        return call

    return decorate


def _parameter(option: Option) -> Decorator:
    if option.required:
        return click.argument(option.name)
    flag, words = "--" + (option.flag or option.name).replace("_", "-"), option.help
    declare = partial(click.option, flag, option.name, metavar=option.metavar)
    if option.kind is bool:
        return declare(is_flag=True, help=words)
    if option.choices and option.metavar:
        words += f" {'Some' if option.many else 'One'} of {', '.join(option.choices)}."
    if option.many:
        words += " Join them by commas." if option.commas else " May be repeated."
        return declare(multiple=True, callback=partial(_values, option), help=words)
    return declare(type=_type(option), default=option.default, show_default=True, help=words)


def _type(option: Option) -> Any:
    if option.choices:
        return click.Choice(option.choices)
    ranges: dict[type, Any] = {int: click.IntRange, float: click.FloatRange}
    return ranges[option.kind](option.least, option.most) if option.kind in ranges else option.kind


def _values(
    option: Option, context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> list[str] | None:
    values = [part for value in given for part in _parts(option, value)]
    if option.choices:
        choice = click.Choice((*option.choices, _NO_CHOICE), case_sensitive=False)
        values = [
            name for value in values if (name := choice.convert(value, parameter, context)) != _NO_CHOICE
        ]
    return values if given else None


def _parts(option: Option, value: str) -> Iterator[str]:
    if option.from_file and os.path.isfile(value):  # noqa: PTH113 (Path raises on a name that is too long)
        click.get_current_context().meta.setdefault(LISTS_READ, []).append(value)
        return iter(read_list(Path(value)))
    return filter(None, map(str.strip, value.split(","))) if option.commas else iter([value])


def query_command(query: Query[Any]) -> Callable[[Command], click.Command]:
    """Make a query's command from a function that takes `options`, `index`, `as_json` and any `documents`."""

    def make(command: Command) -> click.Command:
        own = vars(command).pop("__click_params__", [])
        documents = () if isinstance(query, IndexQuery) else (document_options,)
        for decorate in (json_option, index_option, *documents):
            command = decorate(command)
        vars(command)["__click_params__"] += own  # so that the help lists them before the shared ones
        command = declared_options(query.options)(command)
        return click.command(query.name, help="\n\n".join(filter(None, (query.summary, command.__doc__))))(
            command
        )

    return make


def print_results(
    query: DocumentQuery[Any, Any],
    engine: Engine,
    documents: Documents,
    options: Options,
    as_json: bool,
    show: Callable[[Any], None],
    given_spans: bool = False,
    out: Path | None = None,
) -> None:
    """Run a query on each document. Workers write the JSON, or else this process would hold them up."""
    task, row_of = query.task(engine.index, options), partial(query.row, options)
    if out:
        outcomes = documents.through(partial(engine.run_many, task), given_spans)
        write_documents(out, outcomes, query.result, as_json, row_of)
    elif as_json:
        lines = documents.through(partial(engine.run_many, task.then(partial(_json, row_of))), given_spans)
        failures = Failures(as_json)
        for line in failures.without(lines):
            write(with_fields(line.result, line.fields))
        failures.exit_if_any()
    else:
        print_each(documents.through(partial(engine.run_many, task), given_spans), as_json, row_of, show)


def _json(row_of: Callable[[Identifier, Any], object], name: Identifier, found: Any) -> str:
    return json_line(row_of(name, found))


def plain_command(query: Query[Any]) -> click.Command:
    """The command of a query that has no view of its own. Its tables show the fields that fit a cell."""

    def show(found: Any) -> None:
        if query.key:
            columns = [field.name for field in fields(query.result) if field.type in (str, int, float)]
            print_table(columns, ([getattr(item, name) for name in columns] for item in found))
        else:
            print_facts(
                (name, fact) for name, fact in as_fields(found).items() if isinstance(fact, str | int | float)
            )

    def on_documents(
        documents: Documents, options: Options, out: Path | None, index: str | None, as_json: bool
    ) -> None:
        assert isinstance(query, DocumentQuery)
        with documents.engine(index) as engine:
            print_results(query, engine, documents, options, as_json, show, out=out)

    def on_the_index(options: Options, out: Path | None, index: str | None, as_json: bool) -> None:
        assert isinstance(query, IndexQuery)
        with Engine.open(index) as engine:
            found = query.answer(engine.index, options)
        if out:
            return write_results(out, found if query.key else [found], query.result, as_json)
        if not as_json:
            return show(found)
        for item in found if query.key else [found]:
            print_json(item)

    return query_command(query)(out_option(on_the_index if isinstance(query, IndexQuery) else on_documents))
