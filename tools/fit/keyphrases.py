"""Fit the weights of `salience`, the default keyphrase extractor, and report on development data.

    python tools/fit/keyphrases.py KB KB_WITHOUT_TEXTS --sets eval/keyphrases [--ablate]

Both indexes need a tagger. No test split is read. The weights for any text come from Inspec and, within
phrases of one length, from KPCrowd, whose crowd marked mostly single words. Those added for long texts
predict which phrases of a KPCrowd story stand in its headline. The report holds out Inspec's development
split and every fifth story; the weights that are written use those too.
"""

import argparse
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import Stemmer
from scipy.optimize import minimize

from kbengine.evaluation.keyphrases_task import score_phrases
from kbengine.evaluation.sets import read_keyphrases
from kbengine.keyphrases.salience.ranking import LONG, WEIGHTS, PhraseFeatures, gather, model_name
from kbengine.keyphrases.salience.texts import LinkedTexts
from kbengine.keyphrases.units import Units
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.util.arrays import offsets_of

PENALTY = 0.01
# Shares of the loss by phrase length, where Inspec has 1.
CROWD_SHARES = {1: 0.1, 2: 0.15, 3: 0.15}
HEADLINE_SHARES = {1: 0.5, 2: 0.75, 3: 0.75}
# A headline holds fewer phrases than an indexer gives, and the first part already favours the same ones.
HEADLINE_TRUST = 0.7
PROMINENCE = "frequency opening position centrality first_word_centrality tf_idf theme entity_mentions"
GROUPS = {
    "position": "opening position",
    "frequency": "frequency tf_idf",
    "centrality": "centrality",
    "names and links": "name link entity",
    "rarity": "rarity tf_idf",
    "theme": "theme",
    "the knowledge base": "name link entity rarity tf_idf theme",
    "boundaries": "drops before after alone",
}
STEMMER = Stemmer.Stemmer("porter")


@dataclass
class Example:
    evidence: PhraseFeatures
    texts: list[str]
    gold: list[list[str]]
    right: np.ndarray

    def best(self, model):
        return [row for row, _ in self.evidence.best(self.evidence.scores(model), 10)]

    def matrix(self, names):
        return np.array([self.evidence.features[name] for name in names], np.float32).T


def stemmed(text):
    return " ".join(STEMMER.stemWords(re.findall(r"[^\W_]+", text.lower())))


def example(document, gold):
    evidence = gather(LinkedTexts.of_document(document), Units.of(document.words))
    if evidence is None:
        return None
    spans, firsts = evidence.spans, evidence.spans.offsets[:-1]
    starts, ends = spans.units.starts[spans.firsts[firsts]], spans.units.ends[spans.lasts[firsts]]
    texts = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
    wanted = {stemmed(variant) for variants in gold for variant in variants}
    return Example(evidence, texts, gold, np.array([stemmed(text) in wanted for text in texts]))


def beheaded(words):
    """A story without its first line, and every run of up to three words in that."""
    cut = words.text.find("\n") + 1
    headline, kept = words.text[:cut].split(), words.starts >= cut
    body = replace(
        words,
        text=words.text[cut:],
        starts=words.starts[kept] - cut,
        ends=words.ends[kept] - cut,
        **{column: getattr(words, column)[kept] for column in ("tags", "stop", "sentences")},
    )
    return body, [[" ".join(headline[at : at + size])] for size in (1, 2, 3) for at in range(len(headline))]


def is_long(example, least=LONG):
    return example is not None and len(example.evidence.spans.units.classes) >= least


def contests(examples, names):
    """Lists of phrases that compete: their features, which are right, and the list's share of the loss."""
    return [(example.matrix(names), example.right, 1 / len(examples)) for example in examples]


def contests_by_length(examples, names, shares):
    return [
        (matrix[rows], right[rows], share * shares[length])
        for example, (matrix, right, share) in zip(examples, contests(examples, names), strict=True)
        for length in shares
        for rows in [example.evidence.features[f"length_{length}"]]
    ]


def fit_weights(lists, names, trust=1):
    """A softmax over each contest, with a ridge penalty on the standardised weights."""
    matrices, rights, shares = zip(*(contest for contest in lists if contest[1].any()), strict=True)
    sizes = list(map(len, rights))
    matrix, starts = np.concatenate(matrices), offsets_of(sizes)[:-1]
    scales = np.maximum(matrix.std(axis=0), 0.1)
    matrix /= scales
    target = np.concatenate(
        [right * share / right.sum() for right, share in zip(rights, shares, strict=True)]
    )
    wanted = target @ matrix

    def loss(weights):
        odds = np.exp((matrix @ weights.astype(np.float32)).astype(np.float64))
        totals = np.add.reduceat(odds, starts)
        expected = (odds * np.repeat(shares / totals, sizes)).astype(np.float32) @ matrix
        value = np.log(totals) @ shares - wanted @ weights + PENALTY * weights @ weights / 2
        return value, expected - wanted + PENALTY * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-6).x / scales
    return {name: round(float(trust * weight), 2) + 0.0 for name, weight in zip(names, weights, strict=True)}


def fit(inspec, crowd, headlines, names):
    always = fit_weights(contests(inspec, names) + contests_by_length(crowd, names, CROWD_SHARES), names)
    prominence = [name for name in names if name in PROMINENCE.split()]
    headlines = [example for example in headlines if is_long(example, 200)]
    added = fit_weights(
        contests_by_length(headlines, prominence, HEADLINE_SHARES), prominence, HEADLINE_TRUST
    )
    model = {"any text": always, "long texts": added}

    # Long texts get as many single words in their top ten as Inspec's indexers chose.
    wanted = np.mean([" " not in variants[0] for example in inspec for variants in example.gold])
    stories = [example for example in crowd if is_long(example)]
    added["length_1"] = -1.0
    for step in 1, 0.5, 0.25, 0.12, 0.06:
        share = np.mean([s.evidence.features["length_1"][row] for s in stories for row in s.best(model)])
        added["length_1"] = round(added["length_1"] + (step if share < wanted else -step), 2)
    return model


def score(held_out, model, metric, phrases_only=False):
    scores = []
    for example in held_out:
        found = [example.texts[row] for row in example.best(model)]
        gold = [variants for variants in example.gold if not phrases_only or " " in variants[0]]
        scores.append(score_phrases(found, gold)[metric])
    return 100 * np.mean(scores)


def study(label, inspec, development, crowd, headlines, names):
    news = ([story for at, story in enumerate(stories) if at % 5] for stories in (crowd, headlines))
    model = fit(inspec, *news, names)
    print(
        f"{label:30} Inspec F1 {score(development, model, 'f1'):.1f}"
        f"   KPCrowd phrases F1 {score(crowd[::5], model, 'f1', phrases_only=True):.1f}"
        f"   in the headline {score(filter(None, headlines[::5]), model, 'precision'):.1f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("indexes", nargs=2, type=Index.open)
    parser.add_argument("--sets", type=Path, required=True)
    parser.add_argument(
        "--ablate", action="store_true", help="leave out each group of features; write nothing"
    )
    arguments = parser.parse_args()
    splits = ("inspec", "train"), ("inspec", "dev"), ("kpcrowd500n", "train")
    sets = [read_keyphrases(arguments.sets / name, split) for name, split in splits]
    models = {}
    for pipeline in Pipeline(arguments.indexes[0].pipeline), Pipeline("blank:en"):
        tagged = [
            list(zip(pipeline.tag(record.text for record in labelled.records), labelled.gold, strict=True))
            for labelled in sets
        ]
        tagged.append([beheaded(words) for words, _ in tagged[-1]])
        for index in arguments.indexes:
            made = [
                [example(Document(index, words.text, pipeline, words), gold) for words, gold in texts]
                for texts in tagged
            ]
            inspec, development, crowd, headlines = made
            model = model_name(LinkedTexts.of_document(Document(index, "", pipeline)))
            names = list(inspec[0].evidence.features)
            study(model, *made, names)
            if arguments.ablate:
                for group, parts in GROUPS.items():
                    kept = [name for name in names if not any(part in name for part in parts.split())]
                    study(f"without {group}", *made, kept)
                return
            models[model] = fit(inspec + development, crowd, headlines, names)
    WEIGHTS.write_text(json.dumps(models, indent=2) + "\n")


if __name__ == "__main__":
    main()
