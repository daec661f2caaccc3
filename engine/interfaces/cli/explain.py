"""The view of an explained similarity."""

import sys

from rich import box
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ...results import Explanation
from ...similarity.pairs import Compared
from .output import console, styled

FIRST, SECOND = "cyan", "magenta"
_WIDEST = 120
_SCORE_BAR, _MATCH_BAR = 30, 6


def print_explanation(pair: Compared, most: int | None = None) -> None:
    """The score, its parts, and the matches behind it, of which `most` are spelt out."""
    score, explanation = pair.result.score, pair.result.explanation
    headline = Text.assemble(styled(score, "bold"), "  ", _bar(score, _SCORE_BAR, track=True))
    body: list[RenderableType] = [headline]
    if explanation and explanation.matches:
        parts = " + ".join(f"{part.name} {part.contribution:.3f}" for part in explanation.parts)
        headline.append_text(styled(f"  = {parts}"))
        body += ["", _matches(pair, explanation, most)]
    else:
        headline.append("  Nothing matches.")
    title = Text.assemble(
        styled(str(pair.a), f"bold {FIRST}"), " and ", styled(str(pair.b), f"bold {SECOND}")
    )
    screen = console()
    screen.print(Panel(Group(*body), title=title, title_align="left", width=min(screen.width, _WIDEST)))


def _matches(pair: Compared, explanation: Explanation, most: int | None) -> Table:
    grid = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim"
    )
    for heading in (str(pair.a), str(pair.b), "through"):
        grid.add_column(styled(heading), overflow="fold")
    grid.add_column("adds", no_wrap=True)
    shown = explanation.matches[:most]
    largest = max(match.contribution for match in shown) or 1
    for match in shown:
        adds = Text.assemble(styled(match.contribution), " ", _bar(match.contribution / largest, _MATCH_BAR))
        grid.add_row(styled(match.a, FIRST), styled(match.b, SECOND), styled(match.via), adds)
    if rest := explanation.matches[len(shown) :]:
        total = sum(match.contribution for match in rest)
        grid.add_row(styled("all the rest", "dim"), "", "", styled(total, "dim"))
    return grid


def _bar(share: float, width: int, track: bool = False) -> Text:
    full, empty = "━─" if sys.stdout.encoding.lower().startswith("utf") else "=-"
    filled = round(share * width)
    return Text.assemble((full * filled, "green"), (empty * (width - filled) if track else "", "dim"))
