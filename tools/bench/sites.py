"""What a run works on: its options and folders, the indexes, and the inputs that suit each index."""

import random
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from pathlib import Path

from xopen import xopen

import kbindex
from kbengine import Engine, Record, read_documents
from kbengine.relatedness.naming import entity_named
from kbindex.errors import AmbiguousNameError

from ..generate_dumps import FewArticles, generate
from .processes import KBINDEX, Server, run, serving

DEMO = Path(__file__).parents[2] / "dumps" / "sample"
TAGGER, BLANK, LARGE, CATEGORIES, NO_INDEX = "tagger", "blank", "large", "categories", "no index"
ENCODER = "encoder"  # the sample with the tagger and all-MiniLM-L6-v2; no other index has an encoder
WORDS = 80  # in a short document, as in LP50's
REAL_TEXTS = [
    f"eval/{name}/documents.jsonl" for name in ("clustering/bbc", "retrieval/cisi", "keyphrases/duc2001")
]
ABSTRACTS, SEARCHED = 60_000, 5000


class MissingError(Exception):
    """A row needs something that this run was not given."""


def existing(path: Path) -> Path:
    if not path.exists():
        raise MissingError(f"there is no {path}")
    return path


@dataclass(eq=False)
class Bench:
    """A run's options, as `--help` describes them, and what it has made or started."""

    work: Path
    scratch: Path
    shared: Path
    sample: Path
    ready: dict[str, Path]
    texts: Path | None
    peers: Path | None
    model: str
    large: float
    scale: float
    seed: int
    full: bool
    running: ExitStack = field(default_factory=ExitStack)
    _numbers: Iterator[int] = field(default_factory=count)

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def fresh(self, suffix: str = "") -> Path:
        """A new path, which lasts until `sweep`."""
        (self.scratch / "fresh").mkdir(exist_ok=True)
        return self.scratch / "fresh" / f"{next(self._numbers)}{suffix}"

    def sweep(self) -> None:
        shutil.rmtree(self.scratch / "fresh", ignore_errors=True)

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder that was given ready, or else is made once and kept for later runs."""
        folder = self.ready.get(name, self.work / name)
        if name not in self.ready and not folder.exists():
            make(unfinished := self.fresh())
            unfinished.rename(folder)
        return folder

    def release(self, share: float) -> Path:
        """Generated dumps of this share of English DBpedia's size."""
        return self.kept(f"release-{share:g}", lambda folder: generate(folder, share))


class Pool:
    """Hands out no item twice until nine tenths have been used, so that no cache has seen an input."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items, self._used = items, set[int]()

    def draw(self, rng: random.Random) -> str:
        if len(self._used) >= 0.9 * len(self.items):
            self._used.clear()
        while (position := rng.randrange(len(self.items))) in self._used:
            pass
        self._used.add(position)
        return self.items[position]


def abstracts(dumps: Path) -> list[str]:
    with xopen(next(existing(dumps).glob("long_abstracts*")), "rt", threads=0) as lines:
        quoted = (re.search(r'"(.+)"', line) for line in islice(lines, ABSTRACTS))
        return [found[1].replace('\\"', '"') for found in quoted if found]


class Site:
    """An index, with texts and entities that it knows. Each part is made when a row first needs it."""

    def __init__(self, bench: Bench, label: str) -> None:
        self.bench, self.label, self.rng = bench, label, random.Random()
        self.running = bench.running.enter_context(ExitStack())
        self.peer_seconds: dict[object, float | None] = {}

    def named(self, *parts: str) -> str:
        """The name of a row on this index."""
        return " / ".join(part for part in (*parts, self.label) if part not in ("", NO_INDEX))

    def begin(self, name: str) -> None:
        """Start a row with a new engine, whose caches are empty, and with inputs that go by its name."""
        self.rng.seed(f"{self.bench.seed} {name}")
        if engine := vars(self).pop("engine", None):
            engine.close()

    @cached_property
    def dumps(self) -> Path:
        if self.label == CATEGORIES:
            return self.bench.kept("categories-dumps", FewArticles().write)
        return self.bench.release(self.bench.large) if self.label == LARGE else existing(self.bench.sample)

    @cached_property
    def folder(self) -> Path:
        def build(index: Path) -> None:
            pipeline = "blank:en" if self.label == BLANK else "en_core_web_sm"
            encoder = "all-MiniLM-L6-v2" if self.label == ENCODER else "none"
            run(KBINDEX, "build", self.dumps, "--index", index, "--pipeline", pipeline, "--encoder", encoder)

        folder = self.bench.kept(f"large-{self.bench.large:g}" if self.label == LARGE else self.label, build)
        kbindex.verify(folder)  # reads every file, so that the first rows do not pay for the disk
        return folder

    @cached_property
    def engine(self) -> Engine:
        return Engine.open(self.folder)

    @cached_property
    def texts(self) -> Pool:
        if self.label == CATEGORIES:
            return Pool(FewArticles().texts(1000))
        real = [path for name in REAL_TEXTS if (path := self.bench.shared / name).exists()]
        if (files := self.bench.texts or real) and self.label != LARGE:  # whose names are all made up
            return Pool([getattr(record, "text", "") for record in read_documents(files)])
        return Pool(abstracts(self.dumps))

    @cached_property
    def entities(self) -> Pool:
        """Those that texts mention, among which hubs are likelier than in the whole index."""
        with Engine.open(self.folder) as engine:
            texts = self.texts.items[: self.bench.scaled(600) + 10]
            linked = {mention.entity for text in texts for mention in engine.link(text)}
            accepted = []
            for title in sorted(filter(None, linked)):
                with suppress(AmbiguousNameError):  # a title with no page may be refused as a typed name
                    entity_named(engine.index, title)
                    accepted.append(title)
        return Pool(accepted)

    def cut(self, documents: int, words: int = WORDS, rng: random.Random | None = None) -> list[str]:
        """New documents of so many words each."""
        stream: list[str] = []
        texts = []
        for _ in range(documents):
            while len(stream) < words:
                stream += self.texts.draw(rng or self.rng).split()
            texts.append(" ".join(stream[:words]))
            del stream[:words]
        return texts

    def store(self, texts: Sequence[str], folder: Path) -> Path:
        with Engine.open(self.folder) as engine:
            engine.corpus(folder).add(numbered(texts), workers=None)
        return folder

    @cached_property
    def stored_texts(self) -> list[str]:
        size = self.bench.scaled(
            SEARCHED // 5 if self.label == LARGE else SEARCHED
        )  # where linking is slower
        return self.cut(size, rng=random.Random(self.bench.seed))

    @cached_property
    def corpus(self) -> Path:
        return self.store(self.stored_texts, self.bench.scratch / f"corpus-{self.label}")

    @cached_property
    def server(self) -> Server:
        """With one worker, so that one call warms it."""
        options = ("--workers", 1, "--time-limit", 3600, "--corpus", self.corpus)
        return self.running.enter_context(serving(self.folder, *options))


def numbered(texts: Sequence[str]) -> list[Record]:
    return [Record(str(number), text) for number, text in enumerate(texts)]
