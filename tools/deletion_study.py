"""Test whether a similarity's reasons carry its score, by deleting their phrases.

    python tools/deletion_study.py INDEX DOCUMENTS.jsonl [PAIRS]

Each of the first documents is paired with its nearest by shared words. The phrases of the top three reasons
are deleted from both texts. For comparison, as many other words are, chosen at random among those that are
no stop words. The top reasons are printed, to be read.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np

from kbengine import Engine
from kbengine.options.similarity import GraphSettings
from kbengine.similarity import measure
from kbengine.text.document import Document
from kbengine.text.words import within

TOP = 3
MOST_DOCUMENTS = 300
NEAR_COPY = 0.8


def deletions(document: Document, spans: list[tuple[int, int]], rng: random.Random) -> tuple[str, str]:
    """The text without the words in some spans, and without as many others."""
    tokens, is_term = document.tokens, document.terms.of_token >= 0
    inside = within(tokens.starts, spans)
    named, others = ((is_term & side).nonzero()[0].tolist() for side in (inside, ~inside))

    def without(chosen: list[int]) -> str:
        text = document.text
        for token in sorted(chosen, reverse=True):
            text = text[: tokens.starts[token]] + text[tokens.ends[token] :]
        return text

    return without(named), without(rng.sample(others, min(len(named), len(others))))


def nearest_pairs(documents: list[Document]) -> list[tuple[int, int]]:
    """Each document with the one that shares most of its terms, unless that is a near copy."""
    terms = [set(document.terms.keys.tolist()) for document in documents]
    shared = np.array([[len(a & b) / len(a | b) for b in terms] for a in terms])
    nearest = np.where(shared < NEAR_COPY, shared, 0).argmax(axis=1).tolist()
    return list(dict.fromkeys((min(pair), max(pair)) for pair in enumerate(nearest)))


def main(index: Path, file: Path, count: int) -> None:
    engine, rng = Engine.open(index), random.Random(0)
    blend = measure(engine.index, "blend", GraphSettings())
    lines = file.read_bytes().splitlines()
    documents = [
        engine.document(json.loads(line)["text"]) for line in lines[:: len(lines) // MOST_DOCUMENTS or 1]
    ]
    pairs, carried, explained = nearest_pairs(documents), 0, 0
    count = min(count, len(pairs))
    for pair in rng.sample(pairs, count):
        a, b = (documents[at] for at in pair)
        both = blend.prepare(a), blend.prepare(b)
        if not (reasons := blend.explain(*both).reasons[:TOP]):
            continue
        left = deletions(a, [span for reason in reasons for span in reason.a_offsets], rng)
        right = deletions(b, [span for reason in reasons for span in reason.b_offsets], rng)
        named, others = (
            blend.score(*(blend.prepare(engine.document(text)) for text in texts))
            for texts in zip(left, right, strict=True)
        )
        explained, carried = explained + 1, carried + (named < others)
        shown = "; ".join(f"{r.a[:40]} ~ {r.b[:40]} [{r.via}] {r.contribution:.2f}" for r in reasons)
        print(f"{blend.score(*both):.2f} {named:.2f} {others:.2f}  {shown}")
    print(
        f"Of {count} pairs, {explained} have reasons, and deleting those lowers the score more in {carried}."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 50)
