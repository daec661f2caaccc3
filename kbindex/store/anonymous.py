"""What of an index goes into a pack: nothing that tells of the machine or the account that built it."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

from .index import GRAPH, PIPELINE
from .manifest import Manifest, StoredFile

_CONFIG, _META = f"{PIPELINE}/config.cfg", f"{PIPELINE}/meta.json"
_PIPELINE_PARTS = ("config.cfg", "meta.json", "tokenizer", "vocab")
_STRING = re.compile(rb'"(?:[^"\\\n]|\\.)*"')
_ABSOLUTE_PATH = re.compile(rb'"(?:/[^"]|~[\w.-]*[/\\]|\.\.[/\\]|[A-Za-z]:[/\\]|\\\\\\\\|file:)')
_TRAINING_SECTION = re.compile(rb"^\[(?:paths|training\.logger)\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_SETTING = re.compile(rb'^(\w+ *= *)".*"', re.MULTILINE)
_REMOVED = b'"removed"'


def anonymous(manifest: Manifest, data: Path) -> tuple[Manifest, dict[str, bytes]]:
    """A pack's manifest, and the content of those of its files that differ from the index's.

    The graph's files are left out, for the pack to carry as triples.
    """
    files = {name: file for name, file in manifest.files.items() if not name.startswith(f"{GRAPH}/")}
    rewritten = {}
    if _META in files:
        meta = json.loads((data / _META).read_bytes())
        parts = {*_PIPELINE_PARTS, *meta.get("components", ()), *meta.get("pipeline", ())}
        files = {name: file for name, file in files.items() if not _is_stray(name, parts)}
        rewritten = {name: _without_paths((data / name).read_bytes()) for name in (_CONFIG, _META)}
    for name, content in rewritten.items():
        files[name] = StoredFile(len(content), hashlib.sha256(content).hexdigest())
    inputs = [replace(read, bad_samples=[]) for read in manifest.inputs]
    folder = f"data-{manifest.fingerprint}"
    return replace(manifest, data=folder, files=files, inputs=inputs, ignored={}), rewritten


def _is_stray(name: str, parts: set[str]) -> bool:
    """Whether a file merely lay in the pipeline's folder, as a training log or `.git` may."""
    top, *inside = name.split("/")
    if top != PIPELINE:
        return False
    hidden = any(part.startswith((".", "__pycache__")) for part in inside)
    return hidden or not (inside[0] in parts or inside[0].upper().startswith(("LICEN", "NOTICE", "COPYING")))


def _without_paths(settings: bytes) -> bytes:
    """spaCy records where a pipeline's training data lay and who logged it, and needs neither to load it."""
    settings = _TRAINING_SECTION.sub(lambda section: _SETTING.sub(rb"\1" + _REMOVED, section[0]), settings)
    return _STRING.sub(lambda string: _REMOVED if _ABSOLUTE_PATH.match(string[0]) else string[0], settings)
