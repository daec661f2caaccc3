"""Each method against a literal reading of its formulas."""

import math
import random
from collections import Counter
from itertools import combinations, count, product
from statistics import mean

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array

from kbengine import extract_keyphrases, extract_keyphrases_many
from kbengine.keyphrases.cooccurrence import Graph
from kbengine.keyphrases.kcore import core_numbers
from kbengine.keyphrases.pretopology import Space, stable_k
from kbengine.keyphrases.topicrank import MOST_PHRASES, cluster, jaccard
from kbengine.options.text import LINKAGES

NOUNS = [f"{a}{b}x" for a, b in product("bcdfg", "aeiou")]  # each its own stem
SEEDS = range(12)


def sample(seed, length=80):
    """Tokens, and the places of each run of nouns."""
    generator, tokens, places = random.Random(seed), [], {}
    while len(tokens) < length:
        phrase = generator.sample(NOUNS[: 8 + seed], generator.choice([1, 1, 2, 3]))
        places.setdefault(" ".join(phrase), []).append(len(tokens))
        tokens += phrase + generator.choices(["the", "of", ","], k=generator.choice([1, 1, 2, 9]))
    return tokens, places


def scores_of(tokens, method):
    found = extract_keyphrases(" ".join(tokens), method, top=10**6, pipeline="blank:en")
    return {phrase.text: phrase.score for phrase in found}


def cooccurrences(places, window):
    graph = nx.empty_graph(places)
    for a, b in combinations(places, 2):
        if times := sum(abs(p - q) < window for p in places[a] for q in places[b]):
            graph.add_edge(a, b, weight=times)
    return graph


def as_edges(graph):
    weights = nx.to_numpy_array(graph)
    return Graph(len(graph), *weights.nonzero(), weights[weights > 0])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("method", "window", "weight"), [("textrank", 2, None), ("singlerank", 10, "weight")]
)
def test_phrases_sum_their_words_pageranks(seed, method, window, weight):
    tokens, places = sample(seed)
    words = {word: [at for at, token in enumerate(tokens) if token == word] for word in {*tokens} & {*NOUNS}}
    ranks = nx.pagerank(cooccurrences(words, window), weight=weight, tol=1e-12, max_iter=1000)
    expected = {phrase: sum(map(ranks.get, phrase.split())) for phrase in places}
    assert scores_of(tokens, method) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_kcore_agrees_with_networkx(seed):
    tokens, places = sample(seed)
    assert scores_of(tokens, "kcore") == nx.core_number(cooccurrences(places, 10))


@pytest.mark.parametrize("seed", SEEDS)
def test_wkcore_is_the_highest_weight_at_which_a_phrase_survives(seed):
    tokens, places = sample(seed, 200)
    graph, expected = cooccurrences(places, 10), {}
    for k in count():
        while light := [node for node, degree in graph.degree(weight="weight") if degree < k]:
            graph.remove_nodes_from(light)
        if not graph:
            break
        expected |= dict.fromkeys(graph, k)
    assert scores_of(tokens, "wkcore") == expected


def test_an_empty_graph_has_no_cores():
    assert len(core_numbers(as_edges(nx.Graph()))) == 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("linkage", "of_pairs"), [("single", max), ("complete", min), ("average", mean)])
def test_clustering_merges_the_most_similar_groups(seed, linkage, of_pairs):
    similarity = np.random.default_rng(seed).random((seed + 1, seed + 1)) ** 6  # with no ties
    similarity = np.maximum(similarity, similarity.T)
    groups = {frozenset([row]) for row in range(seed + 1)}
    while pairs := [
        (of_pairs(similarity[p] for p in product(a, b)), a, b) for a, b in combinations(groups, 2)
    ]:
        best, a, b = max(pairs)
        if best < 0.25:
            break
        groups = groups - {a, b} | {a | b}
    topics = cluster(coo_array(similarity), linkage)
    assert {frozenset(np.flatnonzero(topics == topic)) for topic in topics} == groups


@pytest.mark.parametrize(("seed", "linkage"), list(product(range(5), LINKAGES)))
def test_topicrank_ranks_the_complete_graph_and_picks_a_phrase(seed, linkage):
    tokens, places = sample(2 * seed, 150)
    sets = [set(phrase.split()) for phrase in places]
    similarity = [[len(a & b) / len(a | b) for b in sets] for a in sets]
    assert jaccard(sets).toarray().tolist() == similarity
    phrases, topics = list(places), {}
    for row, topic in enumerate(cluster(jaccard(sets), linkage)):
        topics.setdefault(topic, []).append(row)
    graph = nx.empty_graph(topics)
    for a, b in combinations(topics, 2):
        left, right = ([at for row in topics[topic] for at in places[phrases[row]]] for topic in (a, b))
        graph.add_edge(a, b, weight=sum(1 / abs(p - q) for p, q in product(left, right)))
    ranks = nx.pagerank(graph, tol=1e-12, max_iter=1000)
    merits = {
        "first": lambda row, rows: -row,
        "frequent": lambda row, rows: len(places[phrases[row]]),
        "central": lambda row, rows: round(sum(similarity[row][other] for other in rows), 9),
    }
    for pick, merit in merits.items():
        expected = {
            phrases[-max((merit(row, rows), -row) for row in rows)[1]]: ranks[topic]
            for topic, rows in topics.items()
        }
        assert scores_of(tokens, f"topicrank-{linkage}-{pick}") == pytest.approx(expected)


def test_topicrank_keeps_the_most_frequent_phrases_of_a_long_text():
    tokens = [token for number in range(MOST_PHRASES + 50) for token in (f"w{number}x", ",")]
    found = scores_of([*tokens, "late", ",", "late"], "topicrank")
    assert len(found) == MOST_PHRASES
    assert "late" in found


def closures_by_adherence(graph, k):
    near = {x: set(nx.single_source_shortest_path_length(graph, x, k)) - {x} for x in graph}

    def closure(terms):
        adherence = terms.union(*(near[x] for x in terms if len(near[x]) > k))
        return terms if adherence == terms else closure(adherence)

    return {x: closure(frozenset([x])) for x in graph}


def scores_by_closures(closures):
    return {
        x: math.log2(1.5 + 1 / (len(own) + sum(len(other) for other in closures.values() if x in other)))
        for x, own in closures.items()
    }


def test_closures_are_those_of_iterated_adherence():
    sparse = [nx.gnm_random_graph(14, 8 + seed % 8, seed) for seed in range(40)]
    for graph in [*nx.graph_atlas_g()[:209], *sparse]:  # the atlas: every graph of up to six nodes
        space = Space.of(as_edges(graph))
        literal = [closures_by_adherence(graph, k) for k in range(len(graph) + 1)]
        assert space.closure_counts() == [len(set(closures.values())) for closures in literal]
        for k, closures in enumerate(literal):
            assert space.scores(k).tolist() == pytest.approx(list(scores_by_closures(closures).values()))


@pytest.mark.parametrize(
    ("counts", "k"), [([9, 9, 9, 9, 3, 5, 5, 5, 7, 9, 9, 9, 9], 6), ([9, 3, 3, 5, 5, 9], 1), ([2, 2, 2], 1)]
)
def test_k_is_the_middle_of_the_longest_inner_range(counts, k):
    assert stable_k(counts) == k


def test_pretopology_prefers_terms_that_reach_few_then_the_frequent():
    gap = " of the" * 6
    text = f"bax, cax, dax, fax, dax{gap} gax bex cex{gap} dix{gap} dix"
    found = extract_keyphrases(text, "pretopology", pipeline="blank:en")
    assert [phrase.text for phrase in found] == ["dix", "gax bex", "cex", "dax", "bax", "cax", "fax"]
    assert [found[0].score, found[-1].score] == pytest.approx([1, math.log2(1.5 + 1 / 20)])


def test_tfidf_counts_over_the_documents_given():
    samples = [sample(seed) for seed in range(4)]
    df = Counter(phrase for _, places in samples for phrase in places)
    texts = [" ".join(tokens) for tokens, _ in samples]
    outcomes = extract_keyphrases_many(texts, "tfidf", top=99, pipeline="blank:en")
    for (tokens, places), outcome in zip(samples, outcomes, strict=True):
        words = len(tokens) - tokens.count(",")
        expected = {phrase: len(at) / words * math.log2(4 / df[phrase]) for phrase, at in places.items()}
        assert [phrase.score for phrase in outcome.result] == pytest.approx(sorted(expected.values())[::-1])
        assert {phrase.text: phrase.score for phrase in outcome.result} == pytest.approx(expected)
