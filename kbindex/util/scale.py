"""Counts that mean the same on any size of index.

Smoothing adds a page or two to a count, and a limit keeps so many pages. Both would mean less as an index
grows, so a larger index has its counts read per reference size. A smaller one is read as it is.
"""

REFERENCE_PAGES = 1 << 15  # that link out
REFERENCE_TEXTS = 50_000


def growth_of(linking_pages: int) -> float:
    """How many pages of an index count as one."""
    return max(linking_pages / REFERENCE_PAGES, 1.0)
