"""The menus, footers and banners around a web page's content. In doubt, text stays."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from .prose import PARAGRAPH

_CONTENT = "main, [role=main], article"
_BOXES = "div, section, aside, header, footer, nav, ul, ol, menu, table, td, p, form, center, dialog, [role]"
_CONTROLS = "select, button:not([aria-expanded], [aria-controls]), a.headerlink, a.skip-link"
_NOTES = "[role=doc-endnotes], [role=doc-footnote], [class*=footnote], [id*=footnote], [id^=fn]"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ROLES = {"banner": "header", "contentinfo": "footer", "complementary": "aside"} | dict.fromkeys(
    ("navigation", "menu", "menubar", "search", "toolbar"), "nav"
)
_WORDS = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_MENU = re.compile(
    r"\b((top|main|side|sub|site)?(nav|menu)(bar|igation|header|footer)?|sidebar|breadcrumbs?|masthead|header|footer"
    r"|pagination|pager|share|sharing|social|related|toc|skip)\b"
)
_FOOTER = re.compile(
    r"(?i)((site|page|global|main)[-_]*)?(footer|colophon|copyright)([-_]*(wrap(per)?|container))?"
)
_CONSENT = re.compile(
    r"\b(cookies?|consent|gdpr|onetrust|cookiebot|cookieconsent|cc|cmp|dialog|alertdialog)\b"
)
_BANNER = re.compile(r"\b(banner|bar|notice|popup|modal|overlay|dialog|alertdialog|consent|law|warning)\b")
_SHORT = 500  # characters outside links; more than this may be what the page is about
_MENU_ENTRY = 25  # characters


def remove_boilerplate(page: LexborHTMLParser) -> None:
    body = page.body
    if body is None:
        return
    text, links = _lengths(body)
    most = max((text - sum(links)) // 2, _SHORT)
    marked = any(node.text().strip() for node in body.css(_CONTENT))
    found = [node for node in body.css(_BOXES) if _is_boilerplate(node, most, marked)]
    controls = [node for node in body.css(_CONTROLS) if not _within(node, "p", *_HEADINGS) or node.tag == "a"]
    for node in found:
        node.insert_before(PARAGRAPH)
    for node in found + controls:
        node.insert_before(" ")
        node.decompose(recursive=False)


def _is_boilerplate(node: LexborNode, most: int, marked: bool) -> bool:
    """`most` limits the prose in boilerplate, since an unclosed tag can swallow a whole page."""
    about = node.attributes
    kind = _ROLES.get(about.get("role") or "", node.tag)
    names = f"{about.get('id') or ''} {about.get('class') or ''}"
    words, menu, consent = _hints(f"{names} {about.get('role') or ''} {about.get('aria-label') or ''} {kind}")
    if any(map(_FOOTER.fullmatch, names.split())) and not node.css_first("h1, h2, pre"):
        kind = "footer"
    named = menu or kind in ("aside", "footer")
    if not (named or consent or (len(node.css("a[href]")) > 2 and not _within(node, "main", "article"))):
        return False
    text, links = _lengths(node)
    linked = sum(links)
    if text - linked > most or node.css_first("main, [role=main]"):
        return False
    if consent and _is_cookie_banner(node, words):
        return True
    if node.css_first("h1") and (kind != "nav" or node.css_first("h1 ~ p, article")):
        return False
    if kind == "nav":
        return True
    if kind in ("header", "footer") and not _within(node, "article", "section", "blockquote", "figure", "li"):
        if kind == "footer":
            return not node.css_first(_NOTES)
        if not _within(node, "main") and not node.css_first("h2, h3, p"):
            return True
    if named:
        return linked > text / 2 and (len(links) > 1 or not node.css_first(", ".join(_HEADINGS)))
    return len(links) > 2 and linked >= 0.9 * text and _is_apart(node, linked / len(links), marked)


@lru_cache(4096)
def _hints(names: str) -> tuple[str, bool, bool]:
    """The words in an element's names, and whether they suggest a menu or a cookie banner."""
    words = " ".join(_WORDS.findall(names)).lower()
    return words, bool(_MENU.search(words)), bool(_CONSENT.search(words))


def _is_cookie_banner(node: LexborNode, words: str) -> bool:
    return bool(
        not _within(node, "article")
        and not node.css_first("h1, pre, article")
        and "cookie" in node.text().lower()
        and (_BANNER.search(words) or (node.css_first("button") and not _within(node, "main")))
    )


def _is_apart(node: LexborNode, link_length: float, marked: bool) -> bool:
    """Whether unlabelled links lie outside the marked content, or else above or below all the text."""
    if _within(node, "main", "article") or node.css_first("article"):
        return False
    if marked:
        return True
    if link_length > _MENU_ENTRY or _within(node, "li", "dd") or node.css_first(", ".join(_HEADINGS)):
        return False
    above = next(_beside(node, "prev"), None)
    if above is None:
        return True
    introduced = above.tag in _HEADINGS or above.text().rstrip().endswith(":")
    return (
        node.tag in ("div", "p", "center")
        and not introduced
        and not any(_beside(node, "next"))
        and not node.css_first("li, tr")
    )


def _beside(node: LexborNode | None, side: str) -> Iterator[LexborNode]:
    """The nodes with text that come before or after one, nearest first."""
    while node is not None and node.tag != "body":
        other = getattr(node, side)
        while other is not None:
            if not other.is_comment_node and other.text().strip():
                yield other
            other = getattr(other, side)
        node = node.parent


def _within(node: LexborNode, *tags: str) -> bool:
    above = node.parent
    while above is not None and above.is_element_node:
        if above.tag in tags or above.attributes.get("role") in tags:
            return True
        above = above.parent
    return False


def _lengths(node: LexborNode) -> tuple[int, list[int]]:
    """The characters in an element and in each of its links, without spaces and separators."""
    return _length(node), [_length(link) for link in node.css("a[href]")]


def _length(node: LexborNode) -> int:
    text = node.text().encode().translate(None, b" \t\r\n|>/-").decode()  # far faster on bytes
    return len(text) - sum(map(text.count, "\xa0·•»\u2029"))
