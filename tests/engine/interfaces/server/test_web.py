"""What lies behind the web page, without a browser."""

import asyncio
import pickle
import re
from dataclasses import astuple, replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from jinja2 import ChoiceLoader, DictLoader
from selectolax.lexbor import LexborHTMLParser
from serving import PATIENCE, serving
from support import SAMPLE

from kbengine import Engine, GraphSettings, read_documents
from kbengine.interfaces.comparison import Comparison
from kbengine.interfaces.server.answers import ServedEngine
from kbengine.interfaces.server.following import Indexes
from kbengine.interfaces.server.settings import Settings
from kbengine.interfaces.server.web import clusters, held
from kbengine.interfaces.server.web.addresses import Addresses
from kbengine.interfaces.server.web.answering import answer
from kbengine.interfaces.server.web.messages import for_visitors
from kbengine.interfaces.server.web.screens import Visit
from kbengine.render.html import rendering, wording
from kbengine.results.entities import Fact
from kbengine.results.json_lines import json_line

TEXT = "NASA sent astronauts to the Moon. The rocket left Earth orbit."


@pytest.fixture
def engine(demo_index, served_corpus):
    return ServedEngine(Indexes(demo_index, demo_index), str(served_corpus))


def shown(engine, path, packed=None, **query):
    site = Addresses(path, tuple(query.items()), has_corpus=True)
    reply = answer(engine, Visit(site, {}, Settings(), packed))
    assert reply.status == 200
    return reply.content.decode()


def test_the_page_files_and_notebooks_share_their_templates(engine, monkeypatch):
    """One edit to a shared template shows in all three."""
    environment = rendering._environment.__wrapped__()
    edited = {
        name: re.sub(
            r"({% macro (\w+)\(.*?%})", r"\1<!--\2-->", environment.loader.get_source(environment, name)[0]
        )
        for name in ("views.html", "overview.html")
    }
    environment.loader = ChoiceLoader([DictLoader(edited), environment.loader])
    monkeypatch.setattr(rendering, "_environment", lambda: environment)
    corpus, packed = engine.served_corpus, clusters._packed(engine)
    for macro, result, path, query in (
        ("mentions", engine.link(TEXT), "entities", {"text": TEXT}),
        ("keyphrases", engine.keyphrases(TEXT), "keyphrases", {"text": TEXT}),
        ("topics", engine.topics(TEXT), "topics", {"text": TEXT}),
        ("graph", engine.graph(TEXT), "graph", {"text": TEXT}),
        ("explained", engine.similarity(TEXT, "The Moon."), "compare", {"a": TEXT, "b": "The Moon."}),
        ("hits", corpus.search(TEXT), "search", {"text": TEXT}),
        ("entity_lists", corpus.report(), "collection", {}),
    ):
        page, file = shown(engine, path, **query), shown(engine, path, packed, **query, download="html")
        assert [f"<!--{macro}-->" in each for each in (page, file, result._repr_html_())] == [True] * 3, macro


def test_no_worker_finds_the_clusters_again(engine, demo_index, served_corpus, monkeypatch):
    packed = clusters._packed(ServedEngine(Indexes(demo_index, demo_index), str(served_corpus)))
    monkeypatch.setattr("kbengine.corpus.clusters.membership.assignment_of", None)
    for stale in None, replace(packed, state="earlier"):
        with pytest.raises(clusters.ClustersWantedError):
            shown(engine, "search", stale, cluster="1")
    first = pickle.loads(packed.content).clustering.clusters[0]
    assert shown(engine, "search", packed, cluster=str(first.cluster)).count("<article") == len(
        first.documents
    )
    assert "<circle" in shown(engine, "map")
    assert "<circle" in shown(engine, "collection", download="html")


def test_the_clusters_follow_the_corpus_and_errors_name_no_folder(demo_folder, tmp_path):
    with Engine.open(demo_folder) as engine:
        (corpus := engine.corpus(tmp_path / "private")).add([TEXT])
        with serving(demo_folder, "--corpus", corpus.folder) as (url, _):
            for documents in 1, 2:
                assert httpx.get(f"{url}/map", timeout=PATIENCE).text.count('r="4.5"') == documents
                corpus.add(["The Elbe flooded Dresden."])
            (corpus.folder / "corpus.json").write_text("{")
            reply = httpx.get(f"{url}/search", timeout=PATIENCE)
    assert 'role="alert">The collection' in reply.text and "private" not in reply.text


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("kb: no index; see `index=`", "The index: no index; see “index”."),
        ("'X' is not an entity of kb; try kbindex", "'X' is not an entity of the index; try kbindex."),
        ("corpus/documents-1/names.json: damaged; the corpus", "The collection: damaged; the corpus."),
        ("it cannot open 'HERE/kb/data-1/x.npy': gone", "It cannot open 'the index': gone."),
        ("corpus: analysed with 1f, but kb is 2e", "The collection: analysed with 1f, but the index is 2e."),
    ],
)
def test_messages_name_no_folder(message, expected, monkeypatch):
    monkeypatch.delenv("KBINDEX", raising=False)
    assert for_visitors(message.replace("HERE", str(Path.cwd())), Settings(corpus="./corpus/")) == expected


def test_an_idle_server_forgets_texts(monkeypatch):
    texts = held.HeldTexts()
    texts.hold(held.GivenText("private"))
    assert texts._texts
    monkeypatch.setattr(held, "HOURS_HELD", 0)
    monkeypatch.setattr(held, "_SWEEP_EVERY", 0)

    async def idle():
        task = asyncio.create_task(texts.keep_forgetting())
        for _ in range(3):
            await asyncio.sleep(0)
        task.cancel()

    asyncio.run(idle())
    assert not texts._texts


def test_classes_and_facts_read_as_words(engine):
    names = ["PopulatedPlace", "NCAATeamSeason", "city of McLean"]
    assert list(map(wording.class_name, names)) == ["Populated place", "NCAA team season", "city of McLean"]
    facts = Fact("largest city", "A", ""), Fact("largestcity", "A", ""), Fact("largestcity", "B", "")
    assert wording.facts(replace(engine.entity("Elbe"), facts=facts)) == [
        ("largest city", [facts[1], facts[2]])
    ]


def test_each_sum_of_a_comparison_opens_into_matches_that_add_up_to_it(encoded_folder):
    texts = [record.text for record in read_documents(SAMPLE / "texts.jsonl")]
    a, b = "\n\n".join(texts[:5]), "\n\n".join(texts[1:])
    with Engine.open(encoded_folder) as engine:
        found, plain = (
            Comparison.of(engine, ("a", "b"), (a, b), "blend", GraphSettings()),
            engine.similarity(a, b),
        )
    matches = found.result.explanation.matches
    assert [astuple(match)[:7] for match in matches] == list(map(astuple, plain.explanation.matches))
    assert "details" not in json_line(plain)
    sums = [match for match in matches if not match.a_offsets]
    assert {"the general sense of the passages", "faint ties between entities"} <= {
        match.via for match in sums
    }
    for match in sums:
        assert sum(each.contribution for each in match.details) == pytest.approx(match.contribution, rel=1e-4)
        assert match.details[0].a_offsets and match.details[0].b_offsets

    passage = next(match for match in sums if "passages" in match.via).details[0]
    page = LexborHTMLParser(rendering.document("", "comparison", found))
    summed = next(
        each for each in page.css(".sum .sum") if "general sense" in each.css_first("summary").text()
    )
    lit = summed.css_first("tbody tr").attributes["class"].replace("m", ".e")
    ends = ["".join(mark.text() for mark in pane.css(lit)) for pane in page.css(".passage")]
    assert ends == [passage.a, passage.b]


@pytest.mark.parametrize("query", [{"type": "River"}, {"category": "Floods"}, {"inlinks": "Elbe"}])
def test_a_list_of_entities_can_be_saved(engine, query):
    assert "<li><bdi>" in shown(engine, "members", **query, download="html")


def test_odd_fields_are_shown_and_their_links_select_them(demo_index, tmp_path):
    rows = [{"id": tag, "text": TEXT, "tag": tag, "user": {"name": "Ann"}} for tag in ("=x", "x")]
    Engine(demo_index).corpus(tmp_path).add(rows)
    engine = ServedEngine(Indexes(demo_index, demo_index), str(tmp_path))
    page = LexborHTMLParser(shown(engine, "entities", id="=x"))
    assert "Ann" in page.css_first(".meta").text()
    (address,) = [link.attributes["href"] for link in page.css(".meta a") if link.text() == "=x"]
    hits = LexborHTMLParser(shown(engine, "search", **dict(parse_qsl(urlsplit(address).query))))
    assert [hit.css_first(".meta bdi").text() for hit in hits.css("article")] == ["=x"]
