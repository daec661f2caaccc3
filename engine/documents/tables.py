"""Tables of pairs."""

import os
from collections.abc import Iterator
from pathlib import Path

from kbindex.errors import DocumentError
from kbindex.tables import read_table

from .streams import Text, encoding_of, open_content


def read_pairs(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """The columns `a` and `b` of a table."""
    try:
        with open_content(Path(path)) as content:
            text = Text(content, encoding or encoding_of(content, str(path)))
            for number, row in read_table(text.lines(), ("a", "b"), "\t"):
                if isinstance(row, str):
                    raise DocumentError(f"line {number}: {row}")
                a, b = row["a"].strip(), row["b"].strip()
                if not a or not b:
                    raise DocumentError(
                        f"line {number}: half of the pair is empty; fill in or remove the row"
                    )
                yield a, b
    except (DocumentError, UnicodeError) as error:
        raise DocumentError(f"{path}: {error}") from error
