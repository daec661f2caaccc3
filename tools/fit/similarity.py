"""Fit the default similarity's weights, engine/similarity/blend/weights.json.

    python tools/fit/similarity.py DATA SCRATCH

DATA holds the labelled sets in `eval/`, and the Wikipedia sample's dumps in `kb/dbpedia-en/`.

People's ratings come from sts-news, from the training, development and trial splits of STS-B, SemEval-2014
and SemEval-2022's news, and from WikiSim, whose entities stand for their abstracts. Abstracts of Inspec's
training split are graded by the controlled terms that they share. Paragraphs on diverse subjects are drawn
from the knowledge base and labelled by rule on SemEval's scale; their pages are held out of the indexes that
give the evidence. all-MiniLM-L6-v2 must have been fetched.
"""

import bz2
import json
import pickle
import random
import sys
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import kbindex
from kbengine.evaluation.sets import read_relatedness, read_similarity
from kbengine.options.similarity import PARTS
from kbengine.similarity.blend.calibration import (
    LENGTHS,
    WEIGHTS,
    Scale,
    contributions,
    kind_of,
    length_shares,
)
from kbengine.similarity.blend.evidence import evidence, profile_of, word_counts
from kbengine.similarity.blend.parts import passages
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.names.titles import title_of
from kbindex.readers.dbpedia.ntriples import unescape

sys.path.insert(0, str(Path(__file__).parents[1]))
from subsample import subsample

Pair = tuple[str, str, float]

WORDS = 80
BASIC_FILES = ("ontology", "instance_types", "redirects", "disambiguations", "page_links")
# Labels by rule, where 0 is unrelated, 0.5 somewhat related, 0.75 somewhat similar and 1 the same.
UNRELATED, SAME_SUBJECT_AREA, LINKED_BOTH_WAYS, SAME_ARTICLE, HALF_SHARED = 0.02, 0.45, 0.45, 0.65, 0.85
# How hard each scale is pulled towards parts of equal influence. Labels by rule deserve less trust.
PULLS = (0.001, 0.004, 0.03, 0.002)


def rated(folder: Path, split: str | None, low: float, top: float) -> list[Pair]:
    """With the ratings from `low` to `top` scaled to run from 0 to 1."""
    records, ratings = read_similarity(folder, split)
    return [
        (records[a].text, records[b].text, (s - low) / (top - low))
        for (a, b), s in zip(ratings.pairs, ratings.scores, strict=True)
    ]


def scientific_pairs(folder: Path, rng: random.Random) -> list[Pair]:
    """Abstracts, and titles against abstracts, graded by the cosine of their controlled terms."""
    rows = map(json.loads, (folder / "documents.jsonl").read_bytes().splitlines())
    papers = [row for row in rows if row["split"] == "train" and len(row["controlled"]) > 2][:400]
    graded = defaultdict(list)
    for at, a in enumerate(papers):
        for b in papers[:at]:
            first, second = set(a["controlled"]), set(b["controlled"])
            cosine = len(first & second) / np.sqrt(len(first) * len(second))
            graded[min(len(first & second), 2)].append((a, b, UNRELATED + SAME_ARTICLE * cosine**0.6))
    drawn = [pair for pairs in graded.values() for pair in rng.sample(pairs, min(len(pairs), 200))]
    return [(a["text"] if at % 5 else a["title"], b["text"], s) for at, (a, b, s) in enumerate(drawn)]


def read_abstracts(dumps: Path, index: Index) -> dict[int, list[str]]:
    with bz2.open(dumps / "long_abstracts_en.ttl.bz2", "rt", encoding="utf-8", newline="\n") as file:
        rows = (line.split("> ", 2) for line in file if line.startswith("<"))
        found = {index.titles.find(title_of(iri[1:])): unescape(text[1:-7]).split() for iri, _, text in rows}
    return {entity: words for entity, words in found.items() if entity is not None and len(words) >= 60}


def related_pages(index: Index, pages: list[int], rng: random.Random) -> list[tuple[int, int, float]]:
    """Pairs under a common category, labelled by how few pages it has; and pairs that link both ways."""
    categories, members = index.categories, defaultdict(list)
    above = {
        page: {c for own in categories.of_entity[page] for c in categories.ancestors(own)} for page in pages
    }
    nested = [page for page in pages if len(above[page]) > len(categories.of_entity[page])]
    for page in nested:
        for category in sorted(above[page]):
            members[category].append(page)
    pairs = []
    for number in range(1000):
        a = rng.choice(nested)
        b = rng.choice(members[rng.choice(sorted(above[a]))] if number % 2 else nested)
        fewest = min((len(members[category]) for category in above[a] & above[b]), default=len(nested))
        closeness = min(np.log(len(nested) / fewest) / np.log(len(nested) / 10), 1)
        pairs.append((a, b, UNRELATED + closeness * (SAME_SUBJECT_AREA - UNRELATED)))
    mutual = [
        (a, b)
        for a in pages
        for b in np.intersect1d(index.outlinks[a], index.inlinks(a)).tolist()
        if b in above
    ]
    pairs += [(a, b, LINKED_BOTH_WAYS) for a, b in rng.sample(mutual, 150)]
    return [(a, b, label) for a, b, label in pairs if a != b]


def development_pairs(shared: Path, index: Index) -> tuple[dict[str, list[Pair]], set[str]]:
    """Sets of labelled pairs, and the titles of the pages whose abstracts they use."""
    rng, folder = random.Random(0), shared / "eval"
    semeval = [
        pair
        for split in ("trial", "train")
        for pair in rated(folder / "similarity/semeval2014-p2s", split, 0, 4)
    ]
    abstracts = read_abstracts(shared / "kb/dbpedia-en", index)
    used: set[int] = set()

    def passage(page: int, start: int = 0) -> str:
        used.add(page)
        return " ".join(abstracts[page][start : start + WORDS])

    wikisim = read_relatedness(folder / "relatedness/wikisim")
    entities = [index.find(title) for title in wikisim.names]
    concepts = [
        (entities[a], entities[b], s) for (a, b), s in zip(wikisim.pairs, wikisim.scores, strict=True)
    ]
    long = rng.sample([page for page, words in abstracts.items() if len(words) >= 2 * WORDS], 220)
    paragraphs = sorted({paragraph for paragraph, _, _ in semeval})
    sets = {
        "sts-news": rated(folder / "similarity/sts-news", None, 0, 5)[::4],
        "stsb": [
            pair for split in ("train", "dev") for pair in rated(folder / "similarity/stsb", split, 0, 5)
        ][::3],
        # Its lowest rating still allows a common subject, and its highest is short of a copy.
        "news": rated(folder / "similarity/semeval2022-news", "train", 0.4, 4.4),
        "inspec": scientific_pairs(folder / "keyphrases/inspec", random.Random(0)),
        "semeval": semeval,
        "wikisim": [
            (passage(a), passage(b), max(s - 0.2, 0) / 0.8 * SAME_ARTICLE)  # its raters seldom go under 0.2
            for a, b, s in concepts
            if a in abstracts and b in abstracts and a != b
        ],
        "by rule": [(passage(a), passage(b), s) for a, b, s in related_pages(index, sorted(abstracts), rng)]
        + [(passage(page), passage(page, WORDS), SAME_ARTICLE) for page in long[:160]]
        + [(passage(page), passage(page, WORDS // 2), HALF_SHARED) for page in long[160:]]
        + [(*rng.sample(paragraphs, 2), UNRELATED) for _ in range(1000)],
    }
    reports = sorted({text for pair in sets["news"] for text in pair[:2]})
    sets["by rule"] += [(*rng.sample(reports, 2), UNRELATED) for _ in range(100)]
    return sets, {index.title(page) for page in used}


def built(dumps: list[Path], folder: Path, encoder: str = "none") -> Index:
    if not folder.exists():
        kbindex.build(dumps, folder, partial=True, pipeline="blank:en", encoder=encoder)
    return Index.open(folder)


def encoded(index: Index, texts: list[str], cache: Path) -> list[np.ndarray]:
    """The vectors of each text's passages, which are slow to make and the same for every index."""
    known, pipeline = pickle.loads(cache.read_bytes()) if cache.exists() else {}, Pipeline(index.pipeline)
    known |= {text: Document(index, text, pipeline).passage_vectors for text in texts if text not in known}
    cache.write_bytes(pickle.dumps(known))
    return [known[text] for text in texts]


def gather(index: Index, texts: list[str], positions: np.ndarray) -> tuple[np.ndarray, ...]:
    """The evidence, the parts that count, and the word counts."""
    pipeline = Pipeline(index.pipeline)
    profiles = [profile_of(Document(index, text, pipeline)) for text in texts]
    return *evidence(index, profiles, positions), word_counts(profiles)[positions]


def scale_of(row: np.ndarray) -> Scale:
    n = len(PARTS)
    return Scale(row[:n] / row[:n].sum(), row[n:-2], row[-2], row[-1])


def fit(found: np.ndarray, counted: np.ndarray, words: np.ndarray, labels: np.ndarray) -> tuple[Scale, ...]:
    """Least squares, in which each scale has the same say."""
    shares, present = length_shares(words), counted.any(axis=0)
    say = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0)

    even = np.ones(present.sum())  # the encoder, if it is there, has as much influence as all the others
    even[-1] = len(even) - 1 if present[PARTS.index("passages")] else 1
    even /= even.sum()
    rows = [share.nonzero()[0] for share in shares]
    inputs = [(found[own], counted[own]) for own in rows]
    typical = [found[share > 0.5][::3] for share in shares]

    @lru_cache(maxsize=64)  # a step of the gradient changes only one scale
    def under(number: int, parameters: bytes) -> tuple[np.ndarray, float]:
        """What a scale adds to each score, and its penalty for parts of unequal influence."""
        scale, added = scale_of(np.frombuffer(parameters)), np.zeros(len(labels))
        added[rows[number]] = scale.contributions(*inputs[number]).sum(axis=1)
        influence = (scale.weights * (typical[number] ** scale.powers).std(axis=0))[present]
        uneven = np.square(influence / influence.sum() - even).sum()
        return shares[number] * added, PULLS[number] * uneven

    def loss(parameters: np.ndarray) -> float:
        each = enumerate(parameters.reshape(len(LENGTHS), -1))
        added, penalties = zip(*(under(number, row.tobytes()) for number, row in each), strict=True)
        return 100 * ((say * (sum(added) - labels) ** 2).sum() + sum(penalties))

    weights = [(0.01, 1) if there else (0, 0) for there in present]
    bounds = [*weights, *[(0.5, 1.5)] * (len(PARTS) - 1), (1, 2), (0, 0.8), (0.5, 20)] * len(LENGTHS)
    start = [*present * 0.3, *[1] * len(PARTS), 0.2, 5] * len(LENGTHS)
    best = minimize(loss, start, bounds=bounds, options={"maxiter": 60}).x
    return tuple(map(scale_of, best.reshape(len(LENGTHS), -1)))


def as_fields(scale: Scale) -> dict[str, object]:
    return {
        "weights": dict(zip(PARTS, scale.weights.round(3).tolist(), strict=True)),
        "powers": dict(zip(PARTS, scale.powers.round(2).tolist(), strict=True)),
        "centre": round(scale.centre, 3),
        "slope": round(scale.slope, 2),
    }


def main(shared: Path, scratch: Path) -> None:
    dumps = shared / "kb/dbpedia-en"
    whole = built([dumps], scratch / "whole", "all-MiniLM-L6-v2")
    sets, held_out = development_pairs(shared, whole)
    pairs = [pair for some in sets.values() for pair in some]
    names = np.repeat(list(sets), [len(some) for some in sets.values()])
    texts = {text: at for at, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair[:2]))}
    positions, labels = (
        np.array([(texts[a], texts[b]) for a, b, _ in pairs]),
        np.array([s for *_, s in pairs]),
    )
    if not (folder := scratch / "dumps").exists():
        subsample(dumps, folder, 1, held_out=held_out)
    basic = [path for path in folder.iterdir() if path.name.startswith(BASIC_FILES)]
    indexes = {True: built([folder], scratch / "all"), False: built(basic, scratch / "basic")}
    aligned = passages.PART.compare(whole, encoded(whole, list(texts), scratch / "vectors"), positions)

    fitted = {}
    for has_texts, index in indexes.items():
        found, counted, words = gather(index, list(texts), positions)
        found[:, PARTS.index("passages")] = aligned.clip(0, 1)
        for has_encoder in (False, True):
            counted[:, PARTS.index("passages")] = has_encoder
            scales, kind = fit(found, counted, words, labels), kind_of(has_texts, has_encoder)
            fitted[kind] = dict(zip(LENGTHS, map(as_fields, scales), strict=True))
            scores = contributions(scales, found, counted, words).sum(axis=1)
            for name in sets:
                own, rated_as = scores[names == name], labels[names == name]
                r, bias = np.corrcoef(own, rated_as)[0, 1], (own - rated_as).mean()
                print(f"{kind:31} {name:9} r {r:.3f}, mean error {bias:+.3f}")
    WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
