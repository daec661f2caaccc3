"""Let results show themselves in a notebook."""

from ..results.display import renderers


def register() -> None:
    """Give results their HTML. Jinja is loaded when the first is shown."""
    renderers["html"] = _fragment


def _fragment(view: str, *results: object) -> str:
    from .html import fragment

    return fragment(view, *results)
