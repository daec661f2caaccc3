"""Score methods on labelled sets, beside baselines: one file a task, each with a function `trial`."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from kbindex.errors import check_choice

from ..documents.analyser import Analyser
from ..options import similarity
from ..options.entities import MEASURES, MeasureOptions
from ..options.similarity import GraphSettings
from ..options.text import DEFAULT_LINKER, KEYPHRASE_METHODS, LINKERS, KeyphraseOptions
from ..results import Evaluation
from .trials import Request, summarise

__all__ = ["TASKS", "evaluate"]

# Each task's methods, and the default among them.
TASKS: dict[str, tuple[tuple[str, ...], str]] = {
    "similarity": (similarity.METHODS, similarity.DEFAULT_METHOD),
    "linking": (LINKERS, DEFAULT_LINKER),
    "relatedness": (MEASURES, MeasureOptions.measure),
    "keyphrases": (KEYPHRASE_METHODS, KeyphraseOptions.method),
    "subjects": (("untrained", "trained"), "untrained"),
    "topics": (("conceptual", "subjects", *LINKERS), "conceptual"),
    "retrieval": (("search", *similarity.METHODS), "search"),
}


def evaluate(
    engine: Analyser,
    task: str,
    folder: str | os.PathLike[str],
    *,
    methods: Sequence[str] = (),
    split: str | None = None,
    settings: GraphSettings | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
) -> tuple[Evaluation, ...]:
    """Score methods on a labelled set, beside baselines.

    Args:
        engine: An open `Engine`.
        task: `similarity`, `linking`, `relatedness`, `keyphrases`, `subjects`, `topics` or `retrieval`.
        folder: The labelled set.
        methods: Similarity or keyphrase methods, linkers or relatedness measures, as the task requires.
        split: Some splits joined by commas, or `all`. By default the test split.
        settings: Those of similarity and retrieval. Keyphrases take their linker from them.
        workers: As for `Engine.link_many`, like `scheduler`.

    Returns:
        A row for each method and baseline, on the whole split and then on each of its subsets.

    Example:
        >>> evaluate(engine, "relatedness", "labelled")[0].metrics["spearman"] > 0
        True
    """
    check_choice("task", task, TASKS)
    known, default = TASKS[task]
    chosen = tuple(dict.fromkeys([methods] if isinstance(methods, str) else methods)) or (default,)
    for method in chosen:
        check_choice(f"method for {task}", method, known)
    request = Request(engine, Path(folder), chosen, split, settings or GraphSettings(), workers, scheduler)
    return tuple(summarise(task, request, import_module(f".{task}_task", __name__).trial(request)))
