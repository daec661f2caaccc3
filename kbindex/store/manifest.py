"""`manifest.json`: what an index holds and what it was built from."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..errors import StoreError

FORMAT_VERSION = 2  # it only adds files to version 1, such as an encoder, so both are read alike
MANIFEST, NEXT_MANIFEST = "manifest.json", ".manifest.json.next"
DATA_FOLDER = re.compile(r"data-[0-9a-f]{16}(-again[0-9]*)?")

# Not `.` or `..`, nor anything that Windows would take for them, for a drive or for a separator.
_PATH_PART = re.compile(r"[^\\:\x00-\x1f]*[^\\:\x00-\x1f. ]")


@dataclass(frozen=True, slots=True)
class Input:
    """A file that the build read."""

    name: str
    sha256: str
    size: int
    rows: dict[str, int]  # by kind of record
    bad_lines: int
    bad_samples: list[str]
    dangling_ids: int = 0  # rows that name an id that its own table lacks
    date: str | None = None  # of the dump, where it is known


@dataclass(frozen=True, slots=True)
class StoredFile:
    """A file of the index."""

    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Manifest:
    """The record of one index."""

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
    def read(cls, folder: Path, argument: str = "path") -> Self:
        """The manifest of the index in a folder. An error names the `argument` that gave the folder."""
        path = folder / MANIFEST
        if not path.is_file():
            raise StoreError(
                f"{folder}: no index here; make one with `kbindex build DUMPS`, "
                f"or name yours with `{argument}=`"
            )
        return cls.parse(path.read_bytes(), path)

    @classmethod
    def parse(cls, content: bytes, path: Path) -> Self:
        """`path` is where the content came from, for errors to name."""
        try:
            fields = json.loads(content)
            if fields["format_version"] not in range(1, FORMAT_VERSION + 1):
                raise StoreError(
                    f"{path}: format version {fields['format_version']} is unknown to this kbindex, "
                    f"which reads up to {FORMAT_VERSION}; upgrade kbindex or rebuild the index"
                )
            fields["inputs"] = [Input(**row) for row in fields["inputs"]]
            fields["files"] = {name: StoredFile(**row) for name, row in fields["files"].items()}
            fields.pop("sha256", None)
            manifest = cls(**fields)
            manifest._check_paths()
            return manifest
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise StoreError(
                f"{path}: not a kbindex manifest ({error}); copy or build the index again"
            ) from error

    def _check_paths(self) -> None:
        """A manifest may come from anyone, and these fields become paths."""
        for folder in (self.data, f"data-{self.fingerprint}"):
            if not DATA_FOLDER.fullmatch(folder):
                raise ValueError(f"{folder!r} is not a data folder of the index")
        for name, file in self.files.items():
            if not all(map(_PATH_PART.fullmatch, name.split("/"))):
                raise ValueError(f"{name!r} is not a path inside the index")
            if not isinstance(file.size, int) or file.size < 0:
                raise ValueError(f"{name!r} has no size")

    @property
    def size(self) -> int:
        """The bytes in all files of the index."""
        return sum(file.size for file in self.files.values())

    def to_json(self) -> str:
        """With a checksum of all other fields, for `verify`."""
        fields = asdict(self)
        checksum = hashlib.sha256(json.dumps(fields).encode()).hexdigest()
        return json.dumps({**fields, "sha256": checksum}, indent=1) + "\n"
