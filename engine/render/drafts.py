"""Files that appear only once they are whole."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kbindex.errors import QueryError
from kbindex.util.files import replace_durably


def check_place(path: Path) -> None:
    """Refuse a place where no file can be written."""
    if not path.parent.is_dir():
        raise QueryError(f"{path.parent}: no such folder; make it first")
    if path.exists() and not path.is_file():
        raise QueryError(f"{path}: exists and is not a plain file; choose another name")
    _folder_beside(path).cleanup()


@contextmanager
def replacing(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Drafts, each alone in a hidden folder, that take the places of `paths` once all are written."""
    for path in paths:
        check_place(path)
    with ExitStack() as stack:
        drafts = [Path(stack.enter_context(_folder_beside(path)), path.name) for path in paths]
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            if path.exists():
                draft.chmod(path.stat().st_mode & 0o777 | 0o600)  # a private file stays private
            replace_durably(draft, path.resolve())


def _folder_beside(path: Path) -> TemporaryDirectory[str]:
    try:
        return TemporaryDirectory(".part", ".kbindex-", path.resolve().parent)
    except OSError as error:
        raise QueryError(f"{path}: cannot be written ({error.strerror}); choose another place") from error
