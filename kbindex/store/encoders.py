"""Sentence encoders: where they are on this machine, and which of their files an index carries.

An encoder is a sentence-transformers model in its hub's own layout, exported to ONNX. Nothing here runs one.
"""

import re
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path

from ..errors import EncoderError
from .pipelines import home

DEFAULT_ENCODER, NO_ENCODER = "all-MiniLM-L6-v2", "none"
TOKENIZER = "tokenizer.json"
# The fastest first. An export with 8-bit weights is several times as fast, and nearly as good.
_MODELS = ("model_quantized.onnx", "model_quint8_avx2.onnx", "model.onnx")
_COMPANIONS = (
    TOKENIZER,
    "config*.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
    "README.md",
    "LICEN*",
)
_MODULE_FILES = ("[0-9]_*/config.json", "[0-9]_*/model.safetensors")


def fetched_encoders() -> Path:
    """Where `kbindex fetch` puts encoders."""
    return home() / "encoders"


def folder_name(name: str) -> str:
    """That of a fetched encoder. It keeps the owner, since many owners publish models of one name."""
    return name.replace("/", "--")


def files_in(folder: Path) -> list[str]:
    """The paths of the files in a folder and in its subfolders, one level down."""
    paths = (*folder.glob("*"), *folder.glob("*/*"))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def model_file(files: Collection[str]) -> str | None:
    """The export to run, among the paths of a model's files."""
    known = (path for name in _MODELS for path in (f"onnx/{name}", name) if path in files)
    return next(known, None) or min((path for path in files if path.endswith(".onnx")), default=None)


def needed_files(name: str, files: Collection[str]) -> list[str]:
    """Those of a model's files that kbindex reads, with its licence. Any other could be private."""
    model = model_file(files)
    if model is None or TOKENIZER not in files:
        raise EncoderError(
            f"{name}: has no {TOKENIZER if model else 'ONNX file'}; give a sentence-transformers model "
            "that was saved with backend='onnx'"
        )
    wanted = (*_COMPANIONS, *_MODULE_FILES, f"{model}?data")  # large weights lie beside the export
    return [
        model,
        *(
            path
            for path in files
            if any(fnmatch(path, each) and path.count("/") == each.count("/") for each in wanted)
        ),
    ]


def choose_encoder(name: str | None, language: str) -> Path | None:
    """The folder of the encoder that a build takes: the one named, else for English the fetched default."""
    if name is None:
        default = fetched_encoders() / DEFAULT_ENCODER
        return default if language == "en" and default.is_dir() else None
    if name == NO_ENCODER:
        return None
    for folder in (Path(name).expanduser(), fetched_encoders() / folder_name(name)):
        if folder.is_dir():
            needed_files(name, files_in(folder))
            return folder.absolute()
    raise EncoderError(
        f"{name}: no such encoder or folder; run `kbindex fetch {DEFAULT_ENCODER}`, "
        "give a model's folder as `encoder=`, or do without one with `encoder='none'`"
    )


def licence_of(folder: Path) -> str | None:
    """What the model's card states."""
    card = folder / "README.md"
    stated = card.is_file() and re.search(r"(?m)^license: *(\S+)", card.read_text("utf-8", "replace"))
    return stated[1] if stated else None
