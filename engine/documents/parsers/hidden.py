"""The parts of a web page that a browser does not show."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_NEVER_SHOWN = (
    "script, style, template, iframe, noembed, noframes, datalist, rt, rtc, rp, video, audio, canvas, "
    "annotation, annotation-xml, svg title, svg desc, svg metadata, svg defs, "
    "noscript:not(:has(main, article, h1))"
)
# The classes are those that common style sheets keep for screen readers.
_HIDDEN = (
    "[hidden]:not([hidden=until-found i]), dialog:not([open]), "
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
)
_HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}

_Weight = tuple[bool, tuple[int, ...]]  # whether a declaration is important, and its selector's specificity
_INLINE = (1 << 30,)


def remove_hidden(page: LexborHTMLParser) -> None:
    """A tab or a folded section is one click away, so it stays. So does a page that waits for its script."""
    winners: dict[tuple[int, str], tuple[_Weight, bool, LexborNode]] = {}
    for node, name, weight, hides in _declared(page):
        if (key := (node.mem_id, name)) not in winners or weight >= winners[key][0]:
            winners[key] = weight, hides, node
    controls = page.css("[aria-controls]")
    opened = {name for node in controls for name in (node.attributes["aria-controls"] or "").split()}
    hidden = [
        node
        for _, hides, node in winners.values()
        if hides
        and node.tag not in ("html", "body")
        and node.id not in opened
        and node.attributes.get("role") != "tabpanel"
        and not node.css_first("main, [role=main]")
    ]
    for node in (*hidden, *page.css(_NEVER_SHOWN)):
        node.decompose(recursive=False)  # only unlinked, so one within another is safe


def _declared(page: LexborHTMLParser) -> Iterator[tuple[LexborNode, str, _Weight, bool]]:
    """Each declaration that shows or hides an element, in the order of the cascade."""
    import tinycss2

    for node in page.css(_HIDDEN):
        yield node, "display", (False, ()), True
    for sheet in page.css("style:not([media=print i])"):
        if sheet.parent and sheet.parent.tag != "noscript":
            for rule, always in _rules(tinycss2.parse_stylesheet(sheet.text(), True, True), True):
                for name, important, hides in _settings(rule.content):
                    if always or not hides:  # what shows on a screen of some size is kept
                        for node, specificity in _matches(page, rule.prelude):
                            yield node, name, (important, specificity), hides
    for node in page.css("[style*=display i], [style*=visibility i]"):
        for name, important, hides in _settings(node.attributes["style"]):
            yield node, name, (important, _INLINE), hides


def _rules(rules: list[Any], always: bool) -> Iterator[tuple[Any, bool]]:
    import tinycss2

    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule, always
        elif rule.type == "at-rule" and rule.content:
            yield from _rules(tinycss2.parse_rule_list(rule.content, True, True), False)


def _settings(style: Any) -> Iterator[tuple[str, bool, bool]]:
    import tinycss2

    for found in tinycss2.parse_blocks_contents(style, True, True):
        if found.type == "declaration" and found.lower_name in _HIDING:
            value = tinycss2.serialize(found.value).strip().lower()
            yield found.lower_name, found.important, value in _HIDING[found.lower_name]


def _matches(page: LexborHTMLParser, prelude: list[Any]) -> Iterator[tuple[LexborNode, tuple[int, ...]]]:
    import cssselect2

    with suppress(cssselect2.SelectorError, SelectolaxError):  # a browser also skips such a rule
        for selector in _split(prelude):
            for parsed in cssselect2.parser.parse(selector):
                if parsed.pseudo_element is None:
                    for node in page.css(selector):
                        yield node, parsed.specificity


def _split(prelude: list[Any]) -> list[str]:
    return "".join("\0" if token == "," else token.serialize() for token in prelude).split("\0")
