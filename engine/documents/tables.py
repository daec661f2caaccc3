"""Tables of pairs."""

import os
from collections.abc import Iterator
from pathlib import Path

from kbindex.errors import DocumentError
from kbindex.tables import open_text, read_table


def read_pairs(path: str | os.PathLike[str], encoding: str = "utf-8-sig") -> Iterator[tuple[str, str]]:
    """The columns `a` and `b` of a table."""
    with open_text(Path(path), encoding) as file:
        try:
            for number, row in read_table(file, ("a", "b"), "\t"):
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
