"""Which of DBpedia's statements are facts that people query, and which give Wikidata ids."""

import polars as pl

from ..records import FACT_SCHEMA, GEO, XSD
from . import ntriples

# Properties that begin with wikiPage are about the page, and not about its subject.
_PROPERTY = rf"^(?:https?://(?:[a-z-]+\.)?dbpedia\.org/(?:ontology|property)/.|{GEO}(?:lat|long)$)"
_DATE = rf"^{XSD}(?:date|dateTime|gYear|gYearMonth)$"
_NUMBER = rf"^{XSD}(?:double|float|decimal|int|long|\w*[iI]nteger)$|^http://dbpedia\.org/datatype/"
_ITEM = r"^ <https?://(?:(?:www\.)?wikidata\.org/entity|wikidata\.dbpedia\.org/resource)/Q([1-9]\d*)$"


def items(objects: pl.Series) -> pl.Series:
    """The number of the Wikidata item that each term names, or null."""
    return objects.str.extract(_ITEM).cast(pl.UInt32, strict=False)


def _datatypes(objects: pl.Series) -> pl.Series:
    return objects.str.splitn('"^^<', 2).struct[1]


def are_facts(statements: pl.DataFrame, prefix: str) -> pl.Series:
    """Whether each statement gives another entity, a date, a quantity or a coordinate."""
    predicates, objects = statements["predicate"].str.strip_prefix(" <"), statements["object"]
    datatypes = _datatypes(objects)
    # The numbers of raw infobox properties are as often the width of a picture as a fact.
    is_number = datatypes.str.contains(_NUMBER) & ~predicates.str.contains("/property/", literal=True)
    wanted = objects.str.starts_with(f" <{prefix}") | datatypes.str.contains(_DATE) | is_number
    about_page = predicates.str.contains("/wikiPage", literal=True)
    return (predicates.str.contains(_PROPERTY) & ~about_page & wanted).fill_null(False)


def fact_frame(statements: pl.DataFrame, pages: pl.Series, targets: pl.Series) -> pl.DataFrame:
    """The records of statements that `are_facts`, given the titles of their subjects and objects."""
    predicates, objects = statements["predicate"].str.strip_prefix(" <"), statements["object"]
    columns = {
        "page": pages,
        "property": ntriples.map_where(predicates, r"\\[uU]", ntriples.unescape),
        "target": targets,
        "item": pl.Series(dtype=pl.UInt32).clear(pages.len()),
        "value": ntriples.literals(objects),
        "datatype": _datatypes(objects),
    }
    return pl.DataFrame(columns, FACT_SCHEMA).filter(
        pl.col("page").is_not_null(), pl.coalesce("target", "value").is_not_null()
    )
