import random

import networkx as nx
import numpy as np
import pytest

from kbindex.ingest.runs import PairSorter, distinct, pack


def random_wiki(seed):
    rng = random.Random(seed)
    pages = [f"Page_{n}" for n in range(120)] + ["Zürich", 'Say_"hi"?', "100%_Wolf", "AC/DC", "東京", "😀"]
    redirects = {page: rng.choice(pages) for page in rng.sample(pages, 40)}
    disambiguations = [(page, rng.choice(pages)) for page in rng.sample(pages, 6)]
    links = [(rng.choice(pages), rng.choice(pages[: rng.randint(1, len(pages))])) for _ in range(1500)]
    return pages, redirects, disambiguations, links


def plain_links(redirects, disambiguations, links):
    def resolve(page):
        seen = set()
        while page in redirects:
            if page in seen:
                return None
            seen.add(page)
            page = redirects[page]
        return None if page in dict(disambiguations) else page

    resolved = {(resolve(a), resolve(b)) for a, b in links}
    return {(a, b) for a, b in resolved if a and b and a != b}, resolve


@pytest.mark.parametrize("seed", range(3))
def test_links_redirects_and_pagerank_equal_plain_python(make_index, seed):
    pages, redirects, disambiguations, links = random_wiki(seed)
    index = make_index(
        labels=pages, links=links, redirects=redirects.items(), disambiguations=disambiguations
    )
    expected, resolve = plain_links(redirects, disambiguations, links)

    titles = list(index.titles)
    assert titles == sorted({resolve(page) for page in pages} - {None})
    for page in pages:
        assert index.find(page) == (titles.index(resolve(page)) if resolve(page) else None)
    together = index.inlinks_of(np.arange(len(index)))
    for entity, title in enumerate(titles):
        inlinks = sorted(a for a, b in expected if b == title)
        assert [titles[source] for source in index.inlinks(entity)] == inlinks
        assert [titles[source] for source in together[entity]] == inlinks
        assert [titles[target] for target in index.outlinks[entity]] == sorted(
            b for a, b in expected if a == title
        )
    assert index.linking_pages == len({a for a, _ in expected})
    assert index.manifest.counts["links"] == len(expected)

    graph = nx.DiGraph(expected)
    graph.add_nodes_from(titles)
    ranks = nx.pagerank(graph, tol=1e-10)
    assert index.pagerank == pytest.approx([ranks[title] for title in titles], abs=1e-5)


def test_a_link_to_a_missing_page_makes_an_entity_only_in_a_partial_build(make_index):
    records = {"labels": ["A", "B"], "links": [("A", "B"), ("A", "Red"), ("A", "File:X.png"), ("A", "B__1")]}
    assert list(make_index(**records).titles) == ["A", "B"]
    assert list(make_index(partial=True, **records).titles) == ["A", "B", "Red"]


def test_a_colon_alone_does_not_make_a_namespace(make_index):
    others = ["Category:X", "Wikt:x", "S:Text", "Template:Y", "User_talk:Z", "De:Haus"]
    articles = ["A", "StarCraft_II:_Wings", "V:_The_Final_Battle"]
    assert list(make_index(links=[("A", title) for title in others + articles]).titles) == articles


def test_sorted_runs_merge_whatever_their_size(tmp_path):
    rng = np.random.default_rng(0)
    rows, values = (rng.random((2, 50_000)) ** 3 * 9001).astype(np.uint32)
    sorter = PairSorter(tmp_path / "runs", 9001)
    for start in range(0, len(rows), 7000):
        sorter.add(distinct(pack(rows, values)[start : start + 7000]))
    pieces = list(sorter.merged(3000))
    assert len(pieces) > 5
    assert sum(len(piece) for _, piece in pieces) == 9001
    merged = [
        pair for first, piece in pieces for pair in zip(piece.rows() + first, piece.values, strict=True)
    ]
    assert merged == sorted(set(zip(rows, values, strict=True)))
