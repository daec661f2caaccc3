"""Fill in the templates. Each view is a macro of `views.html`."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...results import DuplicateGroup, FieldSummary
from . import charts, graphs, highlights, topic_graph

_NOT_IN_HTML = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)


def fragment(view: str, *results: object) -> str:
    """A view with styles that reach nothing outside it."""
    return _render("fragment.html", view=view, results=results)


def document(title: str, view: str, *results: object) -> str:
    """A view as a file that needs no other."""
    return _render("document.html", title=title, view=view, results=results, policy=policy())


def page(**fields: object) -> str:
    """A view under the server's menu and its form."""
    return _render("page.html", **fields)


@cache
def policy() -> str:
    """A Content-Security-Policy that admits our own style sheet, and nothing from anywhere."""
    digest = b64encode(sha256(_render("page.css").encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; form-action 'self'; base-uri 'none'"
    )


def _render(template: str, **fields: object) -> str:
    return _NOT_IN_HTML.sub("\ufffd", _environment().get_template(template).render(fields))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(charts=charts, graphs=graphs, highlights=highlights, topic_graph=topic_graph)
    environment.filters.update(score="{:.3f}".format, spaced=lambda title: title.replace("_", " "))
    environment.filters.update(thousands="{:,}".format, counting=_counting, largest_groups=_largest_groups)
    environment.tests.update(web_address=_WEB_ADDRESS.match, facet=_is_facet)
    return environment


def _counting(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _largest_groups(groups: Iterable[DuplicateGroup]) -> list[DuplicateGroup]:
    return sorted(groups, key=lambda group: -len(group.duplicates))


def _is_facet(field: FieldSummary) -> bool:
    """Whether a field sorts documents into groups, as a source does and a title does not."""
    return field.kind != "date" and 0 < 2 * field.distinct <= field.documents
