"""Results as HTML: the same views serve the web page, files and notebooks. None of them has a script."""

from .rendering import document, fragment, page, policy

__all__ = ["document", "fragment", "page", "policy"]
