"""Fit the small English tagger of the default keyphrases to the tags of `en_core_web_sm`.

    python tools/fit/tagger.py long_abstracts_en.ttl.bz2 --sets eval

It learns from Wikipedia abstracts, and from news, abstracts and reports among the evaluation sets, of which
it reads only the texts and no test split. It reports how often it agrees with its teacher on held-out texts.
"""

import argparse
import json
import random
import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from xopen import xopen

from kbengine.keyphrases.salience import tagger
from kbengine.text.joined import JoinedTexts
from kbengine.text.pipeline import Pipeline
from kbengine.text.segmentation import GONE
from kbindex.store.pipelines import locate
from kbindex.util.arrays import Array

EVERY_NTH_ABSTRACT, LONGEST_ABSTRACT, LONGEST_TEXT = 4, 800, 40_000  # lengths are in characters
EPOCHS, RATE = 3, 0.1
STEPS_PER_NAT = 16  # in the weights, which have 8 bits
BLANK = -1
FIRST_LINE = re.compile(r"[^\r\n.]{15,100}(?=\r?\n)")
SHORT_SENTENCE = re.compile(r"(?<=[a-z]{3}\. )[A-Z][A-Za-z' -]{20,80}(?=\.\s)")
ARTICLE = re.compile(r"\b(?:an?|the) ")
MAIN_WORD = re.compile(r"(?<![\w'])(?!(?:and|at|by|for|in|of|on|or|to|with)\b)[a-z]")


class Taught(NamedTuple):
    """A text, with the start and the teacher's tag of each word."""

    text: str
    starts: Array
    tags: Array


def texts_of(folder: Path, splits: Container[str | None] = (None,)) -> list[str]:
    (path,) = folder.glob("documents.jsonl*")
    with xopen(path, "rt", encoding="utf-8", threads=0) as lines:
        rows = list(map(json.loads, lines))
    return [row["text"][:LONGEST_TEXT] for row in rows if row.get("split") in splits]


def abstracts_of(path: Path) -> list[str]:
    with xopen(path, "rt", encoding="utf-8", threads=0) as lines:
        quoted = (re.search(r'"(.+)"', line) for line in islice(lines, 0, None, EVERY_NTH_ABSTRACT))
        texts = [found[1].replace('\\"', '"') for found in quoted if found]
    return [text[: text.rfind(". ", 0, LONGEST_ABSTRACT) + 1 or None][:LONGEST_TEXT] for text in texts]


def corpora(abstracts: Path, sets: Path) -> tuple[list[str], dict[str, list[str]]]:
    """The texts to learn from, and those held out by name."""
    stories = texts_of(sets / "keyphrases/kpcrowd500n", ["train"])
    held_out = {
        "Inspec, development": texts_of(sets / "keyphrases/inspec", ["dev"]),
        "KPCrowd, every fifth story": stories[::5],
    }
    training = [
        *abstracts_of(abstracts),
        *(story for story in stories if story not in stories[::5]),
        *texts_of(sets / "keyphrases/inspec", ["train"]),
        *texts_of(sets / "similarity/semeval2022-news", ["train"]),
        *texts_of(sets / "subjects/agrovoc-fao", ["train"]),
        *texts_of(sets / "clustering/bbc"),
        *texts_of(sets / "retrieval/cisi"),
        *texts_of(sets / "retrieval/scifact")[::2],
    ]
    random.Random(0).shuffle(training)
    return training, held_out


def headlines(taught: Iterable[Taught]) -> Iterator[Taught]:
    """Headlines have no articles, and often capitals throughout, which hide their verbs from the teacher.

    So they are made from first lines and short sentences that it has tagged, with no offset changed.
    """
    rng = random.Random(0)
    for words in taught:
        first = FIRST_LINE.match(words.text)
        sentences = [found for found in SHORT_SENTENCE.finditer(words.text) if rng.random() < 0.5]
        for found in [first] * 2 * bool(first) + sentences:
            line = ARTICLE.sub(lambda article: GONE * len(article[0]), found[0])
            if rng.random() < 0.5:
                line = MAIN_WORD.sub(lambda word: word[0].upper(), line)
            own = (words.starts >= found.start()) & (words.starts < found.end())
            if own.any():
                starts = words.starts[own] - found.start()
                yield Taught(line, np.append(0, starts[1:]), words.tags[own])


def labelled(taught: list[Taught]) -> tuple[Array, Array]:
    """A sheet's attributes, and for each place the tag of the teacher's word in which its token ends."""
    batch = JoinedTexts(None, [words.text for words in taught])
    sheet = tagger.Sheet.of(batch)
    starts = np.concatenate([words.starts + at for words, at in zip(taught, batch.origins, strict=False)])
    tags = np.concatenate([words.tags for words in taught])
    labels = np.full(sheet.attributes.shape[1], BLANK, np.int8)
    labels[sheet.rows] = tags[starts.searchsorted(sheet.ends) - 1]
    return sheet.attributes, labels


@njit
def descend(
    features: Array, labels: Array, order: Array, weights: Array, squares: Array, scores: Array
) -> None:
    """One epoch of AdaGrad on the softmax loss of a pass, which adds to the `scores` of those before it."""
    for place in order:
        odds = scores[place].copy()
        for row in features[place]:
            for tag in range(len(odds)):
                odds[tag] += weights[row, tag]
        error = np.exp(odds - odds.max())
        error /= error.sum()
        error[labels[place]] -= 1
        if error[labels[place]] < -0.002:
            size = (error * error).sum()
            for row in features[place]:
                squares[row] += size
                step = RATE / np.sqrt(squares[row])
                for tag in range(len(odds)):
                    weights[row, tag] -= step * error[tag]


def fit(attributes: Array, labels: Array) -> list[Array]:
    """The weights of each pass in turn, fitted to what the passes before it leave wrong."""
    attributes = np.pad(attributes, ((0, 0), (tagger.REACH, tagger.REACH)))
    places, rng = np.flatnonzero(labels != BLANK), np.random.default_rng(0)
    scores, fitted = np.zeros((len(labels), tagger.TAGS), np.float32), []
    for number in range(len(tagger.PASSES)):
        blocks = (attributes[:, at : at + 10_000 + 2 * tagger.REACH] for at in range(0, len(labels), 10_000))
        features = np.concatenate([tagger.features(block, number).T.copy() for block in blocks])
        weights = np.zeros((1 << tagger.PASSES[number][0], tagger.TAGS), np.float32)
        squares = np.full(len(weights), 0.5, np.float32)
        for _ in range(EPOCHS):
            descend(features, labels, rng.permutation(places), weights, squares, scores)
        fitted.append(np.rint(weights * STEPS_PER_NAT).clip(-127, 127).astype(np.int8))
        for rows in features.T:
            scores += fitted[-1][rows] / np.float32(STEPS_PER_NAT)
        tagger.note_tags(attributes, scores.argmax(axis=1))
    return fitted


def agreement(attributes: Array, labels: Array, weights: list[Array]) -> float:
    return np.mean((tagger.predict(attributes, weights) == labels)[labels != BLANK])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--sets", type=Path, required=True)
    arguments = parser.parse_args()
    teacher = Pipeline(locate(tagger.TEACHER))
    training, held_out = corpora(arguments.abstracts, arguments.sets)
    taught = [Taught(words.text, words.starts, words.tags) for words in teacher.tag(training)]
    attributes, labels = labelled([*taught, *headlines(taught)])
    weights = fit(attributes, labels)
    print(f"Fitted on {np.count_nonzero(labels != BLANK):,} tokens")
    for name, texts in held_out.items():
        print(f"{name:30} {agreement(*labelled(list(teacher.tag(texts))), weights):.1%}")
    np.savez_compressed(tagger.WEIGHTS, *weights)


if __name__ == "__main__":
    main()
