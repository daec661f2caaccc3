"""Results as JSON, the same on the command line and over HTTP."""

import codecs
import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import orjson


def as_fields(result: Any) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(result)}


def _as_plain(result: Any) -> Any:
    """orjson knows no subclass of tuple."""
    return list(result) if isinstance(result, tuple) else as_fields(result)


def _as_escapes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("kbindex-json", _as_escapes)


def json_line(result: Any) -> str:
    """In ASCII, so that it survives any console's encoding and holds no terminal controls."""
    try:
        line = orjson.dumps(result, _as_plain, orjson.OPT_SERIALIZE_NUMPY).decode()
    except TypeError:  # orjson refuses lone surrogates and integers past 64 bits, which an id may hold
        line = json.dumps(result, default=as_fields, separators=(",", ":"))
    return line.encode("ascii", "kbindex-json").decode().replace("\x7f", "\\u007f") + "\n"


def with_fields(line: str, own: Mapping[str, Any]) -> str:
    """A document's line of JSON, with its fields last if it has any."""
    return f'{line[:-2]},"fields":{json_line(dict(own))[:-1]}}}\n' if own else line
