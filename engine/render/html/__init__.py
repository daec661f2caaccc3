"""Results as HTML: the same views serve the web page, files and notebooks."""

from .rendering import document, fragment, page, policy

__all__ = ["document", "fragment", "page", "policy"]
