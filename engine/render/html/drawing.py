"""The shapes of a drawing, in pixels. Each label has a box of its own, and no two boxes overlap."""

from dataclasses import dataclass
from unicodedata import east_asian_width

BOX_HEIGHT = 28
MARGIN = 4
_PADDING = 9
_WIDEST_LABEL = 200

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Box:
    x: float  # of its left side
    y: float  # of its middle
    width: float
    label: str
    title: str  # the label in full, and what else is known
    classes: str
    entity: str | None = None  # that it leads to

    @property
    def left(self) -> Point:
        return self.x, self.y

    @property
    def right(self) -> Point:
        return self.x + self.width, self.y


@dataclass(frozen=True, slots=True)
class Stroke:
    path: str
    title: str
    classes: str
    width: float = 1.25
    label: tuple[str, Point] | None = None


@dataclass(frozen=True, slots=True)
class Drawing:
    width: float
    boxes: list[Box]
    lines: list[Stroke]
    left_out: int = 0  # nodes

    @property
    def height(self) -> float:
        return max(box.y for box in self.boxes) + BOX_HEIGHT / 2 + MARGIN


def fitted(label: str) -> str:
    """The label on one line, cut short if it is too wide for a box."""
    label, width = " ".join(label.split()), 0.0
    for position, character in enumerate(label):
        width += _advance(character)
        if width > _WIDEST_LABEL:
            return label[: position - 1].rstrip() + "…"
    return label


def box_width(labels: list[str]) -> int:
    """Enough for any of the labels."""
    return round(max((sum(map(_advance, fitted(label))) for label in labels), default=0)) + 2 * _PADDING


def row_middle(row: float, spacing: float) -> float:
    return MARGIN + BOX_HEIGHT / 2 + row * spacing


def curve(start: Point, end: Point, bulge: float | None = None) -> str:
    """An S from one column to the next; or with `bulge`, an arc that comes back to its own column."""
    (x1, y1), (x2, y2) = start, end
    turn = (x1 + x2) / 2 if bulge is None else x1 + bulge
    return f"M{x1:.1f} {y1:.1f}C{turn:.1f} {y1:.1f} {turn:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"


def _advance(character: str) -> float:
    """The reader's font is unknown, so these suit the widest of the usual ones at 12 pixels."""
    if east_asian_width(character) in "WF":
        return 16
    if character in "mwMW@%":
        return 12
    if character in " .,'-:;!()fijlrtI":
        return 4.5
    return 9.2 if character.isupper() or not character.isascii() else 7.5
