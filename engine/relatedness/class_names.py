"""Ontology classes by the names that users give them."""

import re
from difflib import get_close_matches
from weakref import WeakKeyDictionary

from kbindex import Index
from kbindex.errors import UnknownEntityError

_IGNORED = re.compile(r"^.*[/#:]|[\s_<>-]")  # a namespace, and spacing

_by_key: WeakKeyDictionary[Index, dict[str, list[int]]] = WeakKeyDictionary()


def classes_called(index: Index, name: str) -> list[int]:
    """The classes with a name or label, in any case and spacing, or with an IRI. The best fit is first."""
    classes, key = index.classes, _key(name)
    if index not in _by_key:
        known: dict[str, list[int]] = {}
        for texts in classes.names, classes.labels:
            for node, text in enumerate(texts):
                known.setdefault(_key(text), []).append(node)
        known.pop("", None)
        _by_key[index] = known
    known = _by_key[index]
    if key not in known:
        close = dict.fromkeys(classes.names[known[other][0]] for other in get_close_matches(key, known))
        advice = (
            f"did you mean {', '.join(close)}?" if close else "`kbindex entity NAME` shows an entity's types"
        )
        raise UnknownEntityError(f"{name!r} is not an ontology class of {index.folder}; {advice}")
    as_written = _IGNORED.sub("", name)
    return sorted(dict.fromkeys(known[key]), key=lambda node: classes.names[node] != as_written)


def _key(name: str) -> str:
    return _IGNORED.sub("", name).casefold()
