"""The memory of a reader that must hold something whole."""

from dataclasses import dataclass

from .records import ReadOptions


class NoRoomError(Exception):
    """A reader needs `need` bytes for `what`, which is more than it was given."""

    def __init__(self, what: str, need: int) -> None:
        super().__init__(what, need)
        self.what, self.need = what, need


@dataclass(slots=True)
class Allowance:
    """Once it is used up, a reader keeps no more but counts on, so that the refusal names all it needs."""

    options: ReadOptions
    need: int = 0

    def take(self, size: int) -> bool:
        """Count these bytes, and say whether they may be kept."""
        self.need += size
        return self.need <= self.options.memory

    def require(self, what: str) -> None:
        if self.need > self.options.memory:
            raise NoRoomError(what, self.need)
