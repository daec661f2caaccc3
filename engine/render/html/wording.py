"""The words in which a reader gets methods, parts of a score, classes and facts."""

import re

from ...results.entities import Entity, Fact

_HUMP = re.compile(r"(?<=[A-Za-z])[A-Z](?=[a-z])")

METHODS = {
    "blend": "Words, entities and meaning together (most accurate)",
    "kgm": "Matching of keyphrase graphs",
    "esa": "Shared encyclopedia concepts",
    "kgm+esa": "Keyphrase graphs and concepts together",
    "topics": "Shared categories",
}
PARTS = {
    "words": "Words that both have. Rare ones count most.",
    "entities": "People, places and things that both name, or that are closely related.",
    "context": "Encyclopedia pages that link to the entities of both.",
    "concepts": "Encyclopedia articles that both resemble.",
    "theme": "Words that tend to occur in the same kind of text.",
    "passages": "Passages that say much the same, in whatever words.",
    "nodes": "Keyphrases that match one another.",
    "edges": "Ties between keyphrases that both texts have.",
    "esa": "Encyclopedia articles that both resemble.",
    "topics": "Categories that both fall under.",
    "feedback": "Words that the best hits have in common.",
    "neighbours": "Likeness to other good hits.",
    "meaning": "The sense of the whole document.",
    "identical": "The text is the query's own.",
}


def class_name(name: str) -> str:
    """`PopulatedPlace` is "Populated place". A name that is in words already stays as it is."""
    return _HUMP.sub(lambda hump: " " + hump[0].lower(), name) if name.isalnum() else name.replace("_", " ")


def facts(entity: Entity) -> list[tuple[str, list[Fact]]]:
    """Labels that differ only in spacing, as two sources' do, are one, under the most readable."""
    merged: dict[str, list[tuple[str, list[Fact]]]] = {}
    for label, own in entity.facts_by_property().items():
        merged.setdefault("".join(label.replace("_", " ").casefold().split()), []).append((label, own))
    return [
        (
            max((label for label, _ in alike), key=len),
            list({(fact.value, fact.unit): fact for _, own in alike for fact in own}.values()),
        )
        for alike in merged.values()
    ]
