"""The checksums that hosts publish: Wikimedia's lists, and the Databus's JSON-LD."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

_ALGORITHMS = {40: "sha1", 64: "sha256"}  # by the number of digits
_LINE = re.compile(r"^([0-9a-f]{40}|[0-9a-f]{64}) [ *](?:\./)?(\S+)\s*$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Checksum:
    """A published SHA-1 or SHA-256."""

    digits: str

    @property
    def algorithm(self) -> str:
        return _ALGORITHMS[len(self.digits)]

    def matches(self, path: Path) -> bool:
        with path.open("rb") as file:
            return hashlib.file_digest(file, self.algorithm).hexdigest() == self.digits


def parse_checksums(text: str) -> dict[str, Checksum]:
    """The checksums in a list or a JSON-LD document, by file name."""
    found = {name: Checksum(digits) for digits, name in _LINE.findall(text)}

    def note(node: dict[str, Any]) -> None:
        fields = {re.split("[:#]", key)[-1]: str(value) for key, value in node.items()}
        digits = fields.get("sha256sum") or fields.get("sha256") or fields.get("checksum") or ""
        if "downloadURL" in fields and re.fullmatch("[0-9a-f]{64}", digits):
            found[unquote(fields["downloadURL"].rpartition("/")[2])] = Checksum(digits)

    with suppress(ValueError):  # it is a list
        json.loads(text, object_hook=note)
    return found
