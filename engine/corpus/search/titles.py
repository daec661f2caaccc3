"""What to call a document in a list."""

import re

from ...documents.records import Record
from ...text.lines import reflowed

LONGEST = 80
_START = re.compile(r"[^\s#]")  # past any mark of a Markdown heading
# A line also runs on if it ends in a comma or a short word, or if the next starts in lower case.
_LINE_END = re.compile(r"\n\s*\n|(?<!,)(?<! [a-z])(?<! [a-z]{2})(?<! the)(?<! and)\n(?![a-z])")


def title_of(record: Record) -> str:
    """Its field `title`, or else its first line, cut at a word."""
    for name, value in record.fields.items():
        if name.casefold() == "title" and value is not None and (title := " ".join(str(value).split())):
            return title
    start = found.start() if (found := _START.search(record.text)) else 0
    opening = "\n".join(reflowed(record.text[: start + 8 * LONGEST])[start:].splitlines())
    line = " ".join(_LINE_END.split(opening, maxsplit=1)[0].split())
    if len(line) <= LONGEST:
        return line
    cut = line.rfind(" ", LONGEST // 2, LONGEST)
    return line[: cut if cut > 0 else LONGEST - 1].rstrip(",;:") + "…"
