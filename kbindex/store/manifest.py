"""`manifest.json`: what an index holds and what it was built from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..errors import StoreError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True, slots=True)
class Input:
    """A file that the build read."""

    name: str
    sha256: str
    size: int
    rows: dict[str, int]  # by kind of record
    bad_lines: int
    bad_samples: list[str]


@dataclass(frozen=True, slots=True)
class StoredFile:
    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Manifest:
    fingerprint: str  # equal for indexes with equal content
    data: str  # the folder beside the manifest that holds `files`
    language: str
    pipeline: str  # `blank:xx`, or the name and version of the pipeline that was copied in
    partial: bool
    counts: dict[str, int]
    inputs: list[Input]
    ignored: dict[str, str]  # file name to reason
    notes: list[str]  # what the build found odd in its inputs
    files: dict[str, StoredFile]
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            raise StoreError(
                f"{folder}: no index here; make one with `kbindex build DUMPS`, or name yours with --index"
            )
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] != FORMAT_VERSION:
                raise StoreError(
                    f"{path}: format version {fields['format_version']} is unknown to this kbindex, "
                    f"which reads version {FORMAT_VERSION}; upgrade kbindex or rebuild the index"
                )
            fields["inputs"] = [Input(**row) for row in fields["inputs"]]
            fields["files"] = {name: StoredFile(**row) for name, row in fields["files"].items()}
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StoreError(
                f"{path}: not a kbindex manifest ({error}); copy or build the index again"
            ) from error

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"
