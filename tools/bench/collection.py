"""Make a large collection of short documents from the sentences of the evaluation sets.

A document takes half of its sentences from one source text and the rest from one of the most similar, so
the collection has subjects and hardly any exact copies. Made-up names keep its vocabulary growing.
"""

import json
import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

SETS = (
    "clustering/bbc/documents.jsonl",
    "keyphrases/duc2001/documents.jsonl",
    "keyphrases/inspec/documents.jsonl",
    "keyphrases/kpcrowd500n/documents.jsonl",
    "linking/iitb/documents.jsonl",
    "retrieval/cisi/documents.jsonl",
    "retrieval/scifact/documents.jsonl",
    "similarity/lp50/background.jsonl",
    "similarity/semeval2022-news/documents.jsonl",
)
WORDS = 80
FIRST_DAY, DAYS = date(2015, 1, 1), 3650
_RELATED = 20  # how many source texts each one is mixed with
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2}[.!?])\s+(?=[A-Z])|\n\s*\n")
_SYLLABLES = [onset + vowel for onset in "bdfgklmnprstvz" for vowel in "aeiou"]
_ENDINGS = ("said {}", "according to {}", "{} wrote", "as {} reported")


class SourceText(NamedTuple):
    source: str
    sentences: list[str]


def source_texts(folder: Path) -> list[SourceText]:
    """The texts of the evaluation sets that have four whole sentences or more."""
    texts = []
    for name in SETS:
        with (folder / name).open(encoding="utf-8") as lines:
            for line in lines:
                parts = (" ".join(part.split()) for part in _SENTENCE_END.split(json.loads(line)["text"]))
                whole = dict.fromkeys(p for p in parts if 5 <= p.count(" ") < 45 and p.endswith("."))
                if len(whole) >= 4:
                    texts.append(SourceText(Path(name).parent.name, list(whole)))
    return texts


def documents(texts: list[SourceText], count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Rows of JSON Lines. With one seed, a smaller collection is the start of a larger one."""
    related, chance = _related(texts), random.Random(seed)
    # A long text has more sentences to give before they repeat.
    weights = np.cumsum([min(len(text.sentences), 40) for text in texts]).tolist()
    for number in range(count):
        (first,) = chance.choices(range(len(texts)), cum_weights=weights)
        sentences: list[str] = []
        _extend(sentences, texts[first], WORDS // 2, chance)
        _extend(sentences, texts[chance.choice(related[first])], WORDS, chance)
        if chance.random() < 0.5:
            ending = chance.choice(_ENDINGS).format(_name(chance))
            sentences[-1] = f"{sentences[-1][:-1]}, {ending}."
        yield {
            "id": f"{seed}-{number}",
            "text": " ".join(sentences),
            "date": (FIRST_DAY + timedelta(chance.randrange(DAYS))).isoformat(),
            "source": texts[first].source,
            "views": int(chance.lognormvariate(6, 1.5)),
        }


def _extend(sentences: list[str], text: SourceText, words: int, chance: random.Random) -> None:
    """Add sentences for as long as that brings the length nearer to so many words."""
    length = sum(sentence.count(" ") + 1 for sentence in sentences)
    for sentence in chance.sample(text.sentences, min(len(text.sentences), 6)):
        more = sentence.count(" ") + 1
        if sentences and length + more / 2 > words:
            return
        sentences.append(sentence)
        length += more


def _related(texts: list[SourceText]) -> list[list[int]]:
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32)
    vectors = vectorizer.fit_transform(" ".join(text.sentences) for text in texts)
    related = []
    for start in range(0, len(texts), 1000):
        cosines = (vectors[start : start + 1000] @ vectors.T).toarray()
        related += np.argsort(-cosines, kind="stable")[:, 1 : _RELATED + 1].tolist()
    return related


def _name(chance: random.Random) -> str:
    """By Zipf's law among ten million people: a few recur often, and most are met once."""
    person = int(10 ** (7 * chance.random())) * 2_654_435_761 % len(_SYLLABLES) ** 5
    syllables = [_SYLLABLES[person // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(5)]
    return f"{''.join(syllables[:2])}n {''.join(syllables[2:])}r".title()
