"""What the bulk methods give, gathered into one table."""

from collections.abc import Callable, Iterable
from typing import Any

from kbindex.errors import DocumentError

from ..results.flat import FlatTable
from ..results.tables import table_of, table_of_documents
from .records import Analysed, Failure


def tabulate(outcomes: Iterable[Any], *, on_failure: Callable[[Failure], object] | None = None) -> FlatTable:
    """Gather what a `..._many` method gives into the table that `--out` would write.

    Args:
        outcomes: The results of any `..._many` method, or any other results of one class.
        on_failure: Called with each `Failure`. Without it, the first one raises.

    Returns:
        A table with `to_pandas()` and `to_polars()`. Each row has its document's id and fields.

    Example:
        >>> tabulate(engine.link_many({"a": "NASA sent a probe."})).to_polars()["id", "entity"].row(0)
        ('a', 'NASA')
    """
    sound = []
    for outcome in outcomes:
        if not isinstance(outcome, Failure):
            sound.append(outcome)
        elif on_failure:
            on_failure(outcome)
        else:
            raise DocumentError(f"{outcome.id}: {outcome.error}; give `on_failure=` to go on without it")
    if sound and isinstance(sound[0], Analysed):
        table = table_of_documents((each.id, each.result, each.fields) for each in sound)
    else:
        table = table_of(sound)
    return table.kept()
