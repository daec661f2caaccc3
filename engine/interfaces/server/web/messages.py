"""Word an error for a visitor, who has neither the server's folders nor Python's options."""

import re
from pathlib import Path

from kbindex.store.index import index_folder
from kbindex.store.pipelines import home

from ..settings import Settings

_ARGUMENT = re.compile(r"`(\w+)=([^`]*)`")
_BEFORE_FOLDER = r"(^|(?<= of )|(?<= in )|(?<= but )|(?<= which )|(?<=[:,] ))"
_BELOW = r"(?:[/\\][^\s:;,`']*)?(?![\w-]|\.\w)"  # any file inside a folder, and no longer name


def for_visitors(message: str, settings: Settings) -> str:
    """A message as a sentence."""
    folders = {
        "the collection": settings.corpus,
        "the model": settings.model,
        "the index": index_folder(settings.index),
        "the server's data": home(),
    }
    spellings = [
        (str(path), name)
        for name, folder in folders.items()
        if folder
        for path in {Path(folder), Path(folder).absolute(), Path(folder).resolve()}
    ]
    for path, name in sorted(spellings, key=lambda each: -len(each[0])):  # one may lie inside another
        # A relative folder, such as "corpus", may be an ordinary word elsewhere in the message.
        before = r"(?<![\w/])" if Path(path).is_absolute() else _BEFORE_FOLDER
        message = re.sub(before + re.escape(path) + _BELOW, name, message)
    message = message.removesuffix(", or search for the text as it is with `plain=True`")
    message = _ARGUMENT.sub(lambda found: f"“{found[1]}{'=' if found[2] else ''}{found[2]}”", message)
    message = re.sub("`([^`]+)`", r"“\1”", message)
    return message[:1].upper() + message[1:] + "." * (message[-1:] not in ".?")
