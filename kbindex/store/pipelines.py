"""Where spaCy pipelines are on this machine. Nothing here imports spaCy or opens a connection."""

import os
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

from ..errors import PipelineError


def home() -> Path:
    """The folder for what kbindex keeps outside an index: `$KBINDEX_HOME`, else the user's data folder."""
    return Path(os.environ.get("KBINDEX_HOME") or user_data_path("kbindex", appauthor=False))


def spacy_series() -> str:
    """The installed spaCy's major and minor version, which a pipeline's must equal."""
    return ".".join(version("spacy").split(".")[:2])


def fetched_pipelines() -> Path:
    """Where `kbindex fetch` puts pipelines for the installed spaCy."""
    return home() / "pipelines" / f"spacy-{spacy_series()}"


def pipeline_in(folder: Path) -> Path | None:
    """The folder itself, or the versioned one that a pipeline's Python package keeps inside it."""
    for config in (folder / "config.cfg", *sorted(folder.glob("*-[0-9]*/config.cfg"), reverse=True)):
        if config.is_file() and config.with_name("meta.json").is_file():
            return config.parent
    return None


def locate(name: str) -> Path:
    """The folder of a pipeline, given as a path or as the name of an installed or fetched one."""
    folders = [Path(name).expanduser()]
    if name.isidentifier():
        package = find_spec(name)
        folders += map(Path, package.submodule_search_locations or []) if package else []
        folders.append(fetched_pipelines() / name)
    for folder in folders:
        if found := pipeline_in(folder):
            return found
    if not name.isidentifier():
        raise PipelineError(f"{name}: no spaCy pipeline here; name the folder that holds its config.cfg")
    raise PipelineError(
        f"the spaCy pipeline {name} is not installed; run `kbindex fetch {name}`, "
        "or pass its folder as `pipeline=`, or `pipeline='blank:en'` to use no model"
    )
