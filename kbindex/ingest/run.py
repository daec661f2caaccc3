"""`build`: survey the dumps, read each once, run the stages, and publish the result."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from ..errors import DumpError
from ..readers.records import DumpFile, ReadOptions, RecordKind
from ..readers.survey import Survey, survey
from ..store.encoders import choose_encoder, files_in, needed_files
from ..store.index import ENCODER, PIPELINE, IndexPath, index_folder
from ..store.manifest import Input, Manifest
from ..store.publish import checksums, fingerprint, publish
from ..store.sentence_encoder import Encoder
from .budget import Budget
from .categories import index_categories
from .classes import index_classes
from .concepts import label_concepts
from .descriptions import index_descriptions
from .facts import index_facts
from .graph import index_graph
from .labels import index_labels
from .link_probability import estimate_link_probability
from .links import index_links
from .name_keys import index_name_keys
from .pages import number_pages
from .pipeline import PipelineChoice, choose_pipeline
from .preflight import (
    require_all_shards,
    require_filled,
    require_room,
    require_room_for_stages,
    require_whole_inputs,
)
from .progress import Bars
from .senses import index_senses
from .spill import segments_in, spill
from .stage import BuildState, Output, Report
from .terms import index_terms
from .workspace import Workspace, finished, once, size_of, workspace

Stage = Callable[[BuildState, Output], Report]
Dump = str | os.PathLike[str]

STAGES: dict[str, tuple[str, Stage]] = {
    "pages": ("Numbering pages", number_pages),
    "concepts": ("Labelling concepts", label_concepts),
    "labels": ("Encoding concepts", index_labels),
    "facts": ("Gathering facts", index_facts),
    "classes": ("Closing types", index_classes),
    "graph": ("Loading the SPARQL store", index_graph),
    "categories": ("Ordering categories", index_categories),
    "descriptions": ("Describing entities", index_descriptions),
    "links": ("Inverting links", index_links),
    "terms": ("Weighing terms", index_terms),
    "senses": ("Gathering names", index_senses),
    "keys": ("Indexing names", index_name_keys),
    "probability": ("Counting names in text", estimate_link_probability),
}
# No other stage reads the output of these, so they run in the background.
_BACKGROUND = ("labels", "graph", "categories", "descriptions", "terms", "keys")


def build(
    dumps: Dump | Iterable[Dump],
    index: IndexPath = None,
    *,
    partial: bool = False,
    pipeline: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    memory: str | int = "6GB",
    progress: bool = False,
) -> Manifest:
    r"""Build an index from dump files or folders of them.

    An index that is already there stays whole until the new one is. An interrupted build resumes when it
    is run again.

    Args:
        dumps: The path of a dump file or of a folder of them, or several such paths.
        index: The index's folder. By default `$KBINDEX`, else `./kb`.
        partial: Whether the dumps are excerpts, so that a link to a missing page still makes an entity.
        pipeline: A spaCy pipeline's name or folder, or `blank:xx` for no model. By default it is chosen
            by the language of the dumps.
        encoder: A sentence encoder's name or folder, or `none`. An English build takes `all-MiniLM-L6-v2` by
            default, if that has been fetched.
        memory: The memory to work within, as a size such as `6GB` or a number of bytes.
        progress: Whether to show progress bars.

    Returns:
        The new index's manifest, with its counts, inputs and fingerprint.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("products.csv").write_text("name\nRoad Runner\nRocket Skates\n")
        >>> kbindex.build("products.csv", "kb-products", pipeline="blank:en").counts["concepts"]
        2
    """
    budget = Budget.parse(memory)
    paths = [Path(dump) for dump in ([dumps] if isinstance(dumps, str | os.PathLike) else dumps)]
    found = survey(paths)
    require_whole_inputs(paths, found.ignored)
    if not partial:
        require_all_shards(source.path for source in found.sources)
    chosen = choose_pipeline(pipeline, found.language)
    if not any(source.language for source in found.sources):  # a vocabulary alone may hold many
        found = replace(found, language=chosen.language)
    model = choose_encoder(None if encoder is None else os.fspath(encoder), found.language)
    if model:
        Encoder(model).check()  # so that no build ends with an encoder that queries cannot use
    target = index_folder(index).resolve()
    bars = Bars(progress)
    with workspace(target) as work:
        return _Build(found, chosen, model, partial, budget, work, bars).run(target)


class _Build:
    def __init__(
        self,
        found: Survey,
        pipeline: PipelineChoice,
        encoder: Path | None,
        partial: bool,
        budget: Budget,
        work: Workspace,
        bars: Bars,
    ) -> None:
        self.found, self.pipeline, self.encoder, self.partial = found, pipeline, encoder, partial
        self.budget, self.work, self.bars = budget, work, bars
        self.stamps = {source.path: _stamps(source) for source in found.sources}
        self.reads = [
            work.place(
                "read", (partial, found.language, source.wiki, sorted(source.kinds), self.stamps[source.path])
            )
            for source in found.sources
        ]
        self.places = {name: work.place(name, (self.reads, pipeline.name)) for name in STAGES}
        self.places["labels"] = work.place("labels", (self.reads, pipeline.name, str(encoder)))
        self.stopped = False
        self.data = work.folder / "data"

    def run(self, target: Path) -> Manifest:
        self._resume()
        with self.bars.display:
            return self._build(target)

    def _resume(self) -> None:
        """Keep the steps that an earlier run finished, and see that there is room for the others."""
        reads = [place for place in self.reads if finished(place)]
        stages = []
        for name, place in self.places.items() if reads == self.reads else ():
            if finished(place):
                stages.append(place)
            elif name not in _BACKGROUND:
                break  # later stages rest on this one's scratch files
        self.work.keep_only(reads + stages)
        sources = self.found.sources
        unread = [source for source, place in zip(sources, self.reads, strict=True) if place not in reads]
        require_room(self.work.folder.parent, unread)
        if reads:
            self.bars.say(
                f"Resuming: {len(reads)} of {len(sources)} files are already read, "
                f"and {len(stages)} of {len(STAGES)} stages done."
            )

    def _build(self, target: Path) -> Manifest:
        inputs, stop_words = self._read_all()
        for source in self.found.sources:
            source.release()
        segments = [segment for place in self.reads for segment in segments_in(place)]
        state = BuildState(
            self.found.language,
            self.partial,
            self.budget,
            inputs,
            segments,
            stop_words,
            self._check,
            self.encoder,
        )
        require_room_for_stages(self.work.folder.parent, state, size_of(list(self.places.values())))
        reports = self._run_stages(state)
        require_filled(state)
        with self.bars.bar("Sealing"):
            self._assemble(state)
            files = checksums(self.data)
            manifest = Manifest(
                fingerprint=fingerprint(files, state.language, self.pipeline.name),
                data=self.data.name,
                language=state.language,
                pipeline=self.pipeline.name,
                partial=self.partial,
                counts=dict(sorted(state.counts.items())),
                inputs=inputs,
                ignored={path.name: reason for path, reason in self.found.ignored.items()},
                notes=self.found.notes(inputs) + [note for report in reports for note in report.notes],
                files=files,
            )
            return publish(self.data, manifest, target)

    def _read_all(self) -> tuple[list[Input], list[str]]:
        """Two files at a time, as each has steps that only one core can take; spaCy loads meanwhile."""
        # A vocabulary is held whole, and may take all the memory.
        alone = any(RecordKind.CONCEPTS in source.kinds for source in self.found.sources)
        with self._threads(2 if self.budget.roomy and not alone else 1) as pool:
            reads = [
                pool.submit(self._read, *pair) for pair in zip(self.found.sources, self.reads, strict=True)
            ]
            stop_words = self.pipeline.stop_words()
            for read in as_completed(reads):
                read.result()  # the first failure stops the others
            return [read.result() for read in reads], stop_words

    def _read(self, source: DumpFile, place: Path) -> Input:
        with self.bars.bar(f"Reading {source.path.name}", source.path.stat().st_size) as move_bar:

            def advance(done: int) -> None:
                self._check()
                move_bar(done)

            def step() -> dict[str, object]:
                options = ReadOptions(self.partial, advance=advance, language=self.found.language)
                read = spill(source, place, options, self.budget)
                if _stamps(source) != self.stamps[source.path]:
                    raise DumpError(f"{source.path}: changed while it was read; build again once it is whole")
                return asdict(read)

            return Input(**once(place, step))

    @contextmanager
    def _threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """Threads that give up at their next batch after an error or Ctrl-C."""
        with ThreadPoolExecutor(count) as pool:
            try:
                yield pool
            except BaseException:
                self.stopped = True
                pool.shutdown(cancel_futures=True)
                raise

    def _check(self) -> None:
        if self.stopped:
            raise CancelledError

    def _run_stages(self, state: BuildState) -> list[Report]:
        with self._threads(1) as aside:
            reports = {}
            running: dict[str, Future[Report]] = {}
            for name in STAGES:
                for future in filter(Future.done, running.values()):
                    future.result()  # a failure stops the build now, not at its end
                if name in _BACKGROUND and self.budget.roomy:
                    running[name] = aside.submit(self._run_stage, state, name)
                else:
                    reports[name] = self._run_stage(state, name)
            # This thread is free now, so it takes over the stages that have not started.
            for name, future in reversed(running.items()):
                reports[name] = self._run_stage(state, name) if future.cancel() else future.result()
            return [reports[name] for name in STAGES]

    def _run_stage(self, state: BuildState, name: str) -> Report:
        description, stage = STAGES[name]
        output = Output(self.places[name])

        def step() -> dict[str, object]:
            output.index.mkdir()
            output.scratch.mkdir()
            return asdict(stage(state, output))

        with self.bars.bar(description):
            report = Report(**once(output.folder, step))
        state.outputs[name] = output
        state.counts.update(report.counts)
        return report

    def _assemble(self, state: BuildState) -> None:
        for output in state.outputs.values():
            for path in [path for path in output.index.rglob("*") if path.is_file()]:
                moved = self.data / path.relative_to(output.index)
                moved.parent.mkdir(parents=True, exist_ok=True)
                path.rename(moved)
        if self.pipeline.folder:
            shutil.copytree(self.pipeline.folder, self.data / PIPELINE, copy_function=shutil.copyfile)
        if self.encoder:
            for name in needed_files(self.encoder.name, files_in(self.encoder)):
                copy = self.data / ENCODER / re.sub(r"[^\w-]+", "-", self.encoder.name) / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.encoder / name, copy)


def _stamps(source: DumpFile) -> list[tuple[str, int, int, int]]:
    statuses = {str(path): path.stat() for path in (source.path, *source.companions)}
    return [
        (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses.items()
    ]
