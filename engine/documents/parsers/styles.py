"""What a web page's styles do to its text: they hide it, raise it, or set it apart as a block."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect2  # type: ignore[import-untyped]
import tinycss2  # type: ignore[import-untyped]
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from .prose import DOWN, PARAGRAPH, UP

_NEVER_SHOWN = (
    "script, style, template, iframe, noembed, noframes, datalist, rt, rtc, rp, video, audio, canvas, "
    "annotation, annotation-xml, svg title, svg desc, svg metadata, svg defs"
)
# The classes are those that common style sheets keep for screen readers.
_HIDDEN = (
    "[hidden]:not([hidden=until-found i]), dialog:not([open]), "
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
)
_PROPERTIES = ("display", "visibility", "vertical-align", "top")
_LIFTED = re.compile(r"-0?\.[3-6]\d*em")  # how LibreOffice raises text in an e-book
_HIDING = ("none", "hidden", "collapse")
_BLOCK = ("block", "flex", "grid", "table", "table-row", "table-cell", "list-item")

_Weight = tuple[bool, tuple[int, ...]]  # whether a declaration is important, and its selector's specificity
_INLINE = (1 << 30,)


def apply_styles(page: LexborHTMLParser) -> None:
    winners: dict[tuple[int, str], tuple[_Weight, str, LexborNode]] = {}
    for node, name, weight, value in _declared(page):
        if (key := (node.mem_id, name)) not in winners or weight >= winners[key][0]:
            winners[key] = weight, value, node
    controls = page.css("[aria-controls]")
    opened = {name for node in controls for name in (node.attributes["aria-controls"] or "").split()}
    hidden = page.css(_NEVER_SHOWN)
    for _, value, node in winners.values():
        if node.tag in ("html", "body"):  # hidden only until a script has run
            continue
        raised = (value == "super" and node.tag != "sup") or (node.tag == "span" and _LIFTED.fullmatch(value))
        if value in _HIDING and node.id not in opened and not _is_awaited(node):
            hidden.append(node)
        elif value in _BLOCK or raised:
            node.insert_before(UP if raised else PARAGRAPH)
            node.insert_after(DOWN if raised else PARAGRAPH)
    for node in hidden:
        node.decompose(recursive=False)  # only unlinked, so one within another is safe


def _is_awaited(node: LexborNode) -> bool:
    """A tab is one click away, and the main content is about to be shown."""
    return node.attributes.get("role") == "tabpanel" or node.css_first("main, [role=main]") is not None


def _declared(page: LexborHTMLParser) -> Iterator[tuple[LexborNode, str, _Weight, str]]:
    """Each declaration that matters, in the order of the cascade."""
    for node in page.css(_HIDDEN):
        yield node, "display", (False, ()), "none"
    for sheet in page.css("style:not([media=print i])"):
        if sheet.parent and sheet.parent.tag != "noscript":
            for rule, always in _rules(tinycss2.parse_stylesheet(sheet.text(), True, True), True):
                for name, important, value in _settings(rule.content):
                    # What shows on a screen of some size is kept.
                    if always or value not in _HIDING:
                        for node, specificity in _matches(page, rule.prelude):
                            yield node, name, (important, specificity), value if always else ""
    for node in page.css("[style*=display i], [style*=visibility i], [style*=vertical-align i]"):
        for name, important, value in _settings(node.attributes["style"]):
            yield node, name, (important, _INLINE), value


def _rules(rules: list[Any], always: bool) -> Iterator[tuple[Any, bool]]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule, always
        elif rule.type == "at-rule" and rule.content:
            yield from _rules(tinycss2.parse_rule_list(rule.content, True, True), False)


def _settings(style: Any) -> Iterator[tuple[str, bool, str]]:
    for found in tinycss2.parse_blocks_contents(style, True, True):
        if found.type == "declaration" and found.lower_name in _PROPERTIES:
            value = tinycss2.serialize(found.value).strip().lower()
            yield found.lower_name, found.important, value


def _matches(page: LexborHTMLParser, prelude: list[Any]) -> Iterator[tuple[LexborNode, tuple[int, ...]]]:
    with suppress(cssselect2.SelectorError, SelectolaxError):  # a browser also skips such a rule
        for selector in _split(prelude):
            for parsed in cssselect2.parser.parse(selector):
                if parsed.pseudo_element is None:
                    for node in page.css(selector):
                        yield node, parsed.specificity


def _split(prelude: list[Any]) -> list[str]:
    return "".join("\0" if token == "," else token.serialize() for token in prelude).split("\0")
