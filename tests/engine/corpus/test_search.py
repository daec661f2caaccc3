"""Search, against a plain version of its formula."""

import json
import random
import shutil
from collections import Counter
from math import log, sqrt
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from kbengine import Engine, Record, SearchFilter
from kbengine.corpus.search import bags, ranking, segments
from kbengine.interfaces.cli import main
from kbengine.similarity.blend.evidence import profile_of
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import KbindexError

NAMES = ["Dresden", "Leipzig", "Elbe", "Marie Curie", "Radium"]
WORDS = [f"{a}{b}x" for a in ("bal", "cor", "dun", "fep", "gim", "hov") for b in "aeiouy"]


def made_up(count, seed=0):
    rng = random.Random(seed)

    def text():
        words = rng.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=rng.randint(3, 25))
        return f"{' '.join(words)} near {' and '.join(rng.sample(NAMES, rng.randint(1, 2)))}."

    return [Record(f"d{number}", text()) for number in range(count)]


RECORDS = made_up(80)
QUERIES = [record.text for record in made_up(3, seed=1)] + ["hovyx", RECORDS[7].text]


@pytest.fixture(scope="module")
def engine(make_index):
    pages = [f"Page {number}" for number in range(40)]
    index = make_index(
        labels=NAMES + pages,
        links=[(page, name) for at, name in enumerate(NAMES) for page in pages[4 * at : 4 * at + 8]],
        anchors=[(name, name, 8) for name in NAMES],
        abstracts=[
            (page, f"{NAMES[at // 4 % 5]} {WORDS[at % 30]} {WORDS[at % 7]}") for at, page in enumerate(pages)
        ],
        ontology=[("City", "Place"), ("River", "Place"), ("Place", None), ("Person", None)],
        types=[("Dresden", "City"), ("Leipzig", "City"), ("Elbe", "River"), ("Marie Curie", "Person")],
        categories=[("Dresden", "Capitals"), ("Leipzig", "Cities"), ("Elbe", "Saxony")],
        broader=[("Capitals", "Cities"), ("Cities", "Saxony")],
    )
    return Engine(index)


@pytest.fixture(scope="module")
def corpus(engine, tmp_path_factory):
    corpus = engine.corpus(tmp_path_factory.mktemp("search") / "corpus")
    corpus.add(RECORDS)
    return corpus


def answers(corpus):
    return [corpus.search(query, top=30) for query in QUERIES]


def dot(a, b):
    return sum(weight * b.get(key, 0) for key, weight in a.items())


def scaled(weights, power):
    size = sum(weight**power for weight in weights.values()) ** (1 / power)
    return {key: weight / size for key, weight in weights.items()}


def heaviest(weights, top):
    return dict([pair for pair in sorted(weights.items(), key=lambda pair: -pair[1]) if pair[1] > 0][:top])


def plain_scores(index, query):
    texts = {record.id: record.text for record in RECORDS}
    documents = {n: Document(index, t, Pipeline(index.pipeline)) for n, t in {**texts, None: query}.items()}
    counts = {n: dict(zip(d.terms.keys, d.terms.counts.tolist(), strict=True)) for n, d in documents.items()}
    frequency = Counter(key for name in texts for key in counts[name])
    mean = sum(sum(counts[name].values()) for name in texts) / len(texts)

    def idf(key):
        return log(1 + (len(texts) - frequency[key] + 0.5) / (frequency[key] + 0.5))

    def tfidf(name):
        return scaled({key: (1 + log(count)) * idf(key) for key, count in counts[name].items()}, 2)

    def bm25(bag):
        scores = {}
        for name in others:
            half = 1.2 * (0.25 + 0.75 * sum(counts[name].values()) / mean)
            scores[name] = dot(
                scaled(bag, 1), {key: count / (count + half) for key, count in counts[name].items()}
            )
        return {name: score / sqrt(max(scores.values())) for name, score in scores.items()}

    def knowledge(name):
        p = SimpleNamespace(**profile_of(documents[name]).features)
        pairs = (
            (p.entities.ids, map(sqrt, p.entities.weights)),
            *((v.ids, v.weights) for v in (p.context, p.concepts)),
        )
        return [dict(zip(*pair, strict=True)) for pair in pairs] + [dict(enumerate(p.theme))]

    others, bag = [name for name in texts if texts[name] != query], Counter()
    words = bm25(tfidf(None))
    for name, score in heaviest(words, 10).items():
        bag.update({key: score**ranking.FEEDBACK_POWER * weight for key, weight in tfidf(name).items()})
    feedback = bm25(heaviest(bag, 50))
    both = {name: (words[name] + feedback[name]) / 2 for name in others}
    scores = {name: 1 for name in texts if name not in others}
    for name in others:
        near = heaviest({a: dot(tfidf(name), tfidf(a)) for a in heaviest(both, 50) if a != name}, 5)
        known = [max(dot(a, b), 0) for a, b in zip(knowledge(None), knowledge(name), strict=True)]
        parts = [words[name], feedback[name], dot(near, both) / (sum(near.values()) + 0.5), *known, 0, 0]
        if words[name] or any(parts[part] >= least * 0.7 for part, least in ranking.ANSWERING.items()):
            scores[name] = np.average(parts, weights=ranking.WEIGHTS)
    return scores


@pytest.mark.parametrize("query", QUERIES[2:])
def test_scores_follow_the_formula(engine, corpus, query):
    hits = corpus.search(query, top=100, exhaustive=True)
    assert {hit.id: hit.score for hit in hits} == pytest.approx(plain_scores(engine.index, query), abs=1e-5)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_few_candidates_hold_the_best_and_score_the_same(corpus, monkeypatch):
    monkeypatch.setattr(ranking, "CANDIDATES", 25)
    for query in QUERIES:
        assert corpus.search(query, top=3) == corpus.search(query, top=3, exhaustive=True)


def test_a_stored_text_finds_itself_first(engine, tmp_path):
    corpus = engine.corpus(tmp_path / "corpus")
    texts = [
        "balax balax balax corax corax corax",
        "corax balax",
        "balax corax",
        "To be or not to be",
        "balax corax",
    ]
    corpus.add(map(Record, range(len(texts)), texts))
    for number, text in enumerate(texts[:4]):
        first, *rest = corpus.search(f" {text}\n")
        assert (first.id, first.score) == (number, 1)
        assert all(0 < hit.score < 1 for hit in rest if texts[hit.id] != text)
    assert [(hit.id, hit.score) for hit in corpus.search_by_id(4, top=2)] == [(4, 1), (2, 1)]
    assert corpus.search("") == corpus.search("unheard") == ()


def test_parts_and_matches_add_up(corpus):
    texts, seen = {record.id: record.text for record in RECORDS}, set()
    for query in QUERIES:
        for hit in corpus.search(query, top=3, explain=True):
            for part in hit.explanation.parts:
                matches = [match for match in hit.explanation.matches if match.part == part.name]
                assert sum(match.contribution for match in matches) == pytest.approx(part.contribution)
                seen.update(match.part for match in matches)
            assert sum(part.contribution for part in hit.explanation.parts) == pytest.approx(hit.score)
            for match in hit.explanation.matches:
                if match.via == "the same word":
                    assert query[slice(*match.a_offsets[0])] == texts[hit.id][slice(*match.b_offsets[0])]
    assert seen == {"identical", *np.array(ranking.PARTS[:-1])[ranking.WEIGHTS > 0]}


@pytest.mark.parametrize(
    ("only", "groups"),
    [
        (SearchFilter(entities="Marie Curie"), ["Marie_Curie"]),
        (SearchFilter(entities=["Elbe", "Dresden"]), ["Elbe", "Dresden"]),
        (SearchFilter(types=["city"]), ["Dresden Leipzig"]),
        (SearchFilter(types=["Place", "Person"]), ["Dresden Leipzig Elbe", "Marie_Curie"]),
        (SearchFilter(categories=["Saxony"], depth=0), ["Elbe"]),
        (SearchFilter(categories=["Saxony"], depth=1), ["Elbe Leipzig"]),
        (SearchFilter(categories=["Category:Saxony"]), ["Elbe Leipzig Dresden"]),
    ],
)
def test_filters_come_before_the_cut(engine, corpus, monkeypatch, only, groups):
    linked = {record.id: {mention.entity for mention in engine.link(record.text)} for record in RECORDS}

    def found(**options):
        return [(hit.id, hit.score) for hit in corpus.search(QUERIES[0], **options)]

    every = found(top=100)
    passing = [hit for hit in every if all(linked[hit[0]] & set(group.split()) for group in groups)]
    assert 0 < len(passing) < len(every)
    monkeypatch.setattr(ranking, "CANDIDATES", len(passing))
    assert found(top=len(passing) // 2, only=only) == passing[: len(passing) // 2]
    assert found(top=100, only=only) == passing


def test_results_do_not_depend_on_a_corpus_s_history(engine, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "POSTINGS_AT_ONCE", 150)
    other, passing = engine.corpus(tmp_path), [Record(f"x{r.id}", r.text) for r in made_up(20, seed=2)]
    other.add([Record("d70", "hovyx hovyx, to be replaced")])
    for start in range(0, 80, 8):
        other.add([*RECORDS[start : start + 8], *passing[start // 4 : start // 4 + 2]])
    assert answers(other) != answers(corpus)
    other.remove([record.id for record in passing])
    assert answers(other) == answers(corpus)
    assert 1 < len(list(tmp_path.glob("*/search/*"))) < 10


def test_freed_rows_leave_the_disk(engine, tmp_path):
    corpus = engine.corpus(tmp_path)
    corpus.add(RECORDS)
    corpus.remove([record.id for record in RECORDS])
    assert [path.stat().st_size for path in tmp_path.glob("*/search/*/postings.*")] == [0]
    assert corpus.search(QUERIES[0], only=SearchFilter(types="Place")) == ()
    corpus.add(RECORDS[:1])
    assert [hit.id for hit in corpus.search(RECORDS[0].text)] == ["d0"]


@pytest.mark.parametrize(
    "harm",
    [
        shutil.rmtree,
        lambda segment: segment.rename(segment.with_name("unfinished")),
        lambda segment: (segment / "postings.uint32").write_bytes(b"1234"),
        lambda segment: (segment / "keys.uint64").unlink(),
    ],
)
def test_a_lost_segment_costs_no_result_and_is_written_again(engine, corpus, tmp_path, harm):
    engine.corpus(tmp_path).add(RECORDS[:50])
    engine.corpus(tmp_path).add(RECORDS[50:])
    whole = sorted(tmp_path.glob("*/search/*/*"))
    harm(whole[-1].parent)
    assert answers(engine.corpus(tmp_path)) == answers(corpus)
    engine.corpus(tmp_path).add([])
    assert sorted(tmp_path.glob("*/search/*/*")) == whole
    assert answers(engine.corpus(tmp_path)) == answers(corpus)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "1 or more"),
        ({"only": SearchFilter(entities="Dresdenn")}, "did you mean Dresden"),
        ({"only": SearchFilter(types="Citty")}, "did you mean City"),
        ({"only": SearchFilter(categories="Saxonny")}, "did you mean Saxony"),
    ],
)
def test_bad_requests(corpus, options, message):
    with pytest.raises(KbindexError, match=message):
        corpus.search("balax", **options)
    with pytest.raises(KbindexError, match=message):
        list(corpus.search_many([], **options))


def test_the_command_and_the_engine_agree(engine, corpus):
    def run(*arguments):
        places = "--corpus", str(corpus.folder), "--index", str(engine.index.folder)
        return CliRunner().invoke(main, ["search", *places, *arguments])

    hits = engine.search(RECORDS[7].text, corpus=corpus.folder, top=3, only=SearchFilter(types="Place"))
    for query in ("--text", RECORDS[7].text), ("--id", "d7"):
        printed = json.loads(run(*query, "--top", "3", "--type", "Place", "--json").stdout)["hits"]
        assert [(hit["id"], hit["score"]) for hit in printed] == [(hit.id, hit.score) for hit in hits]
    assert "identical" in run("--id", "d7", "--explain").stdout
    assert RECORDS[7].text[:30] in run("--id", "d7").stdout
    missing = run("--id", "nobody")
    assert missing.exit_code == 1
    assert "nobody" in missing.stderr
    assert run("--id", "d7", "--text", "balax").exit_code == 2


@pytest.mark.parametrize("top", [1, 10, 2000])
def test_the_best_are_those_of_a_stable_sort(top):
    rng = np.random.default_rng(0)
    scores, allowed = rng.integers(0, 300, 3000).astype(float), rng.random(3000) < 0.5
    expected = [row for row in np.argsort(-scores, kind="stable") if allowed[row]][:top]
    assert bags.best(scores, allowed, top).tolist() == expected
