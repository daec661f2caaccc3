"""HTML and Markdown, as the words that a reader sees."""

import re
from pathlib import Path

from ..records import Record, Records
from ..streams import Text
from .job import Job

_LONGEST_MARKUP = 100_000_000
_TOO_MUCH_MARKUP = f"over {_LONGEST_MARKUP:,} characters with its markup; split it into several documents"
_UNSEEN = "script, style, template, noscript, iframe, svg, [hidden]"
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, dd, details, div, dl, dt, fieldset, figcaption, "
    "figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, nav, ol, option, p, pre, "
    "section, summary, table, td, th, title, ul"
)
_PARAGRAPH, _LINE = "\u2029", "\u2028"  # Unicode's own separators, which outlast the folding of spaces
_SPACES = re.compile("  +")


def read_html(path: Path, job: Job) -> Records:
    yield Record(job.name, _visible(_source(path, job)))


def read_markdown(path: Path, job: Job) -> Records:
    from markdown_it import MarkdownIt

    # The parser drops what is nested deeper than its limit; with this one, it fails aloud first.
    markdown = MarkdownIt("commonmark", {"maxNesting": 10_000}).enable(["table", "strikethrough"])
    yield Record(job.name, _visible(markdown.render(_source(path, job))))


def _source(path: Path, job: Job) -> str:
    assert job.encoding
    with path.open("rb", buffering=0) as file:
        return Text(file, job.encoding).whole(_LONGEST_MARKUP, _TOO_MUCH_MARKUP)


def _visible(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    for node in reversed(page.css(_UNSEEN)):  # the inner before the outer
        node.decompose()
    for node in page.css("br"):
        node.insert_after(_LINE)
    for node in page.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    text = page.root.text() if page.root else ""
    for space in "\t\r\n\f":  # so that the pattern need not stop at every word
        text = text.replace(space, " ")
    text = _SPACES.sub(" ", text).replace("\xad", "")
    blocks = ("\n".join(map(str.strip, block.split(_LINE))).strip() for block in text.split(_PARAGRAPH))
    return "\n\n".join(filter(None, blocks))
