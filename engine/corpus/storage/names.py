"""The extra and blocked names that a corpus was analysed with, which it keeps for all later work."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from kbindex import Index
from kbindex.errors import CorpusError, UnknownEntityError
from kbindex.store.overlay import PortableOverlay
from kbindex.util.files import replace_durably

from ...relatedness.caching import cached_on_owner
from .header import Header

NAMES = "names.json"


@cached_on_owner
def _last_overlaid(index: Index) -> dict[Header, Index]:
    """The index with the names of the corpus that it last served. Those are slow to load for each query."""
    return {}


def keep_names(folder: Path, index: Index) -> None:
    if index.overlay and not (folder / NAMES).exists():
        unfinished = folder / f".{NAMES}.next"
        unfinished.write_text(json.dumps(asdict(PortableOverlay.of(index))))
        replace_durably(unfinished, folder / NAMES)


def with_kept_names(root: Path, header: Header, index: Index) -> Index:
    """The index with the corpus's names if it brings none, and with its blocks if it brings none."""
    if header.overlay in (None, index.fingerprint):
        return index
    last = _last_overlaid(index)
    if (named := last.get(header)) is not None:
        return named
    path = root / header.data / NAMES
    try:
        kept = PortableOverlay(**json.loads(path.read_bytes()))
    except FileNotFoundError:  # version 0.2.0 kept only their fingerprint
        return index
    except (ValueError, TypeError) as error:
        raise CorpusError(f"{path}: damaged; delete it, and give `names=` and `block=` again") from error
    given = PortableOverlay.of(index)
    if given.names:
        kept = replace(kept, concepts=given.concepts, names=given.names)
    if given.blocked:
        kept = replace(kept, blocked=given.blocked)
    try:
        named = Index(index.folder, index.manifest, kept.over(index), index.data)
    except UnknownEntityError as error:
        raise CorpusError(f"{root}: {error}; give corrected tables to `kbindex corpus reindex`") from error
    last.clear()
    last[header] = named
    return named


def matching(root: Path, header: Header, index: Index) -> Index:
    """The index that a corpus was analysed with, names and all. Any other is refused."""
    if header.index == index.manifest.fingerprint:
        index = with_kept_names(root, header, index)
    header.check(root, index)
    return index
