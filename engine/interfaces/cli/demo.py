"""`demo`: the whole path, from dumps to an explained similarity, on the bundled sample."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import which
from textwrap import shorten

import click

import kbindex
from kbindex.errors import BuildError, CorpusError, PipelineError
from kbindex.store.pipelines import home, locate

from ...documents import Record, read_documents
from ...engine import Engine
from ..sample import sample_folder
from ..server.settings import Settings
from .explain import print_explanation
from .output import Failures, say, styled

_TAGGER, _NO_TAGGER = "en_core_web_sm", "blank:en"
_PAIRS = (("mad-cow", "farm-outbreak"), ("hubble", "mars-probe"), ("mad-cow", "hubble"))
_OPENING = 150


@click.command()
def demo() -> None:
    """Build the bundled sample and explain a few similarities."""
    sample = sample_folder()
    folder = home() / "demo"  # never ./kb or $KBINDEX, which are the user's
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BuildError(f"{folder}: {error.strerror}; set KBINDEX_HOME to a writable folder") from error
    pipeline = _pipeline()
    say(styled("Indexing the sample: a small model-written knowledge base in DBpedia's formats.", "bold"))
    counts = kbindex.build([sample], folder, pipeline=pipeline).counts
    held = ", ".join(f"{counts[name]:,} {name}" for name in ("entities", "links", "names"))
    say(f"{held}, in {folder}")
    say()

    texts = sample / "texts.jsonl"
    failures = Failures(as_json=False)
    records = list(failures.without(read_documents(texts)))
    for record in records:
        if any(record.id in pair for pair in _PAIRS):
            say(styled(f"{record.id}: ", "bold"), shorten(record.text, _OPENING, placeholder=" ..."))
    say()
    with Engine.open(folder) as engine:
        for pair in failures.without(engine.similarity_many(records, pairs=_PAIRS, explain=True)):
            print_explanation(pair)
        _store(engine, corpus := folder / "corpus", [*_as_news(records), *_abstracts(engine, sample)])
    failures.exit_if_any()

    say()
    say(styled("To browse these texts and the sample's abstracts in the web page, run:", "bold"))
    say("  ", shlex.join([_program(), "serve", "--corpus", str(corpus), "--index", str(folder)]))
    say(f"and open http://{Settings.host}:{Settings.port}. The server needs the extra `server`.")
    say()
    say(styled("Try next:", "bold"))
    text = "Mad cow disease was found in Britain."
    for arguments in (["link", "--text", text], ["similarity", str(texts)]):
        say("  ", shlex.join([_program(), *arguments, "--index", str(folder)]))


def _as_news(records: list[Record]) -> Iterator[Record]:
    return (Record(record.id, record.text, fields={"source": "News"}) for record in records)


def _abstracts(engine: Engine, sample: Path) -> Iterator[Record]:
    from pyoxigraph import parse

    for triple in parse(path=sample / "long_abstracts_en.ttl"):
        found, text = engine.entity(triple.subject.value), triple.object.value
        fields = {
            "title": found.entity.replace("_", " "),
            "source": "Encyclopedia",
            "class": [*found.types[:1]],
        }
        fields["category"] = [name.replace("_", " ") for name in found.categories]
        yield Record(found.entity, text, fields=fields)


def _store(engine: Engine, folder: Path, records: list[Record]) -> None:
    try:
        engine.corpus(folder).add(records)
    except CorpusError:  # an earlier demo analysed it with another pipeline or version
        engine.corpus(folder).reindex()
        engine.corpus(folder).add(records)


def _pipeline() -> str:
    try:
        locate(_TAGGER)
    except PipelineError:
        say(f"Using {_NO_TAGGER}, as {_TAGGER} is not installed. `kbindex fetch {_TAGGER}` gets it.")
        return _NO_TAGGER
    say(f"Using the spaCy pipeline {_TAGGER}.")
    return _TAGGER


def _program() -> str:
    """How to call kbindex again, even from a virtual environment that was never activated."""
    return sys.argv[0] if not which("kbindex") and which(sys.argv[0]) else "kbindex"
