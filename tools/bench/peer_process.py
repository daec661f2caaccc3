"""Runs in the peers' interpreter, which has no kbindex: reads a job a line, and prints its seconds.

Each peer loads what it needs and returns the call to time. One that is not installed gets `null`.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace as Job
from typing import Any

Call = Callable[[], object]
WARMING, WINDOW = "Dresden lies on the Elbe, a river of central Europe.", 150


@cache
def _textrank(pipeline: str) -> Any:
    import pytextrank  # noqa: F401  (registers the component)
    import spacy

    nlp = spacy.load(pipeline)
    nlp.add_pipe("textrank")
    nlp(WARMING)
    return nlp


def textrank(job: Job) -> Call:
    nlp = _textrank(job.model)
    return lambda: [doc._.phrases[:10] for doc in nlp.pipe(job.items, batch_size=8)]


def yake(job: Job) -> Call:
    from yake import KeywordExtractor

    extract = KeywordExtractor(top=10).extract_keywords
    extract(WARMING)
    return lambda: list(map(extract, job.items))


@cache
def _encoder(model: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        encoder = SentenceTransformer(model, device="cpu", local_files_only=True)
    except OSError as error:
        raise ImportError(model) from error
    encoder.encode([WARMING])
    return encoder


def minilm(job: Job) -> Call:
    """Long texts go in windows, as the model would drop all but their start."""
    encoder, texts = _encoder(job.model), [text.split() for text in job.items]
    windows = [" ".join(words[at : at + WINDOW]) for words in texts for at in range(0, len(words), WINDOW)]
    return lambda: encoder.encode(windows)


def bm25s(job: Job) -> Call:
    from bm25s import BM25, tokenize
    from Stemmer import Stemmer

    options, index = {"stemmer": Stemmer("english"), "show_progress": False}, BM25()
    index.index(tokenize(job.stored, **options), show_progress=False)
    top = min(10, len(job.stored))
    return lambda: [
        index.retrieve(tokenize(text, **options), k=top, show_progress=False) for text in job.items
    ]


def datasketch(job: Job) -> Call:
    from datasketch import MinHash, MinHashLSH

    def find() -> object:
        index = MinHashLSH(num_perm=192, params=(64, 3))
        hashes = MinHash.bulk(
            [re.findall(rb"\w+", text.lower().encode()) for text in job.items], num_perm=192
        )
        for number, each in enumerate(hashes):
            index.insert(number, each)
        return list(map(index.query, hashes))

    return find


def read(job: Job) -> Call:
    import bs4
    import docx
    import openpyxl  # noqa: F401  (pandas would import it while timed)
    import pandas
    import pyarrow.dataset  # noqa: F401
    import pypdf

    readers: dict[str, Callable[[Path], object]] = {
        ".pdf": lambda path: [page.extract_text() for page in pypdf.PdfReader(path).pages],
        ".docx": lambda path: [paragraph.text for paragraph in docx.Document(str(path)).paragraphs],
        ".html": lambda path: bs4.BeautifulSoup(path.read_bytes(), "html.parser").get_text(),
        ".csv": lambda path: pandas.read_csv(path).to_dict("records"),
        ".xlsx": lambda path: pandas.read_excel(path).to_dict("records"),
        ".parquet": lambda path: pandas.read_parquet(path).to_dict("records"),
    }
    return lambda: [readers[path.suffix](path) for path in Path(job.path).iterdir()]


def main() -> None:
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
    answers, sys.stdout = sys.stdout, sys.stderr  # some peers print
    for line in sys.stdin:
        job, seconds = Job(**json.loads(line)), None
        try:
            call = globals()[job.peer](job)
            started = time.perf_counter()
            call()
            seconds = time.perf_counter() - started
        except ImportError as error:
            print(f"The peer {job.peer} is not installed: {error}")
        print(json.dumps(seconds), file=answers, flush=True)


if __name__ == "__main__":
    main()
