"""Sentence encoders, from the Hugging Face hub."""

import json
import os
import re
from pathlib import Path

import requests

from ..errors import FetchError
from ..store.encoders import DEFAULT_ENCODER, fetched_encoders, folder_name, needed_files
from .checksums import Checksum
from .download import download, new_session, read_text

HUB = "https://huggingface.co"
ENCODER_NAME = re.compile(rf"(?i:{DEFAULT_ENCODER})|\w[\w.-]*/\w[\w.-]*")

# The weights of the default similarity were fitted with exactly these files.
_DEFAULT = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_FILES = {
    "onnx/model_quantized.onnx": Checksum("afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    "tokenizer.json": Checksum("da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    "README.md": Checksum("63ea99bf681a2e9eda4f6a537d5ed8fda95d1677111656da37e9cfd080c3af02"),
}


def fetch_encoder(name: str, to: str | os.PathLike[str] | None = None, *, mirror: str | None = None) -> Path:
    """Download a sentence encoder, unless it is already there.

    Args:
        name: `all-MiniLM-L6-v2`, or the `owner/name` of a sentence-transformers model with an ONNX export.
        to: The folder to put it in. By default one where a build finds it.
        mirror: Take the hub's paths from under this address.

    Returns:
        The encoder's own folder.

    Example:
        >>> from kbindex.fetch import fetch_encoder
        >>> fetch_encoder("all-MiniLM-L6-v2", "encoders").name  # doctest: +SKIP
        'all-MiniLM-L6-v2'
    """
    if not ENCODER_NAME.fullmatch(name):
        raise FetchError(f"{name!r} is not the name of an encoder; give {DEFAULT_ENCODER}, or owner/name")
    target = Path(to or fetched_encoders()) / folder_name(name if "/" in name else DEFAULT_ENCODER)
    if target.exists():
        return target
    # The folder gets its name only once it is whole, and a broken download resumes in it.
    unfinished, hub = target.with_name(f".{target.name}.part"), (mirror or HUB).rstrip("/")
    with new_session() as session:
        base, files = _listed(session, hub, name) if "/" in name else (_DEFAULT, {**_DEFAULT_FILES})
        for path, checksum in files.items():
            (unfinished / path).parent.mkdir(parents=True, exist_ok=True)
            download(session, f"{hub}/{base}/{path}", unfinished / path, checksum, lambda done, size: None)
    return unfinished.rename(target)


def _listed(session: requests.Session, hub: str, name: str) -> tuple[str, dict[str, Checksum | None]]:
    """The path of a model's newest revision, and its files with the checksums that the hub gives."""
    url = f"{hub}/api/models/{name}?blobs=true"
    try:
        model = json.loads(read_text(session, url))
        stored = {file["rfilename"]: file.get("lfs") for file in model["siblings"]}
        safe = [path for path in stored if re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", path)]
        files = {path: stored[path] and Checksum(stored[path]["sha256"]) for path in needed_files(name, safe)}
        return f"{name}/resolve/{model['sha']}", files
    except (ValueError, KeyError, TypeError) as error:
        raise FetchError(f"{url}: gave no list of files; check your proxy or `mirror=`") from error
