"""The HTML views in headless Chromium: on the server, as files, and as a notebook gets them."""

import shutil
from dataclasses import replace
from itertools import combinations
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright
from serving import serving

from kbengine import Engine
from kbengine.interfaces.cli.graph import graph
from kbengine.interfaces.cli.similarity import similarity

MARKUP = '🚀👩‍🚀 </textarea><script>alert(1)</script><img src="x"> &amp; '
MOON = MARKUP + "NASA sent astronauts to the Moon.\nThe rocket left Earth orbit."
MARS = MARKUP + "A spacecraft from NASA reached Mars, the planet, after a rocket launch."
TABS = ("Similarity", "Entities", "Keyphrases", "Topics", "Neighbours", "Search")
EDGES = "all => all.map(one => one.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Each test also fails on a request that leaves loopback, a breach of the policy, or live markup."""
    page, requests, messages = browser.new_page(), [], []
    page.set_default_timeout(90_000)  # the first query may compile kernels
    page.on("request", lambda request: requests.append(urlsplit(request.url)))
    page.on("console", lambda message: messages.append(message.text))
    yield page
    assert page.locator("script, img").count() == 0
    page.close()
    assert [url for url in requests if url.scheme != "file" and url.hostname != "127.0.0.1"] == []
    assert [message for message in messages if "Content Security Policy" in message] == []


def ask(page, server, tab, *texts):
    page.goto(server)
    page.get_by_role("link", name=tab, exact=True).click()
    for position, text in enumerate(texts):
        page.get_by_role("textbox").nth(position).fill(text)
    with page.expect_navigation():
        page.get_by_role("button").click()


def lit(page):
    white = (
        "all => all.filter(m => getComputedStyle(m).color == 'rgb(255, 255, 255)').map(m => m.textContent)"
    )
    return [side.locator("mark").evaluate_all(white) for side in page.locator(".passage").all()]


def test_a_match_lights_both_its_ends(page, server, demo_folder):
    ask(page, server, "Similarity", MOON, MARS)
    with Engine.open(demo_folder) as engine:
        result, matching = engine.similarity(MOON, MARS), engine.similarity(MOON, MARS, method="kgm")
    assert page.locator(".score").text_content() == f"{result.score:.3f}"
    assert page.locator(".passage").all_text_contents() == [MOON, MARS]
    assert page.get_by_role("textbox").first.input_value() == MOON
    mapped = [match for match in matching.explanation.matches if match.part == "nodes"]
    assert page.locator(".drawing .bridge").count() == len(mapped) > 0

    assert lit(page) == [[], []]
    row = page.locator("tr", has_text="entity NASA").first
    row.hover()
    assert lit(page) == [["NASA"], ["NASA"]]
    page.mouse.move(0, 0)
    assert lit(page) == [[], []]
    row.focus()
    assert lit(page) == [["NASA"], ["NASA"]]


def test_an_entity_leads_to_its_neighbours(page, server):
    ask(page, server, "Entities", MOON)
    assert "NASA" in page.locator("mark").all_text_contents()
    page.get_by_role("link", name="NASA", exact=True).click()
    expect(page.locator("h2.title")).to_have_text("NASA")
    expect(page.locator(".node")).to_have_count(11)


@pytest.mark.parametrize("tab", ["Keyphrases", "Topics"])
def test_a_text_is_drawn(page, server, tab):
    ask(page, server, tab, MOON)
    drawn = " ".join(page.locator(".node text").all_text_contents())
    assert ("Spacecraft" if tab == "Topics" else "NASA") in drawn


def test_search(page, server):
    ask(page, server, "Search", MOON)
    best = page.locator(".hit").first
    expect(best.locator(".passage")).to_contain_text("Apollo 11")
    best.get_by_text("Why it matches").press("Enter")
    expect(best.locator("tr", has_text="NASA").first).to_be_visible()


def test_errors_and_empty_states(page, server):
    ask(page, server, "Neighbours", "<img src=x>")
    expect(page.get_by_role("alert")).to_contain_text("<img")
    ask(page, server, "Entities", " ")
    expect(page.get_by_role("alert")).to_contain_text("is empty")
    for tab, *texts in (("Similarity", "🚀", "?"), ("Entities", "🚀"), ("Keyphrases", "?"), ("Topics", "🚀")):
        ask(page, server, tab, *texts)
        expect(page.locator(".empty").first).to_be_visible()


def test_each_view_opens_on_an_example_that_fits_a_phone(page, server):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(server)
    for tab in TABS:
        with page.expect_navigation():
            page.get_by_role("link", name=tab, exact=True).click()
        assert page.locator("tbody tr").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        boxes, labels = (page.locator(f".node {shape}").evaluate_all(EDGES) for shape in ("rect", "text"))
        assert all(box[0] < label[0] and label[2] < box[2] for box, label in zip(boxes, labels, strict=True))
        assert all(
            a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1] for a, b in combinations(boxes, 2)
        )


def test_links_and_forms_pass_the_token_on(page, demo_folder):
    token = "sixteen-characters-or-more"
    with serving(demo_folder, "--workers", "1", token=token) as (url, _):
        assert page.goto(url).status == 401
        ask(page, f"{url}/entities?token={token}", "Entities", MOON)
        page.get_by_role("link", name="NASA", exact=True).click()
        expect(page.locator("h2.title")).to_have_text("NASA")
        page.get_by_role("link", name="Search").click()
        expect(page.get_by_role("alert")).to_contain_text("--corpus")


def test_files(page, demo_folder, tmp_path):
    file, first = tmp_path / "page.html", ["--index", str(demo_folder), "--text", MOON]
    assert CliRunner().invoke(similarity, [*first, "--html", str(file)]).exit_code == 2
    assert CliRunner().invoke(similarity, [*first, "--text", MARS, "--html", str(file)]).exit_code == 0
    page.goto(file.as_uri())
    page.locator("tr", has_text="entity NASA").first.hover()
    assert lit(page) == [["NASA"], ["NASA"]]
    file.write_bytes(CliRunner().invoke(graph, [*first, "--format", "html"]).stdout_bytes)
    page.reload()
    assert "NASA" in " ".join(page.locator(".node text").all_text_contents())


def test_results_show_themselves_and_style_nothing_else(page, demo_folder, served_corpus):
    with Engine.open(demo_folder) as engine:
        results = [query(MOON) for query in (engine.link, engine.keyphrases, engine.graph, engine.topics)]
        results += [engine.similarity(MOON, MARS), engine.search(MOON, corpus=served_corpus, explain=True)]
    outside = '<section class="card"><h2>a</h2><mark>b</mark><a href="#">c</a></section>'
    looks = (
        "all => all.map(one => getComputedStyle(one)).map(s => [s.color, s.font, s.background, s.padding])"
    )
    page.set_content(outside)
    before = page.locator("body > .card, body > .card *").evaluate_all(looks)
    for result in results:
        page.set_content(outside + result._repr_html_())
        assert "NASA" in page.locator(".kbindex").text_content()
        assert page.locator("script, img").count() == 0
        assert page.locator("body > .card, body > .card *").evaluate_all(looks) == before

    topics = results[3]
    odd = replace(topics, topics=(replace(topics.topics[0], uri="javascript:alert(1)"), topics.topics[0]))
    page.set_content(odd._repr_html_())
    assert [link.get_attribute("href") for link in page.locator("a").all()] == [topics.topics[0].uri]
