"""The options of the queries on entities."""

from dataclasses import MISSING, dataclass

from .base import Options, option, top_option

MEASURES = ("neighbourhood", "milne-witten", "wpath")

_NAME = "A title, a redirect, a Wikidata id, or a DBpedia, Wikipedia or Wikidata URL."


@dataclass(frozen=True)
class EntityOptions(Options):
    name: str = option(MISSING, _NAME)


@dataclass(frozen=True, kw_only=True)
class MeasureOptions(Options):
    measure: str = option(MEASURES[0], "The measure. wpath compares ontology classes.", choices=MEASURES)


@dataclass(frozen=True)
class RelatedOptions(MeasureOptions):
    a: str = option(MISSING, _NAME)
    b: str = option(MISSING, _NAME)


@dataclass(frozen=True, kw_only=True)
class RankingOptions(MeasureOptions):
    top: int = top_option("of the nearest entities")


@dataclass(frozen=True)
class NearestOptions(RankingOptions):
    a: str = option(MISSING, _NAME)
