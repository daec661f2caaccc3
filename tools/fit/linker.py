"""Fit the context linker, and report on the part of each source that is held out.

    python tools/fit/linker.py KB [KB...] --wikipedia pages-articles.xml.bz2 --sets eval

An index with anchor text gives the model `anchors`, and one without gives `basic`. It needs LightGBM.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import lightgbm
import numpy as np
from linker_examples import iitb_examples, news_examples, read_articles, wikipedia_examples
from linker_labels import labelled_sections, right_links, worth_weights
from scipy.optimize import minimize
from scipy.special import expit

from kbengine.linking.context import features
from kbengine.linking.context.features import SENSE_FIELDS, WORTH_FIELDS, LinkerModel, matrix
from kbengine.linking.context.linker import judge
from kbengine.models.trees import read_trees
from kbindex import Index
from kbindex.util.arrays import offsets_of

SENSE_SHARES = {"wikipedia": 0.65, "iitb": 0.2, "news": 0.15}
WORTH_SHARES = {"wikipedia": 0.65, "iitb": 0.28, "news": 0.07}
PENALTY = 3e-4
# The slopes are at least as steep as these, and no tree goes against them. The examples seldom show them.
EXPECTED = {
    "abbreviated": 3,
    "shortened": 1,
    "shortened_person": 3,
    "despite_longer": -2,
    "partial_name": -1.5,
    "person_with_title": 1,
    "company_with_suffix": 1,
    "suffixed": 0.5,
    "against_affix": -2.5,
}
# More of these never counts against a link, which keeps the trees sensible on indexes unlike the sample.
RISING = [
    "prior",
    "anchor_share",
    "inlink_share",
    "case_share",
    "text_cosine",
    "text_lead",
    "shared_inlinks",
    "most_shared_inlinks",
    "direct_links",
    "coherence_lead",
    "named_elsewhere",
    "same_class",
    "link_probability",
    "log_link_probability",
    "shortened_person",
    "abbreviated",
    "person_with_title",
    "company_with_suffix",
    "sense",
    "whole_name",
]
TREES = {"num_leaves": 20, "max_depth": 5, "learning_rate": 0.15, "min_data_in_leaf": 60, "lambda_l2": 10}
SETTINGS = {"max_bin": 63, "feature_fraction": 0.6, "num_threads": 1, "seed": 0, "verbose": -1}
SENSE_ROUNDS, WORTH_ROUNDS = 90, 70


def balanced(sources, shares):
    """Weights with a mean of 1, under which each source has its share."""
    sources = np.array(sources)
    return sum(
        (sources == name) * share / max((sources == name).mean(), 1e-9) for name, share in shares.items()
    )


def fit_senses(labelled):
    """A softmax against "no entity", whose log odds are 0. Any of several candidates may be right."""
    blocks, right, sizes, sources = [], [], [], []
    for example, _, (_, found), golds, _ in labelled:
        table = matrix(found.features)
        for at, gold in golds.items():
            if (rows := slice(found.offsets[at], found.offsets[at + 1])).start < rows.stop:
                blocks.append(table[rows])
                right += [entity in gold for entity in found.entities[rows].tolist()]
                sizes.append(len(blocks[-1]))
                sources.append(example.source)
    right, shares = np.array(right), balanced(sources, SENSE_SHARES)
    starts, owners = offsets_of(sizes)[:-1], np.repeat(np.arange(len(sizes)), sizes)
    none = ~np.logical_or.reduceat(right, starts)

    def loss(log_odds):
        odds = np.exp(np.clip(log_odds, -30, 30))
        total, good = np.add.reduceat(odds, starts) + 1, np.add.reduceat(odds * right, starts) + none
        chances, weights = odds / total[owners], shares[owners]
        slopes = weights * (chances - odds * right / good[owners])
        return shares @ np.log(total / good), slopes, weights * chances * (1 - chances)

    return boost(np.concatenate(blocks), SENSE_FIELDS, loss, len(sizes), EXPECTED, SENSE_ROUNDS)


def fit_worth(index, labelled, sense):
    """Fit the whole score, sense times worth, to whether the link is right, so that it is calibrated."""
    no_worth = read_trees({"features": [], "bias": 0, "slopes": [], "trees": []}, WORTH_FIELDS)
    model, parts, sources = LinkerModel(read_trees(sense, SENSE_FIELDS), no_worth), [], []
    for row in labelled:
        if not row.given:
            predictions, table, _ = judge(index, row.section, model)
            weights = worth_weights(index, row, predictions)
            kept = weights > 0
            parts.append((table[kept], right_links(row, predictions)[kept], weights[kept]))
            sources += [row.example.source] * kept.sum()
    table, right, weights = map(np.concatenate, zip(*parts, strict=True))
    senses, weights = np.minimum(table[:, -1], 0.999), weights * balanced(sources, WORTH_SHARES)

    def loss(log_odds):
        worth = expit(np.clip(log_odds, -30, 30))
        score = senses * worth
        slopes = np.where(right, worth - 1, score * (1 - worth) / (1 - score))
        value = -weights @ np.log(np.where(right, score, 1 - score))
        return value, weights * slopes, weights * score * (1 - worth) ** 2 / (1 - score)

    return boost(table, WORTH_FIELDS, loss, len(table), {"shortened": 0.5}, WORTH_ROUNDS)


def boost(table, fields, loss, count, expected, rounds):
    """A linear model, then trees for what it misses. `loss` gives its value and two derivatives."""
    means, spreads = table.mean(axis=0), np.maximum(table.std(axis=0), 0.1)
    scaled = (table - means) / spreads
    centre = np.array([expected.get(field, 0.0) for field in fields])

    def objective(weights):
        value, slopes, _ = loss((scaled @ weights[1:].astype(np.float32)).astype(float) + weights[0])
        away = weights[1:] / spreads - centre
        gradient = slopes.astype(np.float32) @ scaled / count + PENALTY * away / spreads
        return value / count + PENALTY / 2 * (away**2).sum(), np.append(slopes.sum() / count, gradient)

    signs = [int(np.sign(expected.get(field, int(field in RISING)))) for field in fields]
    start = np.append(0, centre * spreads)
    limits = zip([0, *signs], start, strict=True)
    bounds = [(limit if sign > 0 else None, limit if sign < 0 else None) for sign, limit in limits]
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 80}).x
    slopes = (found[1:] / spreads).round(3)
    bias = round(found[0] - slopes @ means, 3)
    settings = {**TREES, **SETTINGS, "monotone_constraints": signs}
    settings["objective"] = lambda log_odds, _: loss(log_odds)[1:]
    booster = lightgbm.train(settings, lightgbm.Dataset(table, init_score=table @ slopes + bias), rounds)
    trees = [stored_node(tree["tree_structure"])[0] for tree in booster.dump_model()["tree_info"]]
    return {"features": fields, "bias": bias, "slopes": slopes.tolist(), "trees": trees}


def stored_node(node):
    """One of LightGBM's nodes in the form of models/trees.py, and how many rows reached it."""
    if "leaf_value" in node:
        return [round(node["leaf_value"], 3)], node.get("leaf_count", 1)
    (left, lefts), (right, rights) = stored_node(node["left_child"]), stored_node(node["right_child"])
    value = round((left[0] * lefts + right[0] * rights) / (lefts + rights), 3)
    return [value, node["split_feature"], round(node["threshold"], 5), left, right], lefts + rights


def calibration_error(scores, right, weights):
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, weights * (scores - right))).sum() / weights.sum()


def report(index, labelled, model):
    found = defaultdict(list)
    for row in labelled:
        predictions, candidates = judge(index, row.section, model).predictions, row.section.candidates
        by_name, marked = predictions.copy(), np.isin(np.arange(len(predictions)), list(row.golds))
        by_name["entity"] = np.append(candidates.entities, -1)[candidates.offsets[:-1]]
        weights = marked if row.given else worth_weights(index, row, predictions)
        columns = (
            marked,
            right_links(row, predictions),
            right_links(row, by_name),
            predictions["score"],
            weights,
        )
        found[row.example.source, row.given].append(np.column_stack(columns))
    print("source     spans  marked  by name  accuracy  calibration error")
    for (source, given), blocks in sorted(found.items()):
        marked, right, by_name, score, weights = np.concatenate(blocks).T
        marked = marked > 0
        print(
            f"{source:10} {'given' if given else 'found'}  {marked.sum():6}  {by_name[marked].mean():7.3f}"
            f"  {right[marked].mean():8.3f}  {calibration_error(score, right, weights):.3f}"
        )


def refit(index, examples, check):
    labelled, name = list(labelled_sections(index, examples)), features.model_name(index)
    if not check:
        training = [row for row in labelled if not row.example.held_out]
        sense = fit_senses(training)
        fitted = {"sense": sense, "worth": fit_worth(index, training, sense)}
        stored = json.loads(features.WEIGHTS.read_text("utf-8")) | {name: fitted}
        features.WEIGHTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n", "utf-8")
    print(f"{index.folder}: {name}")
    report(index, [row for row in labelled if row.example.held_out], features.load_model(name))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("indexes", nargs="+")
    parser.add_argument("--wikipedia", type=Path, required=True)
    parser.add_argument("--sets", type=Path, required=True, help="the folder of evaluation sets")
    parser.add_argument("--check", action="store_true", help="only report on the stored model")
    options = parser.parse_args()
    articles = list(read_articles(options.wikipedia))
    for index in map(Index.open, options.indexes):
        examples = [
            *iitb_examples(index, options.sets / "linking" / "iitb"),
            *wikipedia_examples(index, articles),
            *news_examples(index, options.sets),
        ]
        refit(index, examples, options.check)


if __name__ == "__main__":
    main()
