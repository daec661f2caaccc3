"""Projects and suggestions, in the shapes of Annif's REST API."""

from collections.abc import Sequence
from typing import Any

from ....engine import Engine

PROJECTS = {
    "subjects": "What a text is about",
    "topics": "Topics from the graph of categories",
    "entities": "The entities that a text mentions",
}

Json = dict[str, Any]


def projects(engine: Engine) -> dict[str, Json]:
    """By id. Annif refuses a project that is not trained, and all of these are ready for use."""
    language = engine.index.manifest.language
    common = {"language": language, "vocab_language": language, "backend": {"backend_id": "kbindex"}}
    ready = {"is_trained": True, "modification_time": None}
    return {
        project: {"project_id": project, "name": name} | common | ready for project, name in PROJECTS.items()
    }


def suggest(
    engine: Engine, texts: Sequence[str], project: str | None, limit: int, threshold: float, model: str | None
) -> list[list[Json]]:
    """The suggestions for each text. With no project, Wikipedia gives topics and a vocabulary subjects."""
    if project is None:
        project = "subjects" if model or engine.index.manifest.counts.get("concepts") else "topics"

    def scored(text: str) -> list[tuple[str, str, float]]:
        if project == "subjects":
            return [(s.uri, s.label, s.score) for s in engine.subjects(text, top=limit, model=model)]
        if project == "topics":
            return [(t.uri, t.label, t.bounded_score) for t in engine.topics(text, top=limit).topics]
        return _entities(engine, text)[:limit]

    return [
        [
            {"uri": uri, "label": label.replace("_", " "), "notation": None, "score": float(score)}
            for uri, label, score in scored(text)
            if score >= threshold
        ]
        for text in texts
    ]


def _entities(engine: Engine, text: str) -> list[tuple[str, str, float]]:
    """Each linked entity, with the score of its best mention."""
    best: dict[str, tuple[str, str, float]] = {}
    for mention in sorted(engine.link(text), key=lambda mention: -mention.score):
        if mention.uri and mention.entity:
            best.setdefault(mention.uri, (mention.uri, mention.entity, mention.score))
    return list(best.values())
