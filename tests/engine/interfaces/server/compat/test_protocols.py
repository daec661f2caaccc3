"""The details of each protocol that the published Python clients do not reach."""

import json
from urllib.parse import quote_plus
from xml.etree import ElementTree

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import Graph, Namespace, URIRef
from selectolax.lexbor import LexborHTMLParser
from support import SAMPLE

from kbengine import Engine
from kbengine.interfaces.server.compat import nif, tagme
from kbengine.interfaces.server.compat.offsets import Offsets

NIF, ITS = Namespace(nif.NIF), Namespace(nif.ITS)
TEXT = "🚀 A NASA probe reached Mars on Friday."
AWKWARD = 'NASA <script>"""</script> &amp; ]]> \\ \x00\x1b\r\n\t\ufffe 🚀 reached Mars.'
WRITABLE = AWKWARD.translate(dict.fromkeys([0, 0x1B, 0xFFFE], "\ufffd"))
MARS = "http://dbpedia.org/resource/Mars"
SAMPLES = [json.loads(line)["text"] for line in (SAMPLE / "texts.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def rest(client):
    def post(path="annotate", accept="application/json", **form):
        return client.post(f"/rest/{path}", data={"text": TEXT} | form, headers={"Accept": accept})

    return post


def names(reply):
    return [resource["@surfaceForm"] for resource in reply.json().get("Resources", [])]


@given(st.text("a é🚀𝔸"))
def test_offsets_agree_with_the_codec(text):
    offsets = Offsets(text, utf16=True)
    for point in range(len(text) + 1):
        units = len(text[:point].encode("utf-16-le")) // 2
        assert (offsets.for_client(point), offsets.from_client(units)) == (units, point)


def test_the_default_confidence_is_the_linkers_own_cut(rest, demo_index):
    text, counts = "\n\n".join(SAMPLES), set()
    for form, threshold in (({}, None), ({"confidence": 0.7}, 0.49), ({"confidence": 0.9}, 0.81)):
        mentions = Engine(demo_index).link(text, threshold=threshold)
        assert names(rest(text=text, **form)) == [mention.text for mention in mentions]
        counts.add(len(mentions))
    assert len(counts) == 3


def test_support_is_a_strict_bound(rest):
    mars = next(resource for resource in rest().json()["Resources"] if resource["@URI"] == MARS)
    assert "Mars" in names(rest(support=int(mars["@support"]) - 1))
    assert "Mars" not in names(rest(support=mars["@support"]))


@pytest.mark.parametrize(
    "types", ["Organisation", "dbpedia:ORGANISATION, DBpedia:Zzxq", "Schema:Organization"]
)
def test_types_and_policy(rest, types):
    assert names(rest(types=types, policy="anything")) == ["NASA"]
    assert names(rest(types=types, policy="blacklist")) == [name for name in names(rest()) if name != "NASA"]


def test_unknown_admits_untyped_entities(rest):
    resources = rest(text=SAMPLES[0], types="unknown").json()["Resources"]
    assert {resource["@types"] for resource in resources} == {""}


def test_rivals_are_listed_only_at_low_confidence(rest):
    def shapes(confidence):
        reply = rest("candidates", text="Python", confidence=confidence).json()
        return {type(form["resource"]) for form in reply["annotation"]["surfaceForm"]}

    assert (shapes(0), shapes(0.5)) == ({list}, {dict})


@pytest.mark.parametrize(
    ("path", "element"),
    [("annotate", "Resources/Resource"), ("spot", "surfaceForm"), ("candidates", "surfaceForm")],
)
def test_xml_keeps_the_text_and_offsets(rest, path, element):
    root = ElementTree.fromstring(rest(path, "text/xml", text=AWKWARD).content)
    assert root.get("text") == WRITABLE
    assert root.findall(element)[-1].get("offset") == str(AWKWARD.index("Mars") + 1)


def test_html_is_the_default_and_keeps_text_as_text(rest):
    reply = rest(accept="*/*", text=AWKWARD)
    page = LexborHTMLParser(reply.text)
    assert reply.headers["content-type"].startswith("text/html")
    assert "access-control-allow-origin" not in reply.headers
    assert (page.css_first("div").text(), page.css("script")) == (WRITABLE, [])
    assert page.css("a")[-1].attributes["href"] == MARS
    rdfa = ElementTree.fromstring(rest(accept="application/xhtml+xml", text=AWKWARD).content)
    assert rdfa.findall(".//{*}a")[-1].get("about") == MARS


@pytest.mark.parametrize("media", nif.FORMATS)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_spotlights_nif(rest, media):
    data = rest(accept=media, text=AWKWARD).content
    graph = Graph().parse(data=data, format="turtle" if media == "text/plain" else media)
    assert list(map(str, graph.objects(None, NIF.isString))) == [WRITABLE if "xml" in media else AWKWARD]
    assert int(graph.value(graph.value(None, ITS.taIdentRef, URIRef(MARS)), NIF.beginIndex)) == AWKWARD.index(
        "Mars"
    )


def test_the_accept_header_is_weighed(rest):
    assert rest(accept="text/html;q=0.2, text/xml;q=0.9").headers["content-type"].startswith("text/xml")
    assert "Mars" in names(rest(accept="application/json, text/plain, */*"))
    assert rest(accept="image/png").status_code == 406


@pytest.mark.parametrize("encode", [str, quote_plus])
def test_disambiguate_links_only_the_given_spans(rest, encode):
    xml = f'<annotation text="{encode(TEXT)}"><surfaceForm name="Mars" offset="24"/></annotation>'
    reply = rest("disambiguate", text=xml).json()
    assert reply["@text"] == TEXT
    assert [(found["@URI"], found["@offset"]) for found in reply["Resources"]] == [(MARS, "24")]
    assert "Resources" not in rest("disambiguate", text=f'<annotation text="{encode(TEXT)}"/>').json()


@pytest.mark.parametrize("encode", [str, quote_plus])
@pytest.mark.parametrize("text", ["On Mars today", "On Mars , it is cold", "On Mars "])
def test_disambiguate_takes_a_span_that_ends_in_a_space(rest, encode, text):
    xml = f'<annotation text="{encode(text)}"><surfaceForm name="{encode("Mars ")}" offset="3"/></annotation>'
    reply = rest("disambiguate", text=xml).json()
    assert reply["@text"] == text
    assert [(found["@URI"], found["@offset"]) for found in reply["Resources"]] == [(MARS, "3")]


@pytest.mark.parametrize(
    ("path", "form", "word"),
    [
        ("annotate", {"text": ""}, "no text"),
        ("annotate", {"text": "", "url": "page.html"}, "fetches no"),
        ("annotate", {"sparql": "ASK {}"}, "sparql"),
        ("annotate", {"confidence": "nan"}, "confidence"),
        ("candidates", {"support": "many"}, "support"),
        ("annotate", {"types": "Wikidata:Q5"}, "Wikidata:Q5"),
        ("spot", {"accept": "text/turtle", "prefix": "no iri"}, "IRI"),
        ("disambiguate", {}, "XML"),
        ("disambiguate", {"text": '<!DOCTYPE a [<!ENTITY m "Mars">]><annotation text="&m;"/>'}, "DOCTYPE"),
        ("disambiguate", {"text": '<a text="On Mars"><surfaceForm name="Mars" offset="-4"/></a>'}, "offset"),
    ],
)
def test_spotlight_refuses(rest, path, form, word):
    reply = rest(path, **form)
    assert (reply.status_code, word in reply.json()["error"]) == (400, True)


def test_tagme_reads_the_query_of_a_post(client):
    options = {"text": SAMPLES[3], "include_categories": "true", "include_all_spots": "true"}
    headers = {"Content-Type": "text/plain", "Accept": "application/gate+json"}
    annotations = client.post("/tagme/tag", params=options, headers=headers).json()["annotations"]
    assert any(found.get("dbpedia_categories") for found in annotations)
    spots = client.get("/tagme/spot", params=options).json()["spots"]
    assert {spot["spot"] for spot in spots} <= {found["spot"] for found in annotations}
    assert client.post("/tagme/tag?lang=de", data={"text": TEXT}).status_code == 400
    assert client.get("/tagme/tag?text=%FF").status_code == 400


def test_rel_takes_back_every_id_that_tag_gives(make_index):
    links = [(source, target) for source in ("A", "B") for target in ("Oslo", "Bergen")] + [("C", "A")]
    engine = Engine(make_index(links=links, labels=["Oslo", "Bergen"], page_ids=[("Oslo", 7)], partial=True))
    annotations = json.loads(tagme.tag(engine, "en", "Oslo and Bergen", False, False, False))["annotations"]
    oslo, bergen = (found["id"] for found in annotations)
    assert oslo == 7
    assert tagme.FIRST_OWN_ID <= bergen < 2**31
    pairs = [f"7 {bergen}", "7 0", "7 8", "7", "7 99999999999999999999"]
    results = json.loads(tagme.rel(engine, "en", pairs, []))["result"]
    assert [result.get("rel") for result in results] == [1, None, None, None, None]


def gerbil(client, text, *spans):
    context = f"<http://example.org/request_1#char=0,{len(text)}>"
    lines = [
        f"@prefix nif: <{NIF}> .",
        f"{context} a nif:Context; nif:isString {json.dumps(text, ensure_ascii=False)} .",
    ]
    lines += [
        f"<http://example.org/request_1#char={start},{end}> a nif:Phrase; nif:referenceContext {context};"
        f" nif:beginIndex {start}; nif:endIndex {end} ."
        for start, end in spans
    ]
    return client.post(
        "/nif", content="\n".join(lines), headers={"Content-Type": "text/turtle;charset=UTF-8"}
    )


def test_nif_spots_unless_spans_are_given(client):
    def linked(*spans):
        graph = Graph().parse(data=gerbil(client, AWKWARD, *spans).text, format="turtle")
        found = {}
        for node, uri in graph.subject_objects(ITS.taIdentRef):
            assert str(graph.value(graph.value(node, NIF.referenceContext), NIF.isString)) == AWKWARD
            start, end = (int(graph.value(node, name)) for name in (NIF.beginIndex, NIF.endIndex))
            assert node.endswith(f"request_1#char={start},{end}")
            found[AWKWARD[start:end]] = str(uri)
        return found

    assert {"NASA", "Mars"} <= linked().keys()
    mars = AWKWARD.index("Mars")
    assert linked((mars, mars + 4), (5, 6)) == {"Mars": MARS}


def test_a_given_span_may_be_the_whole_context(client):
    assert "taIdentRef" in gerbil(client, "Mars probe").text
    assert "char=0,4" not in gerbil(client, "Mars probe", (0, 10)).text


def test_nif_refuses(client):
    for body in (b"", b"not Turtle", b"\xff", f"[] <{NIF.isString}> 'Mars' .".encode()):
        assert client.post("/nif", content=body).status_code == 400
    for span in ((0, 99), (0, 1.5), (3, 1)):
        assert gerbil(client, "Mars", span).status_code == 400
    assert gerbil(client, "a" * 500_001).status_code == 413


def test_annif(client, demo_index):
    def suggest(**form):
        return client.post("/annif/suggest", data={"text": SAMPLES[3]} | form).json()["results"]

    topics = suggest(limit=3)
    expected = Engine(demo_index).topics(SAMPLES[3], top=3).topics
    assert [topic["uri"] for topic in topics] == [topic.uri for topic in expected]
    assert all(0 < topic["score"] <= 1 for topic in topics)
    assert MARS in [entity["uri"] for entity in suggest(project="entities")]
    assert suggest(text="") == suggest(threshold=1) == []
