"""What to call a document in a list."""

import re
from itertools import islice, takewhile

from ...documents.records import Record
from ...text.lines import lines_of

LONGEST = 80
_START = re.compile(r"[^\s#]")  # past any mark of a Markdown heading


def title_of(record: Record) -> str:
    """Its field `title`, or else its first line, cut at a word."""
    for name, value in record.fields.items():
        if name.casefold() == "title" and value is not None and (title := " ".join(str(value).split())):
            return title
    start = found.start() if (found := _START.search(record.text)) else 0
    lines = lines_of(record.text[start : start + 8 * LONGEST])
    first = [*islice(lines, 1), *takewhile(lambda line: not line.opens, lines)]  # with its wrapped lines
    line = " ".join(word for each in first for word in each.text.split())
    if len(line) <= LONGEST:
        return line
    cut = line.rfind(" ", LONGEST // 2, LONGEST)
    return line[: cut if cut > 0 else LONGEST - 1].rstrip(",;:") + "…"
