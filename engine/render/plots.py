"""What pictures of any kind need. They are drawn with the extra `plot`."""

from pathlib import Path

from kbindex.errors import QueryError

FORMATS = ("png", "svg", "pdf")


def check_plot(path: Path) -> None:
    """Refuse what would fail only after a long run."""
    if path.suffix[1:].lower() not in FORMATS:
        raise QueryError(f"{path}: not a name for a plot; end it with .{', .'.join(FORMATS)}")
    if not path.parent.is_dir():
        raise QueryError(f"{path.parent}: no such folder; make it first")
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise QueryError("plots need matplotlib; run pip install 'kbindex[plot]'") from error
