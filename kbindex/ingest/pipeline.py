"""Choose the spaCy pipeline that goes into an index."""

import json
from dataclasses import dataclass
from pathlib import Path

import spacy

from ..errors import PipelineError
from ..pipelines import locate

DEFAULTS = {"en": "en_core_web_sm"}


@dataclass(frozen=True, slots=True)
class Pipeline:
    name: str
    folder: Path | None  # None if it is blank
    stop_words: list[str]


def choose_pipeline(name: str | None, language: str) -> Pipeline:
    """Load it once, so that a build never ends with a pipeline that queries cannot use."""
    name = name or DEFAULTS.get(language)
    if name is None:
        raise PipelineError(
            f"the dumps are in '{language}', which has no default spaCy pipeline; "
            f"pass --pipeline with the name or folder of one, or blank:{language}, or blank:xx"
        )
    folder = None if name.startswith("blank:") else locate(name)
    try:
        nlp = spacy.load(folder or name)
    except (ImportError, OSError, ValueError) as error:
        cause = str(error).strip().split("\n")[0][:200]
        raise PipelineError(
            f"{name}: spaCy cannot load it ({cause}); pass --pipeline blank:xx, or another"
        ) from error
    if folder:
        meta = json.loads((folder / "meta.json").read_bytes())
        name = f"{meta['lang']}_{meta['name']}-{meta['version']}"
    return Pipeline(name, folder, sorted(nlp.Defaults.stop_words))
