"""Write docs/reference.md from the declarations of the commands, routes, Python functions and results.

python -m tools.reference
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import click

import kbengine
import kbindex
from kbengine import results
from kbengine.documents.analyser import Analyser
from kbengine.documents.sources import _FORMAT_OF_SUFFIX, FORMATS
from kbengine.interfaces.cli import main
from kbengine.interfaces.cli.declared import declared_options
from kbengine.interfaces.cli.documents import document_options
from kbengine.interfaces.cli.options import index_option, json_option
from kbengine.interfaces.cli.tables import out_option
from kbengine.interfaces.server.app import create_app
from kbengine.queries import CORPUS_QUERIES, QUERIES, SEARCH, DocumentQuery
from kbengine.results.overview import MapPoint, Overview
from kbindex import errors
from kbindex.fetch import fetch_dumps

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
RESULTS = {name: getattr(results, name) for name in results.__all__} | {
    each.__name__: each for each in (MapPoint, Overview)
}

_INTRODUCTION = """# Reference

`python -m tools.reference` generates this page from the code. It lists the [commands](#commands), the
[formats](#formats) of documents, the [HTTP routes](#http), the [Python functions](#python), the
[results](#results) and the [errors](#errors). In Python, `help()` adds an example to each function.
"""
_SHARED: dict[str, Callable[[Any], Any]] = {
    "Document options": document_options,
    "Filter options": declared_options(kbengine.SearchFilter),
    "Graph options": declared_options(kbengine.GraphSettings),
    "Index and output options": lambda command: index_option(json_option(out_option(command))),
}
# The JSON of the commands that no query declares.
_PRINTS = {
    "build": "the fields of Info, each count, and `seconds`",
    "info": "the fields of Info, and each count",
    **dict.fromkeys(("verify", "pack", "unpack"), "`fingerprint`, `files` and `size`"),
    **dict.fromkeys(("text", "corpus show"), "`id`, `text`, `pages` and any `fields`"),
    **dict.fromkeys(("corpus add", "corpus update"), "the fields of Added"),
    "similarity": "the ids `a` and `b`, and the fields of Similarity",
    "corpus duplicates": "the fields of DuplicateGroup",
    "corpus info": "the fields of CorpusInfo",
    "corpus matrix": "the fields of Matrix",
    "corpus reindex": "the fields of Reindexed",
    "corpus remove": "the fields of Removed",
    "corpus report": "`documents`, `clusters` and `files`",
    "eval": "the fields of Evaluation, with a field for each of its metrics",
}


def public_functions() -> Iterator[tuple[str, Callable[..., Any]]]:
    """Each function and method that the packages export, with the name that a user writes."""
    yield "kbindex.fetch.fetch_dumps", fetch_dumps
    for package in (kbindex, kbengine):
        for name in package.__all__:
            if inspect.isfunction(found := getattr(package, name)):
                yield f"{package.__name__}.{name}", found
    for owner in (kbengine.Engine, kbengine.Corpus):
        for name in (name for base in owner.__mro__[:-1] if base is not Analyser for name in vars(base)):
            if not name.startswith("_") and callable(found := getattr(owner, name)):
                yield f"{owner.__name__}.{name}", found


def _table(columns: tuple[str, ...], rows: Iterable[Iterable[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    lines = [columns, ["---"] * len(columns), *cells]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) if cells else ""


def _paragraph(text: str) -> str:
    return " ".join(text.split()) + "\n" if text.strip() else ""


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _link(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def _linked(text: str) -> str:
    """With a link for each class of results that it names."""
    return re.sub(r"\w+", lambda word: _link(word[0]) if word[0] in RESULTS else word[0], text)


def _type(annotation: Any) -> str:
    """As JSON has it, in which a tuple is a list."""
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    text = re.sub(r"(?:\w+\.)+(?=\w)|'", "", text).replace("tuple[int, int]", "(start, end)")
    return _linked(re.sub(r"tuple\[(.+), \.\.\.\]", r"list of \1", text).replace(" | ", " or "))


def _option_rows(command: click.Command) -> dict[str, tuple[str, str]]:
    context = click.Context(command)
    records = (
        (each.opts[0], each.get_help_record(context))
        for each in command.params
        if isinstance(each, click.Option)
    )
    return {flag: (f"`{record[0]}`", record[1]) for flag, record in records if record}


def _commands(group: click.Group, *path: str) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from _commands(command, *path, name)
        elif command:
            yield " ".join((*path, name)), command


def json_of(command: str) -> str | None:
    """What a line of a command's JSON holds, in words."""
    if listed := _PRINTS.get(command) or _PRINTS.get(command.split()[0]):
        return listed
    if (query := QUERIES.get(command) or CORPUS_QUERIES.get(command.removeprefix("corpus "))) is None:
        return None
    own = f"the fields of {query.result.__name__}"
    if not isinstance(query, DocumentQuery) and query is not SEARCH:
        return own
    found = f"`{query.key}`, a list of {query.result.__name__}" if query.key else own
    return f"`id`, {'`total`' if query is SEARCH else 'any `fields`'}, and {found}"


def _command_sections() -> Iterator[str]:
    yield "## Commands\n\n`DOCS` stands for any [documents](documents.md). The shared options come first.\n"
    shared = {heading: _option_rows(click.command()(add(lambda: None))) for heading, add in _SHARED.items()}
    for heading, rows in shared.items():
        yield f"### {heading}\n\n{_table(('Option', 'Meaning'), rows.values())}"
    for name, command in _commands(main):
        rows, taken = _option_rows(command), []
        for heading, group in shared.items():
            flags = [flag for flag, row in group.items() if rows.get(flag) == row and rows.pop(flag)]
            taken += [f"the {_link(heading.lower())}"] if flags == [*group] else map("`{}`".format, flags)
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        takes = f"It takes {', '.join(taken)}." if taken else ""
        prints = f"A line of JSON has {_linked(shape)}." if (shape := json_of(name)) else ""
        yield f"### `{' '.join(('kbindex', name, *arguments))}`\n"
        yield from map(_paragraph, (command.help or "", f"{takes} {prints}"))
        yield _table(("Option", "Meaning"), rows.values())


def _formats() -> Iterator[tuple[str, str]]:
    for name in FORMATS:
        suffixes = _quoted(suffix for suffix, its in _FORMAT_OF_SUFFIX.items() if its == name)
        yield f"`{name}`", suffixes or "Any other"


def _routes() -> Iterator[tuple[str, str, str, str]]:
    openapi = create_app(cast(Any, SimpleNamespace(settings=SimpleNamespace(origins=())))).openapi()

    def named(schema: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        name = schema.get("$ref", "").rpartition("/")[2]
        return name, openapi["components"]["schemas"].get(name, schema).get("properties", {})

    for path, methods in openapi["paths"].items():
        route = next(iter(methods.values()))
        takes = [each["name"] for each in route.get("parameters", ()) if each["in"] == "query"]
        for body in route.get("requestBody", {}).get("content", {}).values():
            takes += named(body.get("schema", {}))[1]
        media = route["responses"]["200"]["content"]
        name, own = named(media.get("application/json", {}).get("schema", {}))
        gives = _link(name) if name in RESULTS else _quoted(own or media)
        does = route.get("description", "The same for many.")
        yield f"`{', '.join(methods).upper()} {path}`", does, _quoted(takes), gives


def _python_section(name: str, found: Any) -> Iterator[str]:
    """From the signature, the docstring and any declared options."""
    parameters = [each for each in inspect.signature(found).parameters.values() if each.name != "self"]
    _, *parts = re.split(r"(?m)^(\w+):$", "Summary:\n" + (inspect.getdoc(found) or ""))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    meanings = {each.name: each.help for each in found._own()} if hasattr(found, "_own") else {}
    described = sections.get("Args") or sections.get("Attributes", "")
    meanings |= re.findall(r"(?m)^    (\w+): (.+(?:\n {8}.+)*)", described)
    shown = [each.name + _default(each) for each in parameters]
    if inspect.Parameter.KEYWORD_ONLY in (kinds := [each.kind for each in parameters]):
        shown.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    yield f"### `{name}`\n\n    {name.rpartition('.')[2]}({', '.join(shown)})\n"
    yield _paragraph(sections["Summary"])
    yield _table(("Argument", "Meaning"), ((f"`{each}`", words) for each, words in meanings.items()))
    yield from (_paragraph(f"{key}: {sections[key]}") for key in ("Returns", "Raises") if key in sections)


def _default(parameter: inspect.Parameter) -> str:
    value = parameter.default
    plain = isinstance(value, str | int | float | tuple | None)
    return "" if value is parameter.empty else f"={value!r}" if plain else "=..."


def _result_section(kind: Any) -> Iterator[str]:
    """A field's meaning is the comment at the end of its declaration."""
    lines = (source := inspect.getsource(kind)).splitlines()
    (declared,) = ast.parse(source).body
    assert isinstance(declared, ast.ClassDef) and is_dataclass(kind)
    comments = {
        ast.unparse(each.target): lines[(each.end_lineno or 0) - 1].partition("  # ")[2]
        for each in declared.body
        if isinstance(each, ast.AnnAssign)
    }
    methods = _quoted(f"{name}()" for name in vars(kind) if name.startswith("to_"))
    rows = ((f"`{each.name}`", _type(each.type), comments[each.name]) for each in fields(kind))
    yield f"### {declared.name}\n"
    yield _paragraph(f"{ast.get_docstring(declared) or ''} {methods and f'In Python it has {methods}.'}")
    yield _table(("Field", "Type", "Note"), rows)


def _sections() -> Iterator[str]:
    yield _INTRODUCTION
    yield from _command_sections()
    yield "## Formats\n\n" + _table(("`--input-format`", "Suffixes"), _formats())
    yield "## HTTP\n\nUnder `/api`, a field means what the option or Python argument of that name means.\n"
    yield _table(("Route", "Does", "Takes", "Gives"), _routes())
    yield "## Python\n"
    for name, function in public_functions():
        yield from _python_section(name, function)
    for name in kbengine.__all__:
        if inspect.isclass(found := getattr(kbengine, name)) and name not in ("Engine", "Corpus"):
            yield from _python_section(f"kbengine.{name}", found)
    yield "## Results\n\nThese are dataclasses of `kbengine.results` in Python, and objects in JSON.\n"
    for name in sorted(RESULTS):
        yield from _result_section(RESULTS[name])
    kinds = [each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, Exception)]
    rows = ((f"`{each.__name__}`", f"`{each.__mro__[1].__name__}`", each.__doc__ or "") for each in kinds)
    yield "## Errors\n\n" + _table(("In `kbindex.errors`", "Derives from", "Meaning"), rows)


def reference() -> str:
    """The whole page."""
    return "\n".join(filter(None, _sections()))


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
