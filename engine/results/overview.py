"""What a corpus holds, at a glance. The report and the web page both show this."""

from dataclasses import dataclass, field

from .clusters import Cluster
from .corpus import DuplicateGroup
from .display import as_html
from .fields import FieldSummary
from .occurrences import Occurrences

CLASS_HEADINGS = {"People": "Person", "Organisations": "Organisation", "Places": "Place"}
UNLINKED = " (unlinked)"  # ends a name that a filter would otherwise take for an entity of the index


def plain_name(found: Occurrences) -> str:
    """For people to read, where `name` is for filters too."""
    return found.name if found.entity else found.name.removesuffix(UNLINKED)


@dataclass(frozen=True, slots=True)
class MapPoint:
    """A document on the map of the clusters, which has a sample of a large corpus."""

    id: str | int
    cluster: int
    x: float  # from 0 to 1
    y: float


@dataclass(frozen=True, slots=True)
class Overview:
    title: str
    filters: tuple[str, ...]  # in words
    documents: int
    clusters: tuple[Cluster, ...]
    map: tuple[MapPoint, ...] = field(repr=False)
    entities: dict[str, tuple[Occurrences, ...]]  # the leading ones, under headings such as "People"
    fields: tuple[FieldSummary, ...]
    timeline: FieldSummary | None  # the date field that most documents have
    cluster_timelines: dict[int, tuple[int, ...]] = field(repr=False)  # documents in each of its periods
    duplicates: tuple[DuplicateGroup, ...]
    titles: dict[str | int, str] = field(repr=False)  # of the typical documents, the mapped and the copies

    def _repr_html_(self) -> str | None:
        return as_html("overview", self)
