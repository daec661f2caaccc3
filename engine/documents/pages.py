"""Page numbers, counted from 1, on the results for a document that has pages."""

from bisect import bisect_right
from dataclasses import replace
from typing import TypeVar

from ..results import Keyphrase, LookupMention, Mention

Found = TypeVar("Found", Mention, LookupMention, Keyphrase)


def with_pages(results: tuple[Found, ...], starts: tuple[int, ...]) -> tuple[Found, ...]:
    """`starts` are a record's `pages`."""
    return tuple(_with_page(found, starts) for found in results) if starts else results


def _with_page(found: Found, starts: tuple[int, ...]) -> Found:
    if isinstance(found, Keyphrase):
        return replace(found, pages=tuple(sorted({bisect_right(starts, at) for at, _ in found.offsets})))
    if isinstance(found, LookupMention):
        found = replace(found, children=with_pages(found.children, starts))
    return replace(found, page=bisect_right(starts, found.start))
