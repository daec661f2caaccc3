"""Fill in the templates. Each view is a macro of `views.html`."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...results import DuplicateGroup, FieldSummary
from ...results.similarity import READINGS
from . import charts, graphs, highlights, mention_groups, topic_graph, wording

_NOT_IN_HTML = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)


def fragment(view: str, *results: object) -> str:
    """A view with styles that reach nothing outside it."""
    return _render("fragment.html", view=view, results=results)


def document(title: str, view: str, *results: object) -> str:
    """A view as a file that needs no other."""
    return _render("document.html", title=title, view=view, results=results, policy=policy())


def page(template: str, title: str, site: object | None, error: str, fields: Mapping[str, object]) -> str:
    """One of `pages/` under the server's menu, or with no `site` as a file."""
    layout = "document.html" if site is None else "page.html"
    given = {"layout": layout, "title": title, "site": site, "error": error, "policy": policy()}
    return _render(f"pages/{template}.html", **fields, **given)


@cache
def policy() -> str:
    """A Content-Security-Policy that admits our own style sheet and script, and nothing from elsewhere."""
    style, script = (
        b64encode(sha256(_render(name).encode()).digest()).decode() for name in ("page.css", "page.js")
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'"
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
    environment.globals.update(mention_groups=mention_groups, wording=wording, readings=READINGS)
    environment.filters.update(score="{:.3f}".format, spaced=lambda title: title.replace("_", " "))
    environment.filters.update(thousands="{:,}".format, counting=_counting, largest_groups=_largest_groups)
    environment.filters.update(class_name=wording.class_name)
    environment.tests.update(web_address=_WEB_ADDRESS.match, facet=_is_facet)
    return environment


def _counting(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _largest_groups(groups: Iterable[DuplicateGroup]) -> list[DuplicateGroup]:
    return sorted(groups, key=lambda group: -len(group.duplicates))


def _is_facet(field: FieldSummary) -> bool:
    """Whether a field sorts documents into groups, as a source does and a title does not."""
    return field.kind != "date" and 0 < 2 * field.distinct <= field.documents
