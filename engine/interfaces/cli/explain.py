"""The view of an explained similarity."""

import sys

from rich import box
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ...options.similarity import METHODS
from ...results.similarity import Match
from ...similarity.pairs import Compared
from .output import console, styled

FIRST, SECOND = "cyan", "magenta"
_WIDEST = 120
_SCORE_BAR, _MATCH_BAR = 30, 6
_LEAST_SHOWN = 0.0005


def print_explanation(pair: Compared, most: int | None = None, in_full: bool = False) -> None:
    """The score, its parts, and up to `most` leading reasons. `in_full` adds every match."""
    result, explanation = pair.result, pair.result.explanation
    headline = Text.assemble(styled(result.score, "bold"), "  ", _bar(result.score, _SCORE_BAR, track=True))
    if result.method in METHODS:  # a hit's score is on another scale
        headline.append(f"  {result.reading}", "bold")
    body: list[RenderableType] = [headline]
    if explanation and explanation.matches:
        parts = " + ".join(f"{p.name} {p.contribution:.3f}" for p in explanation.parts if p.contribution)
        reasons = explanation.reasons[:most]
        body += ["", _rows(pair, reasons) if reasons else "No pair of phrases stands out.", ""]
        rest = sum(m.contribution for m in explanation.matches) - sum(r.contribution for r in reasons)
        if rest >= _LEAST_SHOWN:
            count = len(explanation.matches)
            body.append(styled(f"Smaller ties add {rest:.3f}. There are {count:,} matches in all.", "dim"))
        body.append(styled(f"= {parts}", "dim"))
        if in_full:
            body += ["", _rows(pair, explanation.matches)]
    else:
        headline.append("  Nothing matches.")
    title = Text.assemble(
        styled(str(pair.a), f"bold {FIRST}"), " and ", styled(str(pair.b), f"bold {SECOND}")
    )
    screen = console()
    screen.print(Panel(Group(*body), title=title, title_align="left", width=min(screen.width, _WIDEST)))


def _rows(pair: Compared, shown: tuple[Match, ...]) -> Table:
    grid = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim"
    )
    for heading in (str(pair.a), str(pair.b), "through"):
        grid.add_column(styled(heading), overflow="fold")
    grid.add_column("adds", no_wrap=True)
    largest = max(match.contribution for match in shown) or 1
    for match in shown:
        adds = Text.assemble(styled(match.contribution), " ", _bar(match.contribution / largest, _MATCH_BAR))
        grid.add_row(styled(match.a, FIRST), styled(match.b, SECOND), styled(match.via), adds)
    return grid


def _bar(share: float, width: int, track: bool = False) -> Text:
    full, empty = "━─" if sys.stdout.encoding.lower().startswith("utf") else "=-"
    filled = round(share * width)
    return Text.assemble((full * filled, "green"), (empty * (width - filled) if track else "", "dim"))
