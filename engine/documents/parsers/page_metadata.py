"""The title, author and date that a web page or a Markdown file declares."""

import re
from collections import defaultdict
from typing import Any

from .metadata import file_fields

_HEAD_CHARACTERS = 500_000
_BODY = re.compile(r"(?i)<body\b")
# The likeliest to be right come first: `<title>` often ends in the site's name.
_TITLES = "citation_title", "dc.title", "dcterms.title", "og:title"
_AUTHORS = "citation_author", "dc.creator", "dcterms.creator", "author", "article:author"
_DATES = (
    *("citation_publication_date", "citation_date", "article:published_time", "datepublished"),
    *("dcterms.issued", "dc.date.issued", "dcterms.created", "dcterms.date", "dc.date", "date", "pubdate"),
    "created",
)
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"\\]{4,40})"')  # in JSON-LD
_SETTING = re.compile(r"(?im)^(author|date)s? *[:=][ \t]*(.*)((?:\n[ \t]*- .*)*)")
_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+)""")


def page_fields(html: str) -> dict[str, Any]:
    from selectolax.lexbor import LexborHTMLParser

    body = _BODY.search(html, 0, _HEAD_CHARACTERS)
    head = LexborHTMLParser(html[: body.start() if body else _HEAD_CHARACTERS])
    declared = defaultdict(list)
    for meta in (node.attributes for node in head.css("meta[content]")):
        name = meta.get("name") or meta.get("property") or meta.get("itemprop") or ""
        if not (content := meta["content"] or "").startswith(("http://", "https://")):
            declared[name.lower()].append(content)
    titles = [node.text() for node in head.css("head > title")[:1] if "</" not in node.text()]
    return file_fields(
        [each for name in _TITLES for each in declared[name]] + titles,
        next((declared[name] for name in _AUTHORS if declared[name]), []),
        [each for name in _DATES for each in declared[name]] + _PUBLISHED.findall(html)[:1],
    )


def front_matter_fields(front: str, titles: list[str]) -> dict[str, Any]:
    """From YAML or TOML, where an author is a string or a list."""
    settings = {}
    for name, value, lines in _SETTING.findall(front):
        value = re.sub(r"""\s+#[^"']*$""", "", value).strip()
        items = _ITEM.findall(value.strip("[]")) if value.startswith("[") else [value]
        items += [line.strip()[2:].removeprefix("name:") for line in lines.splitlines()]
        settings[name.lower()] = [item.strip().strip("\"'") for item in items if "{" not in item]
    return file_fields(titles, settings.get("author", []), settings.get("date", []))
