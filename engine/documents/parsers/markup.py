"""HTML and Markdown, as the words that a reader sees."""

import re
from html import escape
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

from kbindex.errors import DocumentError

from ..encodings import encoding_of
from ..records import Record, Records
from ..streams import DecodedStream
from .package import parse_xml
from .page_metadata import front_matter_fields, page_fields
from .prose import DOWN, LINE, PARAGRAPH, UP, folded, prose
from .request import ParseRequest

_LONGEST_MARKUP = 100_000_000
_TOO_MUCH_MARKUP = f"over {_LONGEST_MARKUP:,} characters with its markup; split it into several documents"
_NO_TEXT = "no text on this page; if a script or a frame fills it, save it from a browser once it has loaded"
BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, dialog, dir, div, dl, dt, "
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, li, "
    "listing, main, marquee, menu, nav, ol, optgroup, option, p, plaintext, pre, search, section, select, "
    "summary, table, td, textarea, th, title, tr, ul, xmp"
)
_NOTE_LINKS = (
    "sup a[href*='#'], a[href*='#']:has(sup), [role=doc-noteref], [role=doc-backlink], [role=doc-pagebreak], "
    r"[epub\:type=noteref], [epub\:type=pagebreak]"
)
_NOTE_LABEL = re.compile(r"\W*(\d+|[a-z]|[ivx]+)?\W*")
_XHTML = re.compile(r"<\?xml|xmlns\s*=\s*.http://www.w3.org/1999/xhtml|DTD XHTML")
_SELF_CLOSED = re.compile(r"""<(?!br\b)([A-Za-z][\w:.-]*+)((?:"[^"<]*+"|'[^'<]*+'|[^<>"'/])*+)/>""")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.DOTALL)
# The parser would move the words of one in the head into the body.
_NOSCRIPT = re.compile(r"(?is)<noscript\b(?:(?!<noscript|</script|<main|<article|<h1).)*?</noscript>")
# Every line must be a setting, or the text between two rules would be lost.
_FRONT_MATTER = re.compile(
    r"""\A\s*(?: ---[ \t]*\n (?=(?:\#.*\n|\n)*+[\w"'.$-]+:)
                 (?:(?:[\w"'.$ -]+:(?:[ \t].*)?|[ \t\#].*|-\ .*|[\]}]|)\n)*?
                 (?:---|\.\.\.)
               | \+\+\+[ \t]*\n (?:.*\n)*? \+\+\+ ) [ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)
_TITLE = re.compile(r"""^title *[:=] *["']?(?![>|])(.+?)["']?$""", re.MULTILINE)
_FOOTNOTE = re.compile(r"^ {0,3}(\[\^[^\]\s]+\]):", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\[\]\s]+\]")


def read_html(path: Path, request: ParseRequest) -> Records:
    html = _source(path, request)
    yield _page(
        request, page_text(html, request.whole_page, ".xhtml" in request.name.lower()), page_fields(html)
    )


def read_markdown(path: Path, request: ParseRequest) -> Records:
    from markdown_it import MarkdownIt

    source, title = _source(path, request).replace("\r\n", "\n"), ""
    if front := _FRONT_MATTER.match(source):
        source, title = source[front.end() :], "".join(_TITLE.findall(front[0])[:1])
    notes = set(_FOOTNOTE.findall(source))
    source = _FOOTNOTE_MARK.sub(lambda mark: "" if mark[0] in notes else mark[0], _FOOTNOTE.sub("\n", source))
    # The parser drops what is nested deeper than its limit; with this one, it fails aloud first.
    markdown = MarkdownIt("commonmark", {"maxNesting": 10_000}).enable(["table", "strikethrough"])
    text = page_text(f"<main>{markdown.render(source)}", request.whole_page)
    heading = text.partition("\n")[0] if source.lstrip().startswith("# ") else ""
    fields = front_matter_fields(front[0] if front else "", [title, heading])
    yield _page(request, text if text.startswith(title) else f"{title}\n\n{text}".strip(), fields)


def _page(request: ParseRequest, text: str, fields: dict[str, Any]) -> Record:
    if not text:
        raise DocumentError(_NO_TEXT)
    return Record(request.name, text, fields=fields)


def _source(path: Path, request: ParseRequest) -> str:
    with path.open("rb", buffering=0) as file:
        encoding = request.encoding or encoding_of(file.read(1 << 20), request.name)
        file.seek(0)
        return DecodedStream(file, encoding).whole(_LONGEST_MARKUP, _TOO_MUCH_MARKUP)


def page_text(html: str, whole_page: bool, xhtml: bool = False, titled: bool = True) -> str:
    """The title and the body's text, or nothing if the body has none."""
    from selectolax.lexbor import LexborHTMLParser

    from .boilerplate import remove_boilerplate
    from .styles import apply_styles

    html = _NOSCRIPT.sub("", html)
    page = LexborHTMLParser(_as_html(html) if xhtml or _XHTML.search(html, 0, 2000) else html)
    apply_styles(page)
    title = "".join(node.text() for node in page.css("title")[:1]) if titled else ""
    page.strip_tags(["title"])
    if page.body is None or not page.body.text().strip():
        return ""
    if not whole_page:
        remove_boilerplate(page)
        if not page.body.text().strip():  # a page of links is about them
            return page_text(html, True, xhtml, titled)
    glued = [node for node in page.css("a[href^='#']") if _is_glued_number(node)]
    for node in page.css(_NOTE_LINKS) + glued:
        if _NOTE_LABEL.fullmatch(node.text()):
            node.insert_before(UP + DOWN)
            node.decompose(recursive=False)
    for selector, before, after in (
        ("br", "", LINE),
        ("sup", UP, DOWN),
        (f"{BLOCKS}, svg text", PARAGRAPH, PARAGRAPH),
    ):
        for node in {node.mem_id: node for node in page.css(selector)}.values():
            node.insert_before(before)
            node.insert_after(after)
    return prose([folded(title), PARAGRAPH, folded(page.body.text())])


def _is_glued_number(link: Any) -> bool:
    """Word processors export note marks as links within the page, which need not be raised."""
    if not link.text().strip("[]").isdigit():
        return False
    before, after = (node.text() if node and node.is_text_node else "" for node in (link.prev, link.next))
    return before[-1:].isalpha() or after[:1].isalpha()


def _as_html(xhtml: str) -> str:
    """To an HTML parser `<script/>` stays open, and CDATA is a comment."""
    if "<!ENTITY" in xhtml[:10_000]:
        return tostring(parse_xml(xhtml), "unicode", method="html")
    return _CDATA.sub(lambda data: escape(data[1], quote=False), _SELF_CLOSED.sub(r"<\1\2></\1>", xhtml))
