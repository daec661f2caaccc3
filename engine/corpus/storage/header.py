"""`corpus.json`: what a corpus was analysed with, and which folder holds it."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from kbindex import Index
from kbindex.errors import CorpusError
from kbindex.util.files import replace_durably

from ...options.text import DEFAULT_LINKER

FORMAT_VERSION = 2  # which adds tables to 1, so that a reader needs no migration
HEADER, NEXT_HEADER = "corpus.json", ".corpus.json.next"
DATA_FOLDER = re.compile(r"documents-[0-9a-f]{12}")
# Change this when a release stores anything else of a text, as with a new linker. 0.2.0 wrote a hash here.
ANALYSIS = "3"


def _short_hash(*content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Header:
    """What a corpus was analysed with."""

    index: str  # its fingerprint
    overlay: str | None  # the fingerprint with extra and blocked names, if there were any
    linker: str
    analysis: str
    format_version: int = field(default=FORMAT_VERSION, compare=False)

    @classmethod
    def of(cls, index: Index) -> Self:
        overlay = index.fingerprint if index.overlay else None
        return cls(index.manifest.fingerprint, overlay, DEFAULT_LINKER, ANALYSIS)

    @property
    def data(self) -> str:
        """Each analysis has a folder of its own, so replacing the header swaps one for another."""
        return f"documents-{_short_hash(self._analysed_with)}"

    @property
    def _analysed_with(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in ("index", "overlay", "linker", "analysis")}

    @classmethod
    def read(cls, root: Path) -> Self:
        path = root / HEADER
        if not path.is_file():
            raise CorpusError(
                f"{root}: no corpus here; check `folder=`, or make one with `kbindex corpus add`"
            )
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields["format_version"]) not in range(1, FORMAT_VERSION + 1):
                raise CorpusError(
                    f"{root}: a corpus of format version {version}, but this kbindex reads up to version "
                    f"{FORMAT_VERSION}; use the kbindex that made it"
                )
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CorpusError(
                f"{path}: damaged, or another program's, so it is left alone; "
                "restore it, or choose another `folder=`"
            ) from error

    def write(self, root: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, **self._analysed_with}
        (root / NEXT_HEADER).write_text(json.dumps(fields, indent=2) + "\n")
        replace_durably(root / NEXT_HEADER, root / HEADER)

    def migrate(self, root: Path) -> None:
        """Do this before the database changes, to keep out older versions, which would drop its fields."""
        if self.format_version < FORMAT_VERSION:
            self.write(root)

    def check(self, root: Path, index: Index) -> None:
        if mismatch := self.mismatch(index):
            raise CorpusError(f"{root}: {mismatch}")

    def mismatch(self, index: Index) -> str | None:
        """Why the stored analysis cannot be read with an index, and the fix."""
        wanted, reindex = self.of(index), "run `kbindex corpus reindex`"
        if self.index != wanted.index:
            return (
                f"analysed with index {self.index}, but {index.folder} is {wanted.index}; "
                f"{reindex}, or give the old index with `path=`"
            )
        if self.overlay != wanted.overlay:
            if self.overlay is None:
                return f"analysed without `names=` and `block=`; drop them, or {reindex} with them"
            if wanted.overlay is None:
                return "analysed with `names=` or `block=`, of which it has no copy yet; give the same files"
            return f"analysed with other `names=` or `block=`; give the same files, or {reindex} with these"
        return None

    @property
    def is_outdated(self) -> bool:
        """Whether another version of kbindex analysed it. It can be read, and `add` brings it up to date."""
        return self.analysis != ANALYSIS
