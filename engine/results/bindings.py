"""The answer to a SPARQL query as a flat table."""

from contextlib import suppress
from typing import Any

from .flat import FlatTable

_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBERS = {f"{_XSD}{name}": float for name in ("decimal", "double", "float")} | {f"{_XSD}integer": int}


def table_of_answer(answer: dict[str, Any]) -> FlatTable:
    """A column for each variable, in which numbers are numbers."""
    if "boolean" in answer:
        return FlatTable([{"boolean": answer["boolean"]}])
    rows = ({name: _value(term) for name, term in row.items()} for row in answer["results"]["bindings"])
    return FlatTable(rows, dict.fromkeys(answer["head"]["vars"], object))


def _value(term: dict[str, Any]) -> Any:
    if number := _NUMBERS.get(term.get("datatype", "")):
        with suppress(ValueError):  # RDF allows a literal that does not fit its type
            return number(term["value"])
    return term["value"]
