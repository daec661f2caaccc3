"""For `dask-namespaces`: both workers must work, and their corpus must equal one made in a single process."""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from distributed import Client, get_task_stream

from kbengine.corpus.storage.snapshot import reading
from kbengine.corpus.storage.table import AnalysisTable

DOCUMENTS, NAMESPACE = 400, "/proc/self/ns/net"


def add(corpus: str, index: str, *where: str) -> None:
    subprocess.run(
        ["kbindex", "corpus", "add", "in.jsonl", "--corpus", corpus, "--index", index, *where], check=True
    )


def stored(corpus: str) -> list[object]:
    with reading(Path(corpus)) as snapshot:
        rows = snapshot.live_rows()
        packed = snapshot.packed_analyses(rows)
        assert len(rows) == DOCUMENTS, f"{corpus} has {len(rows)} documents"
        assert AnalysisTable(packed).passages.values.any(), f"{corpus} has no vectors of an encoder"
        return [snapshot.records(rows), packed]


def main(scheduler: str, index: str, sample: str) -> None:
    texts = [json.loads(line)["text"] for line in Path(sample).read_text(encoding="utf-8").splitlines()]
    sentences, chance = [each.rstrip(".") for text in texts for each in text.split(". ")], random.Random(0)
    with Path("in.jsonl").open("w") as lines:
        for number in range(DOCUMENTS):
            text = ". ".join(chance.sample(sentences, 4)) + "."
            print(json.dumps({"id": number, "text": text, "year": 2000 + number % 20}), file=lines)
    add("local", index, "--workers", "1")  # first, so that the workers need not both compile
    with Client(scheduler, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
        namespaces = {os.readlink(NAMESPACE), *client.run(os.readlink, NAMESPACE).values()}  # noqa: PTH115
        assert len(namespaces) == 3, f"the client and the workers share namespaces: {namespaces}"
        with get_task_stream(client) as stream:
            add("cluster", index, "--scheduler", scheduler)
    done = [task for task in stream.data if task["key"].startswith("call") and task["status"] == "OK"]
    batches = Counter(task["worker"] for task in done)
    assert len(batches) == 2, f"the batches of each worker: {batches}"
    assert stored("cluster") == stored("local"), "the corpora differ"
    sys.stdout.write(f"The corpora are equal, byte for byte. The batches of each worker: {dict(batches)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
