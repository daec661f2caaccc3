"""Clustering beside BERTopic with the same encoder, in purity, outliers and CPU seconds.

    python -m tools.bench.clusters DOCUMENTS.jsonl --index DIR --peers PYTHON

Each line of the file has a `text` and a `label`. The index needs the encoder all-MiniLM-L6-v2. Each tool
starts in a new process with one thread for its sums. BERTopic has its default settings, with UMAP seeded.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.metrics import normalized_mutual_info_score

from .processes import KBINDEX, run_for_output
from .rows import Row, figure, table

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
OURS = """
import json, sys
from kbengine import Engine

clusters = Engine.open(sys.argv[1]).corpus(sys.argv[2]).clusters(count=int(sys.argv[3]) or None)
print(json.dumps([(at, each.cluster) for each in clusters for at in each.documents]))
"""
# It runs in the peers' environment. Its clock counts imports and compiling, as ours does.
PEER = """
import json, sys, time
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from umap import UMAP

texts = [json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8")]
started = time.process_time()
vectors = SentenceTransformer(sys.argv[2], device="cpu", local_files_only=True).encode(texts)
encoded = time.process_time()
umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
topics, _ = BERTopic(umap_model=umap).fit_transform(texts, vectors)
print(json.dumps({"topics": topics, "encoding": encoded - started, "imports": started}))
"""


def purity(found: list[int], labels: list[str]) -> float:
    """The share of the clustered documents that have their cluster's commonest label."""
    pairs = Counter(pair for pair in zip(found, labels, strict=True) if pair[0] != -1)
    commonest = {cluster: count for (cluster, _), count in reversed(pairs.most_common())}
    return sum(commonest.values()) / max(pairs.total(), 1)


def beside_bertopic(documents: Path, index: Path, peers: Path, model: str, work: Path) -> list[Row]:
    rows = [json.loads(line) for line in documents.read_bytes().splitlines()]
    labels, texts = [row["label"] for row in rows], work / "texts.jsonl"
    texts.write_text(
        "".join(json.dumps({"id": at, "text": row["text"]}) + "\n" for at, row in enumerate(rows))
    )
    corpus = work / "corpus"

    def ours(count: int) -> tuple[list[int], float]:
        output, seconds = _run(sys.executable, "-c", OURS, index, corpus, count)
        found = dict(json.loads(output))
        return [found[at] for at in range(len(rows))], seconds

    output, theirs = _run(peers, "-c", PEER, texts, model)
    peer = json.loads(output)
    _, adding = _run(KBINDEX, "corpus", "add", texts, "--corpus", corpus, "--index", index, "--workers", 1)
    (found, seconds), (counted, _) = ours(0), ours(len(set(labels)))
    topics, ready = peer["topics"], theirs - peer["encoding"]
    basis = f"BERTopic, with {max(topics) + 1} clusters to our {max(found)}"
    imports = f"{figure(peer['imports'], 's')} of it imports"
    return [
        Row("NMI, count given", (normalized_mutual_info_score(labels, counted),), ""),
        Row("purity", (purity(found, labels),), "", purity(topics, labels), at_least=True, basis=basis),
        Row("outliers", (found.count(-1) / len(rows),), "", topics.count(-1) / len(rows), basis=basis),
        Row(
            "from vectors", (seconds,), "CPU s", ready / 2, basis=f"half BERTopic's {ready:.1f} s, {imports}"
        ),
        Row("end to end", (adding + seconds,), "CPU s", theirs / 2, basis=f"half BERTopic's {theirs:.1f} s"),
    ]


def _run(*command: object) -> tuple[bytes, float]:
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
    return run_for_output(*command, variables=threads | {"HF_HUB_OFFLINE": "1"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--index", type=Path, required=True)
    parser.add_argument("--peers", type=Path, required=True, help="a Python that has BERTopic")
    parser.add_argument("--model", default=MODEL, help="the encoder's name in the hub's cache, or its folder")
    given = parser.parse_args()
    with TemporaryDirectory(prefix="kbindex-") as work:
        rows = beside_bertopic(given.documents, given.index, given.peers, given.model, Path(work))
    sys.stdout.write(table(rows) + "\n")


if __name__ == "__main__":
    main()
