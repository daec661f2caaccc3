"""Which index a server answers from, as builds replace it and its corpus is reindexed."""

import logging
from dataclasses import dataclass
from pathlib import Path

from kbindex.errors import KbindexError
from kbindex.store.index import Index, index_folder
from kbindex.store.manifest import MANIFEST

from ...corpus.storage.header import HEADER
from ...corpus.storage.names import matching
from ...corpus.storage.snapshot import reading
from .settings import Settings

# /health shows these to anyone, so they name no folder.
_UNUSABLE_INDEX = "the index on disk cannot be opened, so the earlier one answers; see the server's log"
_CORPUS_BEHIND = "search uses the earlier index, which the corpus belongs to; run `kbindex corpus reindex`"
_UNUSABLE_CORPUS = "search fails, as the corpus cannot be used with the index; see the server's log"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Indexes:
    """What workers answer from. Holding it keeps the data on disk for those that start later."""

    main: Index
    of_corpus: Index  # an earlier one, from a rebuild until the corpus is reindexed


class Follower:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._manifest = index_folder(settings.index) / MANIFEST
        self._header = None if settings.corpus is None else Path(settings.corpus, HEADER)
        self._seen: tuple[object, object] = None, None
        self.indexes: Indexes | None = None
        self.index_error: Exception | None = None
        self.corpus_error: Exception | None = None

    @property
    def problems(self) -> list[str]:
        """Each with its fix."""
        problems = [_UNUSABLE_INDEX] if self.index_error else []
        if self.corpus_error:
            problems.append(_UNUSABLE_CORPUS)
        elif self.indexes and self.indexes.of_corpus is not self.indexes.main:
            problems.append(_CORPUS_BEHIND)
        return problems

    def is_behind(self) -> bool:
        """Cheap enough to ask before each query."""
        return self._seen != self._stamps()

    def catch_up(self) -> None:
        """Take the index and the corpus as they are now. What cannot be used changes nothing."""
        stamps, before, earlier = self._stamps(), self.problems, self.indexes
        main = earlier.main if earlier else None
        if main is None or stamps[0] != self._seen[0] or self.index_error:
            opened = self._open()
            main = main if opened is None else opened
        if main is not None:
            known = [main, earlier.of_corpus, earlier.main] if earlier else [main]
            of_corpus = self._of_corpus(known) or (earlier.of_corpus if earlier else main)
            if Indexes(main, of_corpus) != earlier:
                self.indexes = Indexes(main, of_corpus)
        self._seen = stamps
        if earlier and self.problems != before:
            for problem in filter(None, (self.index_error, self.corpus_error, *self.problems)):
                _log.warning("%s", problem)

    def _open(self) -> Index | None:
        settings = self._settings
        try:
            index = Index.open(settings.index, names=settings.names, block=settings.block)
        except Exception as error:  # whatever is wrong with it, the earlier index goes on answering
            self.index_error = error.with_traceback(None)
            return None
        self.index_error = None
        return index

    def _of_corpus(self, known: list[Index]) -> Index | None:
        """The newest index that the corpus was analysed with."""
        self.corpus_error = None
        if self._settings.corpus is None:
            return known[0]
        root = Path(self._settings.corpus)
        try:
            with reading(root) as snapshot:
                header = snapshot.header
            built_on = [index for index in known if index.manifest.fingerprint == header.index]
            index = next((each for each in built_on if each.fingerprint == header.overlay), None)
            if index is None:
                index = (built_on or known)[0]
            matching(root, header, index)
        except (KbindexError, OSError) as error:
            self.corpus_error = error.with_traceback(None)
            return None
        return index

    def _stamps(self) -> tuple[object, object]:
        return _stamp(self._manifest), self._header and _stamp(self._header)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
