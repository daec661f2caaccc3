"""A trained model on disk: one NumPy archive of plain arrays and JSON, which is replaced in one step.

Subjects are named by URI, so a model outlives the index that it was trained with.
"""

import json
import os
import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError, UnknownEntityError
from kbindex.store.index import ENCODER
from kbindex.util.arrays import Array, Ragged, offsets_of
from kbindex.util.files import replace_durably

from .catalogue import Catalogue, Postings

FILE, FORMAT = "subjects.npz", 1
_LEAST_KNOWN = 0.2  # of a model's assignments; an index with fewer holds another vocabulary
_RETRAIN = "run `kbindex train-subjects` to make it"


@dataclass(frozen=True, slots=True)
class Model:
    about: dict[str, Any]  # the vocabulary, encoder and language, the records' ids and titles, the rankers
    entities: Array  # of each of `about["uris"]`, in the index that it was trained with
    assigned: Ragged  # each record's subjects, as positions among those
    counts: Array  # for each of those: the records that name it, and how many of them have it
    postings: Postings
    vectors: Array

    def catalogue(self, index: Index, folder: Path) -> Catalogue:
        """With its subjects as this index has them: replaced if they were retired, and dropped if gone."""
        entities = self.entities
        if index.fingerprint != self.about["index"]:
            found = (assignable_entity(index, uri) for uri in self.about["uris"])
            entities = np.array([-1 if entity is None else entity for entity in found], np.int64)
        subjects = entities[self.assigned.values]
        if np.mean(subjects >= 0) < _LEAST_KNOWN:
            example = self.about["uris"][self.assigned.values[subjects.argmin()]]
            raise QueryError(
                f"{folder}: was trained on another vocabulary ({', '.join(self.about['vocabulary'])}), whose "
                f"subjects, such as {example}, {index.folder} lacks; use that one's index, or train again"
            )
        pairs = np.unique((self.assigned.rows() * len(index) + subjects)[subjects >= 0])
        records, subjects = np.divmod(pairs, len(index))
        assigned = Ragged(offsets_of(np.bincount(records, minlength=len(self.assigned))), subjects)
        named, which = np.unique(entities, return_inverse=True)
        counts = np.zeros((len(named), 2), np.int64)
        np.add.at(counts, which, self.counts)
        return Catalogue(assigned, named, counts, self.postings, self.vectors)

    def save(self, folder: Path) -> None:
        arrays = {
            "about": np.frombuffer(json.dumps({"format": FORMAT, **self.about}).encode(), np.uint8),
            "entities": self.entities,
            "assigned_offsets": self.assigned.offsets,
            "assigned": self.assigned.values,
            "counts": self.counts,
            "vectors": self.vectors,
        } | {each.name: getattr(self.postings, each.name) for each in fields(Postings)}
        with TemporaryDirectory(prefix=".training-", dir=folder) as scratch:
            np.savez(Path(scratch) / FILE, allow_pickle=False, **arrays)
            replace_durably(Path(scratch) / FILE, folder / FILE)


def stamp_of(folder: Path) -> tuple[int, int, int]:
    """What changes when a model is trained again."""
    try:
        status = os.stat(folder / FILE)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        raise QueryError(f"{folder}: holds no subject model; check `model=`, or {_RETRAIN}") from None
    return status.st_ino, status.st_size, status.st_mtime_ns


def load(folder: Path) -> Model:
    try:
        with (folder / FILE).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            about = json.loads(stored["about"].tobytes())
            if about["format"] != FORMAT:
                raise QueryError(f"{folder}: is a model of another version of kbindex; {_RETRAIN} anew")
            assigned = Ragged(stored["assigned_offsets"], stored["assigned"])
            postings = Postings(*(stored[each.name] for each in fields(Postings)))
            return Model(about, stored["entities"], assigned, stored["counts"], postings, stored["vectors"])
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise QueryError(f"{folder / FILE}: is damaged; copy it again, or {_RETRAIN} anew") from error


def encoder_of(index: Index) -> str:
    """What tells this index's encoder from any other."""
    files = index.manifest.files.items()
    return " ".join(file.sha256 for name, file in files if name.startswith(ENCODER) and ".onnx" in name)


def assignable_entity(index: Index, subject: str) -> int | None:
    """The entity that a URI or a label stands for today, if that may be a subject."""
    try:
        entity = index.identify(subject)
    except UnknownEntityError:  # the label of several concepts
        return None
    return entity if entity is not None and index.assignable[entity] else None
