"""Named groups of documents."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cluster:
    cluster: int  # from 1, the largest first. The outliers, if there are any, come last as -1
    label: str
    documents: tuple[str | int, ...]  # the most typical first
    entities: tuple[str, ...] = ()  # titles, the most characteristic first
    keyphrases: tuple[str, ...] = ()
    typical: tuple[str | int, ...] = ()  # a few to read, of which no two are copies
