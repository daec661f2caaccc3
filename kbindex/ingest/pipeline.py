"""Choose the spaCy pipeline that goes into an index."""

import json
import runpy
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from ..errors import PipelineError
from ..store.pipelines import locate

DEFAULTS = {"en": "en_core_web_sm"}
_NEED_A_SEGMENTER = ("ja", "ko", "th", "vi")  # a package that spaCy does not bring


@dataclass(frozen=True, slots=True)
class PipelineChoice:
    name: str
    folder: Path | None  # None if it is blank

    @property
    def language(self) -> str:
        return self.name.removeprefix("blank:").partition("_")[0]

    def stop_words(self) -> list[str]:
        """This loads it if that can fail, so that no build ends with a pipeline that queries cannot use."""
        listed = Path(str(distribution("spacy").locate_file(f"spacy/lang/{self.language}/stop_words.py")))
        if (
            self.name == f"blank:{self.language}"
            and self.language not in _NEED_A_SEGMENTER
            and listed.is_file()
        ):
            # Importing spaCy's French would compile its tokeniser's rules, which takes 2 s.
            return sorted(runpy.run_path(str(listed))["STOP_WORDS"])

        import spacy

        try:
            return sorted(spacy.load(self.folder or self.name).Defaults.stop_words)
        except (ImportError, OSError, ValueError) as error:
            cause = str(error).strip().split("\n")[0][:200]
            raise PipelineError(
                f"{self.name}: spaCy cannot load it ({cause}); pass `pipeline='blank:xx'`, or another"
            ) from error


def choose_pipeline(name: str | None, language: str) -> PipelineChoice:
    name = name or DEFAULTS.get(language)
    if name is None:
        raise PipelineError(
            f"the dumps are in '{language}', which has no default spaCy pipeline; "
            f"pass `pipeline=` with the name or folder of one, or blank:{language}, or blank:xx"
        )
    if name.startswith("blank:"):
        return PipelineChoice(name, None)
    folder = locate(name)
    meta = json.loads((folder / "meta.json").read_bytes())
    return PipelineChoice(f"{meta['lang']}_{meta['name']}-{meta['version']}", folder)
