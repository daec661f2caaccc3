"""Ontology classes by the names that users give them."""

import re
from difflib import get_close_matches

from kbindex import Index
from kbindex.errors import UnknownEntityError

from .caching import cached_on_owner

_IGNORED = re.compile(r"^.*[/#:]|[\s_<>-]")  # a namespace, and spacing


def classes_called(index: Index, name: str) -> list[int]:
    """The classes with a name or label, in any case and spacing, or with an IRI. The best fit is first."""
    classes, key = index.classes, _key(name)
    known = _classes_by_key(index)
    if key not in known:
        close = dict.fromkeys(classes.names[known[other][0]] for other in get_close_matches(key, known))
        advice = (
            f"did you mean {', '.join(close)}?" if close else "`kbindex entity NAME` shows an entity's types"
        )
        raise UnknownEntityError(f"{name!r} is not an ontology class of {index.folder}; {advice}")
    as_written = _IGNORED.sub("", name)
    return sorted(dict.fromkeys(known[key]), key=lambda node: classes.names[node] != as_written)


@cached_on_owner
def _classes_by_key(index: Index) -> dict[str, list[int]]:
    known: dict[str, list[int]] = {}
    for texts in index.classes.names, index.classes.labels:
        for node, text in enumerate(texts):
            known.setdefault(_key(text), []).append(node)
    known.pop("", None)
    return known


def _key(name: str) -> str:
    return _IGNORED.sub("", name).casefold()
