"""Time each keyphrase method end to end in one process, and measure its memory on a 200,000-word document.

python tools/bench/keyphrases.py ../shared/eval/keyphrases/duc2001 --index kb [--peer-python VENV/bin/python]

PyTextRank is timed too, with the index's pipeline, if that Python or this one can import it.
"""

import argparse
import json
import sys
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

from timing import KBINDEX, run

from kbengine import Analysed, Engine, extract_keyphrases_many
from kbengine.evaluation.sets import read_keyphrases
from kbengine.keyphrases import METHODS, STANDALONE_METHODS

LONG_WORDS = 200_000
WARMING = 5  # documents that load the pipeline and the kernels before the clock starts

PEER = """
import json, sys, time, pytextrank, spacy
nlp, texts = spacy.load(sys.argv[1]), json.load(open(sys.argv[2]))
nlp.add_pipe("textrank")
for batch in (texts[:int(sys.argv[3])], texts):
    started = time.perf_counter()
    found = [doc._.phrases[:10] for doc in nlp.pipe(batch, batch_size=8)]
assert any(found)
print(time.perf_counter() - started)
"""


def seconds_of(extract, texts: list[str]) -> float:
    for batch in (texts[:WARMING], texts):
        started = time.perf_counter()
        if not all(isinstance(outcome, Analysed) for outcome in extract(batch)):
            sys.exit("a document failed")
    return time.perf_counter() - started


def child_seconds(index: str, method: str, way: str, file: str) -> float:
    with Engine.open(index) as engine:
        extract = engine.keyphrases_many
        if way == "alone":
            extract = partial(extract_keyphrases_many, pipeline=str(engine.index.pipeline))
        return seconds_of(partial(extract, method=method), json.loads(Path(file).read_text()))


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--index", default="kb")
    parser.add_argument("--method", action="append", choices=METHODS, metavar="M")
    parser.add_argument("--documents", type=int, help="time only so many")
    parser.add_argument("--peer-python", default=sys.executable if find_spec("pytextrank") else None)
    options = parser.parse_args()

    every = [record.text for record in read_keyphrases(options.folder, None).records]
    texts, short, long = every[: options.documents], scratch / "texts.json", scratch / "long.txt"
    words = sum(len(text.split()) for text in texts)
    short.write_text(json.dumps(texts))
    long.write_text(" ".join(islice(cycle(" ".join(every).split()), LONG_WORDS)), "utf-8")
    print(f"{len(texts)} documents, {words:,} words; rates are words a second")

    peer = None
    if options.peer_python:
        pipeline = Engine.open(options.index).index.pipeline
        printed = run(options.peer_python, "-c", PEER, pipeline, short, WARMING).output
        peer = words / float(printed.split()[-1])  # PyTextRank prints a path when it is imported
        print(f"PyTextRank   {peer:7,.0f}")

    def rate(method: str, way: str) -> str:
        """In a fresh process, so that no method finds the caches that another filled."""
        speed = words / float(
            run(sys.executable, __file__, "child", options.index, method, way, short).output
        )
        return f"{speed:7,.0f}" + (f" ({speed / peer:.1f} x)" if peer else "")

    for method in options.method or [name for name in METHODS if "-" not in name]:
        whole = run(KBINDEX, "keyphrases", long, "--method", method, "--index", options.index, "--json")
        alone = f"; with no index {rate(method, 'alone')}" if method in STANDALONE_METHODS else ""
        print(
            f"{method:12} {rate(method, 'indexed')}; {LONG_WORDS:,} words in {whole.seconds:.1f} s "
            f"and {whole.peak_mb:,.0f} MB{alone}",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["child"]:
        print(child_seconds(*sys.argv[2:]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder))
