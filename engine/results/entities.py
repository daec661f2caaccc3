"""What an index knows about entities, without any text."""

from dataclasses import dataclass

from .similarity import Part


@dataclass(frozen=True, slots=True)
class Fact:
    """One value of a property: another entity, a date, a quantity or a place."""

    property: str  # its label, such as "capital"
    value: str  # the other entity's title, or a literal as RDF writes it
    property_uri: str
    uri: str | None = None  # of the other entity
    unit: str | None = None  # of a quantity that has one


@dataclass(frozen=True, slots=True)
class Entity:
    entity: str
    uri: str
    inlinks: int
    outlinks: int
    pagerank: float
    page_id: int | None
    types: tuple[str, ...]  # its own classes first, then those above them
    categories: tuple[str, ...]
    wikidata: str | None = None  # such as Q31
    description: str | None = None  # a source's own, or else the first sentence of the entity's text
    facts: tuple[Fact, ...] = ()  # in the order of their properties' labels

    def facts_by_property(self) -> dict[str, list[Fact]]:
        """The facts under each label, without the values that a second source repeats."""
        grouped: dict[str, dict[tuple[str, str | None], Fact]] = {}
        for fact in self.facts:
            grouped.setdefault(fact.property, {}).setdefault((fact.value, fact.unit), fact)
        return {label: list(facts.values()) for label, facts in grouped.items()}


@dataclass(frozen=True, slots=True)
class Relatedness:
    """Two entities, or two classes, by their canonical names."""

    a: str
    b: str
    score: float
    measure: str
    a_uri: str
    b_uri: str
    parts: tuple[Part, ...]  # they add up to the score
