"""The published clients, unchanged but for their URL."""

import html
import socket
from urllib.parse import urlsplit

import pytest
import spacy
import spotlight
import tagme
from serving import serving

TEXT = "A NASA probe reached Mars on Friday."
EMOJI = "🚀🚀 A NASA probe 🛰 reached Mars on Friday."
NOTHING = "zzxq 🚀"
MARS = "http://dbpedia.org/resource/Mars"


@pytest.fixture(scope="module")
def python_server(demo_folder):
    with serving(demo_folder, "--spotlight-offsets", "code-points") as (url, _):
        yield url


@pytest.fixture(autouse=True)
def only_our_servers(monkeypatch, server, python_server):
    """These clients default to public hosts, and look a host up before each connection."""
    ours = {(url.hostname, url.port) for url in map(urlsplit, (server, python_server))}
    look_up = socket.getaddrinfo

    def guarded(host, port, *arguments, **options):
        if (host, port) not in ours:
            pytest.fail(f"a client tried to reach {host}:{port}")
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")


def utf16(text, start, end):
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@pytest.mark.parametrize("text", [TEXT, EMOJI])
def test_pyspotlight(server, text):
    resources = spotlight.annotate(f"{server}/rest/annotate", text, spotter="LingPipeSpotter")
    mars = next(resource for resource in resources if resource["URI"] == MARS)
    assert utf16(text, mars["offset"], mars["offset"] + 4) == mars["surfaceForm"] == "Mars"
    assert mars["support"] > 0
    assert 0.5 < mars["similarityScore"] <= 1
    forms = spotlight.candidates(f"{server}/rest/candidates", text, confidence=0.5)
    assert {form["name"]: form["resource"]["uri"] for form in forms}["Mars"] == "Mars"


def test_pyspotlight_filters_and_finds_nothing(server):
    filters = {"types": "DBpedia:Organisation"}
    resources = spotlight.annotate(f"{server}/rest/annotate", TEXT, filters=filters)
    assert [resource["surfaceForm"] for resource in resources] == ["NASA"]
    with pytest.raises(spotlight.SpotlightException, match="No Resources"):
        spotlight.annotate(f"{server}/rest/annotate", NOTHING)
    with pytest.raises(spotlight.SpotlightException, match="No surface forms"):
        spotlight.candidates(f"{server}/rest/candidates", NOTHING)


def spacy_client(url, process):
    nlp = spacy.blank("en")
    nlp.add_pipe("dbpedia_spotlight", config={"dbpedia_rest_endpoint": f"{url}/rest", "process": process})
    return nlp


@pytest.mark.parametrize("process", ["annotate", "spot", "candidates"])
def test_spacy_dbpedia_spotlight(server, python_server, process):
    mars = ("Mars", "" if process == "spot" else MARS)
    for url, text in ((server, TEXT), (server, "We saw Mars."), (python_server, EMOJI)):
        nlp = spacy_client(url, process)
        assert mars in [(ent.text, ent.kb_id_) for ent in nlp(text).ents]
        assert not nlp(NOTHING).ents


def test_spacy_dbpedia_spotlight_sends_128_at_once(server):
    docs = spacy_client(server, "annotate").pipe([TEXT] * 128, batch_size=128)
    assert sum(MARS in [ent.kb_id_ for ent in doc.ents] for doc in docs) == 128


@pytest.mark.parametrize("text", [TEXT, EMOJI])
def test_tagme(server, text):
    annotations = tagme.annotate(text, "any", api=f"{server}/tagme/tag").annotations
    mentions = tagme.mentions(text, "any", api=f"{server}/tagme/spot").mentions
    assert {"NASA", "Mars"} <= {found.entity_title for found in annotations if found.score > 0.25}
    assert {"NASA", "Mars"} <= {found.mention for found in mentions if found.linkprob > 0}
    assert all(utf16(text, found.begin, found.end) == found.mention for found in annotations + mentions)


@pytest.mark.parametrize("text", [NOTHING, ""])
def test_tagme_finds_nothing(server, text):
    assert tagme.annotate(text, "any", api=f"{server}/tagme/tag").annotations == []
    assert tagme.mentions(text, "any", api=f"{server}/tagme/spot").mentions == []


def test_tagme_relatedness(server, monkeypatch):
    monkeypatch.setattr(tagme, "HTML_PARSER", html)  # it calls a method that Python 3.9 removed
    pairs = [("Mars", "Jet Propulsion Laboratory"), ("Mars", "NASA"), ("Mars", "Zzxq")] * 50
    by_title = list(tagme.relatedness_title(pairs, "any", api=f"{server}/tagme/rel"))
    assert [pair for pair, _ in by_title] == pairs
    assert 0 < by_title[1][1] < 1
    assert by_title[2][1] is None
    annotations = tagme.annotate(TEXT, "any", api=f"{server}/tagme/tag").annotations
    ids = {found.entity_title: found.entity_id for found in annotations}
    by_id = tagme.relatedness_wid((ids["Mars"], ids["NASA"]), "any", api=f"{server}/tagme/rel")
    assert by_id.get_relatedness() == by_title[1][1]
