"""Retired concepts, which hand their names and their place in the hierarchy to their replacements."""

from ...names.table import UserConcept


def hand_over(concepts: dict[str, UserConcept], replacements: dict[str, list[str]]) -> None:
    """Retire the concepts that are keys of `replacements`. One that was split leads to the first part."""
    successors = {uri: _successors(uri, replacements) for uri in replacements}
    for uri, current in successors.items():
        old = concepts[uri]
        old.assignable, old.names, old.aliases = False, [], old.names + old.aliases
        old.same_as = []
        current.sort(key=lambda each: (each not in concepts or not concepts[each].assignable, each))
        if current:
            old.replaced_by, old.description, old.types, old.broader, old.links = current[0], "", [], [], []
        for other in concepts.keys() & current[1:]:
            concepts[other].aliases += old.aliases

    def renewed(uris: list[str]) -> list[str]:
        return [new for uri in uris for new in successors.get(uri) or [uri]]

    for concept in concepts.values():
        concept.broader, concept.links = renewed(concept.broader), renewed(concept.links)


def _successors(uri: str, replacements: dict[str, list[str]]) -> list[str]:
    """The URIs in use at the ends of a concept's chains of replacements. A circle has none."""
    seen, waiting = {uri}, [uri]
    while waiting:
        new = set(replacements.get(waiting.pop(), ())) - seen
        seen |= new
        waiting += new
    return [each for each in seen if each not in replacements]
