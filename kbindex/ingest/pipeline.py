"""Choose the spaCy pipeline that goes into an index."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..errors import PipelineError
from ..pipelines import locate

DEFAULTS = {"en": "en_core_web_sm"}


@dataclass(frozen=True, slots=True)
class Pipeline:
    name: str
    folder: Path | None  # None if it is blank

    @property
    def language(self) -> str:
        return self.name.removeprefix("blank:").partition("_")[0]

    def stop_words(self) -> list[str]:
        """This loads it, so that a build never ends with a pipeline that queries cannot use."""
        import spacy

        try:
            return sorted(spacy.load(self.folder or self.name).Defaults.stop_words)
        except (ImportError, OSError, ValueError) as error:
            cause = str(error).strip().split("\n")[0][:200]
            raise PipelineError(
                f"{self.name}: spaCy cannot load it ({cause}); pass --pipeline blank:xx, or another"
            ) from error


def choose_pipeline(name: str | None, language: str) -> Pipeline:
    name = name or DEFAULTS.get(language)
    if name is None:
        raise PipelineError(
            f"the dumps are in '{language}', which has no default spaCy pipeline; "
            f"pass --pipeline with the name or folder of one, or blank:{language}, or blank:xx"
        )
    if name.startswith("blank:"):
        return Pipeline(name, None)
    folder = locate(name)
    meta = json.loads((folder / "meta.json").read_bytes())
    return Pipeline(f"{meta['lang']}_{meta['name']}-{meta['version']}", folder)
