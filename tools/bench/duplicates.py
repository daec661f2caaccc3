"""The recall of `corpus duplicates` against all pairs, on abstracts with planted near-copies.

python tools/bench/duplicates.py INDEX LONG_ABSTRACTS.ttl.bz2 [--documents N] [--seed N]
"""

import argparse
import bz2
import random
import time
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kbengine import Engine, Record


def abstracts(path):
    with bz2.open(path, "rt", encoding="utf-8") as lines:
        return [line[line.index('"') + 1 : line.rindex('"')] for line in lines if line.startswith("<")]


def near_copy(text, other, rng):
    """Up to 40% of the words are dropped, swapped for another text's, cut off, or added."""
    words, others, share = text.split(), other.split(), rng.uniform(0, 0.4)
    count = round(share * len(words))
    versions = (
        [word for word in words if rng.random() > share],
        [word if rng.random() > share else rng.choice(others) for word in words],
        words[: len(words) - count],
        words + others[:count],
    )
    return " ".join(rng.choice(versions))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("abstracts")
    parser.add_argument("--documents", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, planted = random.Random(arguments.seed), arguments.documents // 4
    texts = rng.sample(abstracts(arguments.abstracts), arguments.documents - planted)
    texts += [near_copy(text, rng.choice(texts), rng) for text in texts[:planted]]

    with TemporaryDirectory() as folder, Engine.open(arguments.index) as engine:
        corpus = engine.corpus(Path(folder, "corpus"))
        corpus.add(Record(*numbered) for numbered in enumerate(texts))
        start = time.process_time()
        corpus.matrix(Path(folder, "scores.npy"))
        print(f"all pairs: {time.process_time() - start:.1f} s of CPU")
        scores = np.triu(np.load(Path(folder, "scores.npy")), 1)
        for threshold in (0.8, 0.85, 0.9, 0.95):
            start = time.process_time()
            groups = corpus.duplicates(threshold=threshold)
            seconds = time.process_time() - start
            members = (sorted([group.id, *(copy.id for copy in group.duplicates)]) for group in groups)
            together = {pair for ids in members for pair in combinations(ids, 2)}
            wanted = set(map(tuple, np.argwhere(scores >= threshold).tolist()))
            copies = {(a, b) for a, b in wanted if b - a == len(texts) - planted}
            print(
                f"{threshold}: {len(wanted & together)} of {len(wanted)} pairs, "
                f"{len(copies & together)} of {len(copies)} planted, {seconds:.2f} s of CPU"
            )


if __name__ == "__main__":
    main()
