"""Syntax, filters, totals and pages, against a plain scan."""

import csv
import json
import random
import re

import pytest
from click.testing import CliRunner

from kbengine import Engine, Record, SearchFilter
from kbengine.corpus.search import conditions, ranking
from kbengine.corpus.search.syntax import parse
from kbengine.corpus.search.titles import title_of
from kbengine.interfaces.cli import main
from kbindex.errors import KbindexError, QueryError

NAMES = {"Dresden": "City", "Leipzig": "City", "Elbe": "River"}
WORDS = ["balax", "corex", "dunix", "fepox", "gimux", "hovyx"]


def made_up(number):
    rng = random.Random(number)
    words = rng.choices([*WORDS, "the"], k=rng.randint(2, 7))
    text = f"{' '.join(words)} near {rng.choice(list(NAMES))}."
    return Record(number, text, fields={"size": rng.randrange(10), "date": f"2024-03-{rng.randint(10, 28)}"})


RECORDS = list(map(made_up, range(70)))
FILLER = "The telescope took pictures of distant stars and galaxies for many years. " * 8
STORIES = {
    "virus": "Tuberculosis spreads among people with AIDS.",
    "british": "Aids and tuberculosis, said the clinic.",
    "money": "Tuberculosis clinics ask for aid. Help us, they say.",
    "spill": f"An oil-spill hit the US coast. {FILLER}Oil was cheap. {FILLER}An oil\nspill cost 3.5 bn.",
    "apart": "They spill oil on the Économie Générale. To be or not to be.",
    "river": f"{FILLER}The Elbe flooded Dresden in 2002. {FILLER}",
}


@pytest.fixture(scope="module")
def corpus(make_index, tmp_path_factory):
    pages = [f"Page {number}" for number in range(24)]
    index = make_index(
        labels=[*NAMES, *pages],
        links=[(page, name) for at, name in enumerate(NAMES) for page in pages[8 * at : 8 * at + 8]],
        anchors=[(name, name, 8) for name in NAMES],
        ontology=[("City", None), ("River", None)],
        types=list(NAMES.items()),
    )
    corpus = Engine(index).corpus(tmp_path_factory.mktemp("syntax"))
    corpus.add([Record("gone", " ".join(WORDS)), *RECORDS])
    corpus.remove(["gone"])
    return corpus


@pytest.fixture(scope="module")
def stories(demo_folder, tmp_path_factory):
    corpus = Engine.open(demo_folder).corpus(tmp_path_factory.mktemp("stories"))
    corpus.add(STORIES)
    return corpus


def random_clause(rng, depth=2):
    """As a query, and as a test of a text."""
    kind = rng.choice(["word", "phrase", "AND", "OR", "NOT"][: 5 if depth else 2])
    if kind in ("word", "phrase"):
        words = rng.choice(WORDS) + (f" {rng.choice([*WORDS, 'the'])}" if kind == "phrase" else "")
        return f'"{words}"' if kind == "phrase" else words, lambda text: words in text
    (a, has_a), (b, has_b) = random_clause(rng, depth - 1), random_clause(rng, depth - 1)
    if kind == "NOT":
        return f"(+{a} {rng.choice(['NOT ', '-'])}{b})", lambda text: has_a(text) and not has_b(text)
    return f"({a} {kind} {b})", lambda text: (all if kind == "AND" else any)([has_a(text), has_b(text)])


def random_filter(rng):
    size, name = rng.randrange(8), rng.choice(list(NAMES))
    return rng.choice(
        [
            (SearchFilter(), lambda record: True),
            (SearchFilter(where=f"size>={size}"), lambda record: record.fields["size"] >= size),
            (SearchFilter(entities=name), lambda record: name in record.text),
            (SearchFilter(sparql="SELECT ?x { ?x a dbo:River }"), lambda record: "Elbe" in record.text),
            (
                SearchFilter(types="City", where=f"size!={size}"),
                lambda record: "Elbe" not in record.text and record.fields["size"] != size,
            ),
        ]
    )


@pytest.mark.parametrize("seed", range(24))
def test_hits_totals_and_pages_equal_a_plain_scan(corpus, monkeypatch, seed):
    monkeypatch.setattr(ranking, "CANDIDATES", 3)
    monkeypatch.setattr(ranking, "CANDIDATES_A_HIT", 1)
    monkeypatch.setattr(conditions, "_WORDS_AT_ONCE", 40)
    rng = random.Random(seed)
    (only, passes), (clause, holds), word = random_filter(rng), random_clause(rng), rng.choice(WORDS)
    query, holds = [
        (f"+{clause}", holds),
        (f"NOT {clause}", lambda text, holds=holds: not holds(text)),
        (word, lambda text: word in text),
        (None, lambda text: True),
    ][seed % 6 if seed % 6 < 4 else 0]
    expected = {record.id for record in RECORDS if passes(record) and holds(record.text)}
    every = corpus.search(query, only=only, top=1000, exhaustive=True)
    assert ({hit.id for hit in every}, every.total, len(every)) == (expected, len(expected), len(expected))
    paged = []
    while page := corpus.search(query, only=only, top=rng.randint(5, 25), skip=len(paged)):
        assert page.total == len(expected)
        paged += page
    assert page.total == len(paged) == len(expected)
    assert paged == list(corpus.search(query, only=only, top=1000))
    assert [hit.score for hit in paged] == sorted((hit.score for hit in paged), reverse=True)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tuberculosis NOT AIDS", "money"),
        ("tuberculosis -aids", ""),
        ("+clinic", "british money"),
        ("“oil spill”", "spill"),
        ('oil -"oil spill"', "apart"),
        ('"economie generale" OR "Générale to be"', "apart"),
        ('"to be or not to be"', "apart"),
        ("+US", "spill"),
        ("+3.5 OR +2002", "spill river"),
        ("the oil NOT coast", "apart"),
        ('"spill oil" tuberculosis', "apart"),
        ("aid AND tuberculosis OR Elbe AND NOT oil", "virus british money river"),
        ('"galaxies tuberculosis"', ""),
    ],
)
def test_operators(stories, query, expected):
    assert {hit.id for hit in stories.search(query)} == set(expected.split())


def test_excluded_words_do_not_rank(stories):
    (hit,) = stories.search("tuberculosis NOT AIDS", explain=True)
    assert "aid" not in {match.b for match in hit.explanation.matches}
    assert parse("a NOT (b OR c) +d").text.split() == ["a", "d"]


@pytest.mark.parametrize(
    "text",
    [
        "Dresden - a city on the Elbe",
        "it fell to -5 degrees, +/- 2",
        "pre- and post-war C++ --help",
        "the storm -the worst in years- hit",
        'a 12" pizza',
        'he said "we will rebuild the city and then left',
        'The minister called it "a recipe for ruin".',
        "This is NOT a drill.",
        "WAR AND PEACE IN EUROPE",
        "cats OR dogs\n-mice",
        "profits at the firm were NOT as high as many in the city had hoped",
        "Mercury (planet",
    ],
)
def test_prose_is_not_syntax(text):
    assert (parse(text).text, parse(text).condition) == (text, None)


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ('"oil spill', "quotation mark has no partner"),
        ("oil AND", "AND has nothing after"),
        ("OR oil", "OR has nothing before"),
        ("(oil OR gas", "never closed"),
        ("oil OR gas)", "never opened"),
        ('oil ""', "holds no word"),
        ("NOT " * 400 + "oil", "nested"),
    ],
)
def test_a_broken_query_is_named(stories, query, fault):
    with pytest.raises(KbindexError, match=fault):
        stories.search(query)
    broken, sound = stories.search_many([query, "+coast"])
    assert fault in broken.error
    assert [hit.id for hit in sound.result] == ["spill"]
    assert stories.search(query, plain=True)[0].id in ("spill", "apart")


def test_any_string_is_read_or_refused(stories):
    rng, outcomes = random.Random(0), set()
    for _ in range(150):
        query = "".join(
            rng.choices(
                [*'"“()-+  .é\ud800²_', " OR ", " NOT ", "oil ", "-US ", "+oil "], k=rng.randint(1, 7)
            )
        )
        try:
            outcomes.add(bool(parse(query).condition and stories.search(query, top=1)))
        except QueryError:
            outcomes.add(None)
    assert outcomes == {True, False, None}


def marked(hit):
    return [STORIES[hit.id][start:end] for start, end in hit.passage.marks]


def test_matches_are_marked(stories):
    assert marked(stories.search('"oil spill" costs')[0]) == ["oil\nspill", "cost"]
    assert marked(stories.search("flooding", only=SearchFilter(types="River"))[0]) == ["Elbe", "flooded"]
    assert marked(stories.search(only=SearchFilter(entities="Dresden"))[0]) == ["Dresden"]


def test_passages_can_be_the_hits(stories):
    hits = stories.search("oil", unit="passage", explain=True)
    assert sorted(hit.id for hit in hits) == ["apart", "spill", "spill", "spill"]
    assert len({(hit.id, hit.passage.start) for hit in hits}) == hits.total == 4
    assert all(map(marked, hits))
    assert sum(part.contribution for part in hits[0].explanation.parts) == pytest.approx(hits[0].score)
    assert stories.search("oil", unit="passage", explain=True, skip=1, top=2) == hits[1:3]


def test_a_filter_alone_puts_the_newest_or_the_most_telling_first(corpus, tmp_path):
    hits = corpus.search(only=SearchFilter(where="size<5"), top=100)
    expected = sorted(
        (r for r in RECORDS if r.fields["size"] < 5), key=lambda r: r.fields["date"], reverse=True
    )
    assert [(hit.id, hit.fields) for hit in hits] == [(record.id, record.fields) for record in expected]
    other = Engine(corpus.index).corpus(tmp_path)
    other.add({"some": "Dresden and Leipzig, on the Elbe.", "all": "On the Elbe."})
    assert [hit.id for hit in other.search(only=SearchFilter(entities="Elbe"))] == ["all", "some"]


def test_a_name_that_the_index_lacks_filters(demo_folder, tmp_path):
    corpus = Engine.open(demo_folder).corpus(tmp_path)
    corpus.add({1: "On Monday, Mr Quorvald Zembrisky said that the dam would hold.", 2: "The dam broke."})
    (hit,) = corpus.search(only=SearchFilter(entities="Quorvald Zembrisky"))
    assert (hit.id, hit.passage.marks) == (1, ((14, 32),))


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("ASK { ?x a dbo:River }", "must select"),
        ("SELECT ?x { BIND(3 AS ?x) }", "'3'"),
        ("SELEC", "`sparql=`"),
    ],
)
def test_sparql_must_select_entities(corpus, query, fault):
    with pytest.raises(QueryError, match=re.escape(fault)):
        corpus.search(only=SearchFilter(sparql=query))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            "The river rose all night, as Mary\nSmith had said that it would.",
            "The river rose all night, as Mary Smith had said that it would.",
        ),
        ("\n# Floods\nThe Elbe rose.", "Floods"),
        (
            "Oil that\r\nspilled off the\r\nAlaskan coast\r\n\r\nspread.",
            "Oil that spilled off the Alaskan coast",
        ),
        ("words " * 30, "words " * 12 + "words…"),
        ("", ""),
    ],
)
def test_titles(text, title):
    assert title_of(Record(0, text)) == title
    assert title_of(Record(0, text, fields={"Title": "Own"})) == "Own"


def test_the_command_needs_no_query(corpus, tmp_path):
    def run(*arguments):
        places = "--corpus", str(corpus.folder), "--index", str(corpus.index.folder)
        return CliRunner().invoke(main, ["search", *places, *arguments])

    options = "--entity", "Elbe", "--top", "2", "--skip", "1"
    hits = corpus.search(only=SearchFilter(entities="Elbe"), top=2, skip=1)
    row = json.loads(run(*options, "--json").stdout)
    assert (row["total"], [hit["title"] for hit in row["hits"]]) == (hits.total, [hit.title for hit in hits])
    assert f"2 to 3 of {hits.total} hits. For more, add --skip 3." in run(*options).stdout
    assert run(*options, "--out", str(tmp_path / "hits.csv")).exit_code == 0
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig") as lines:
        assert [row["date"] for row in csv.DictReader(lines)] == [hit.fields["date"] for hit in hits]
    assert run().exit_code == 2
