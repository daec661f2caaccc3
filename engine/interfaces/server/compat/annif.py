"""Subject suggestions, as Annif's http backend reads them."""

import orjson

from ....engine import Engine


def suggest(engine: Engine, text: str, project: str, limit: int, threshold: float) -> bytes:
    subjects = _topics(engine, text, limit) if project == "topics" else _entities(engine, text)[:limit]
    results = [
        {"uri": uri, "label": label.replace("_", " "), "notation": None, "score": score}
        for uri, label, score in subjects
        if score >= threshold
    ]
    return orjson.dumps({"results": results})


def _topics(engine: Engine, text: str, limit: int) -> list[tuple[str, str, float]]:
    topics = engine.topics(text, top=limit).topics
    return [(topic.uri, topic.label, topic.bounded_score) for topic in topics]


def _entities(engine: Engine, text: str) -> list[tuple[str, str, float]]:
    """Each linked entity, with the score of its best mention."""
    best: dict[str, tuple[str, str, float]] = {}
    for mention in sorted(engine.link(text), key=lambda mention: -mention.score):
        if mention.uri and mention.entity:
            best.setdefault(mention.uri, (mention.uri, mention.entity, mention.score))
    return list(best.values())
