"""The files below a folder."""

import logging
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from kbindex.errors import DocumentError

_INDEX_DATA = re.compile(r"data-[0-9a-f]{16}(-again)?")
_CORPUS_DATA = re.compile(r"documents-[0-9a-f]{12}")
_LINKS_UP = "%r links to a folder that holds the one being read, so it was not followed"


def files_below(root: Path) -> list[Path]:
    """In order of name, without hidden files, corpora and indexes. No folder is read twice.

    A folder that cannot be listed is given like a file, so that it is reported like one.
    """
    if _is_store(list(root.iterdir())):
        raise DocumentError(f"{root}: a corpus or an index; name the folder that holds the documents")
    above, visited = set(root.resolve().parents), set[Path]()
    links = deque([root])  # followed last, so that a file goes by its own path if it has one here

    def walk(folder: Path) -> Iterator[Path]:
        if (real := folder.resolve()) in above:
            logging.getLogger(__name__).warning(_LINKS_UP, str(folder))
            return
        if real in visited:
            return
        visited.add(real)
        try:
            # The second mark is that of the lock on an open Office file.
            paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
            folders = {path for path in paths if path.is_dir()}
        except OSError:
            yield folder
            return
        for path in () if _is_store(paths) else paths:
            if path not in folders:
                yield path
            elif path.is_symlink():
                links.append(path)
            else:
                yield from walk(path)

    found: list[Path] = []
    while links:
        found += walk(links.popleft())
    return sorted(found)


def _is_store(paths: list[Path]) -> bool:
    """Whether these are the contents of a corpus or an index."""
    return any(
        (_CORPUS_DATA.fullmatch(path.name) and any(path.glob("documents*.sqlite")))
        or (_INDEX_DATA.fullmatch(path.name) and (path / "columns").is_dir())
        for path in paths
    )
