"""Whole jobs in headless Chromium: on the server, in saved files, and as a notebook gets the views."""

import io
import json
import re
import shutil
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from urllib.parse import urlsplit

import docx
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright
from serving import serving
from support import SAMPLE

from kbengine import Engine, Record
from kbengine.interfaces.cli.graph import graph
from kbengine.interfaces.cli.similarity import similarity

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 760}
SIZES = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
TEXTS = [json.loads(line)["text"] for line in (SAMPLE / "texts.jsonl").read_text("utf-8").splitlines()]
COW, FARM, HUBBLE, PROBE, ELBE, YANGTZE = TEXTS
STORIES = "\n\n".join(TEXTS[:5]), "\n\n".join(TEXTS[:0:-1])  # of 300 words each, in opposite orders
MARKUP = '🚀👩‍🚀 </textarea></title><script>alert(1)</script><img src="x"> &amp; '
MOON = MARKUP + "NASA sent astronauts to the Moon.\n\nThe rocket left Earth orbit."
MARS = MARKUP + "A spacecraft from NASA reached Mars, the planet, after a rocket launch."
# The first three cost half a second in each new window. This list replaces Playwright's, whence the others.
FEATURES_OFF = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning"
)
TOKEN = "sixteen-characters-or-more"

IS_SEEN = """element => {
  const box = element.getClientRects()[0];
  const top = box && document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  return Boolean(top && element.contains(top));
}"""
ENDS_SEEN = f"""() => [...document.querySelectorAll('.passage')].map(
  pane => [...pane.querySelectorAll('.lit')].some({IS_SEEN}))"""


@pytest.fixture(scope="module")
def site(demo_folder, tmp_path_factory):
    """A server whose collection has fields, a name that the index lacks, and markup."""
    records = [
        Record(f"story-{at}", f"{a}\n\n{b}", fields={"desk": "AB"[at % 2], "date": f"202{at % 4}-05-01"})
        for at, (a, b) in enumerate(permutations(TEXTS, 2))
    ]
    report = "\n\n".join([*TEXTS[:4] * 3, "The mayor, Ottilie Brandvold, closed the zoo in Dresden."])
    records += [Record("report", report), Record(MARKUP, MOON, fields={"title": MARKUP, MARKUP: MARKUP})]
    with Engine.open(demo_folder) as engine:
        engine.corpus(folder := tmp_path_factory.mktemp("page") / "corpus").add(records)
    with serving(demo_folder, "--corpus", folder) as (url, _):
        yield url


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    expect.set_options(timeout=90_000)  # the first query may compile kernels
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        options += [f"--disable-features={FEATURES_OFF}"]
        options += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def visitor(browser):
    """Gives a page in a new profile. A request that leaves loopback, or a script's fault, is a failure."""
    contexts, requests, faults = [], [], []

    def new(size=DESKTOP, **options):
        contexts.append(context := browser.new_context(viewport=size, **options))
        context.set_default_timeout(90_000)
        context.on("request", lambda request: requests.append(urlsplit(request.url)))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        return context.new_page()

    yield new
    for context in contexts:
        context.close()
    assert [url for url in requests if url.scheme != "file" and url.hostname != "127.0.0.1"] == []
    assert faults == []


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def enter(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")


def tab_to(page, selector):
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def compare(page, site, a, b):
    page.goto(f"{site}/compare")
    page.get_by_label("First text").fill(a)
    page.get_by_label("Second text").fill(b)
    follow(page, "Compare", "button")


def saved(page, folder, link="Save as a page"):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def hits(page):
    return page.locator(".hit h3 a").evaluate_all("all => all.map(link => link.search)")


def passages(page):
    return page.locator(".passage").all_text_contents()


@SIZES
def test_a_text_is_given_once(visitor, site, size):
    page = visitor(size)
    page.goto(site)
    follow(page, "Text")
    page.get_by_label("Paste a text").fill(PROBE)
    follow(page, "Analyse", "button")
    assert "Mars" not in page.url
    for tab in "Keyphrases", "Subjects", "Topics":
        follow(page, tab)
        assert passages(page) == [PROBE]
        assert page.title().startswith(f"{tab} of “A NASA probe")
    page.go_back()
    page.reload()
    other = visitor(size)
    other.goto(page.url)
    assert other.title().startswith("Subjects") and passages(other) == passages(page) == [PROBE]

    page.goto(page.url.replace("/subjects", "/entities"))
    follow(page, "NASA")
    assert page.title() == "NASA · kbindex"
    follow(page, "List all the documents that mention it")
    follow(page, "More like this")
    follow(page, "Compare the two")
    assert all("NASA" in text for text in passages(page)) and page.locator(".score").count() == 1


@SIZES
def test_a_search_survives_back_reload_and_sharing(visitor, site, size, tmp_path):
    page = visitor(size)
    page.goto(site)
    page.get_by_role("searchbox").fill("flood")
    enter(page)
    first = hits(page)
    assert "flood" in page.locator(".snippet mark").first.text_content().lower()
    follow(page, "Next")
    assert hits(page) and set(hits(page)).isdisjoint(first)
    page.get_by_role("searchbox").fill("telescope")
    enter(page)
    page.go_back()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("flood")
    assert hits(page) == first

    total = int(page.get_by_role("status").text_content().split()[0])
    follow(page, "A")
    narrowed = int(page.get_by_role("status").text_content().split()[0])
    assert 0 < narrowed < total
    page.reload()
    other = visitor(size)
    other.goto(page.url)
    assert hits(other) == hits(page) != first
    other.goto(saved(page, tmp_path).as_uri())
    assert other.locator(".hit").count() == narrowed
    assert re.search(r"Query flood\s*Only documents with\s*desk=A", other.locator("main").text_content())
    assert saved(page, tmp_path, "Save as a table").read_bytes().startswith(b"PK")


def test_from_the_map_to_a_cluster_and_a_year(visitor, site):
    page = visitor()
    page.goto(site)
    size = page.locator(".legend .count").first.text_content()
    with page.expect_navigation():
        page.locator(".legend a").first.click()
    expect(page.get_by_role("status")).to_have_text(f"{size} documents")
    page.go_back()
    follow(page, re.compile("^2021.*: 8 documents"))
    expect(page.locator("h1")).to_have_text("8 documents")
    expect(page.locator(".map g circle")).to_have_count(8)
    follow(page, re.compile("Remove the filter"))
    expect(page.locator("h1")).to_have_text("32 documents")


@SIZES
def test_a_hit_opens_at_its_match_and_a_mark_leads_to_its_row(visitor, site, size):
    page = visitor(size)
    page.goto(f"{site}/search?text=Brandvold+zoo")
    with page.expect_navigation():
        page.locator(".hit h3 a").first.click()
    assert page.locator(".opened").first.evaluate(IS_SEEN)
    page.locator("mark", has_text="Brandvold").click()
    assert page.locator(".chosen a").evaluate(IS_SEEN)
    page.locator(".passage mark", has_text="supernova").first.click()  # whose row is folded away
    assert page.locator(".chosen a").evaluate(IS_SEEN)
    follow(page, "Ottilie Brandvold")
    assert len(hits(page)) == 1


def test_by_keyboard_alone(visitor, site):
    page = visitor()
    page.goto(f"{site}/search")
    tab_to(page, "nav a[href=entity]")
    enter(page)
    tab_to(page, "#entity")
    page.keyboard.type("dresd")
    expect(page.locator(".offers a").first).to_contain_text("Dresden")
    page.keyboard.press("ArrowDown")
    enter(page)
    expect(page.locator("h1")).to_have_text("Dresden")
    expect(page.locator("a[href^='http']").first).to_contain_text("another site")
    for link, title in (
        ("a[href^='members?type']", "City"),
        ("a[href^='search?type']", "Search"),
        (".hit h3 a", "Entities of"),
        (".tabs a[href^=keyphrases]", "Keyphrases of"),
        ("a[href^='compare?']", "Compare"),
    ):
        tab_to(page, link)
        enter(page)
        assert page.title().startswith(title)
    tab_to(page, "#b")
    page.keyboard.insert_text(YANGTZE)
    tab_to(page, ".actions button")
    enter(page)
    assert "a_id=" in page.url  # an unchanged text keeps its place in the address
    tab_to(page, "tr")
    assert page.evaluate(ENDS_SEEN) == [True, True]


@SIZES
def test_both_ends_of_every_match_are_in_view(visitor, site, size):
    page = visitor(size)
    compare(page, site, *STORIES)
    page.locator(".sum").evaluate_all("all => all.forEach(sum => sum.open = true)")
    rows = page.locator("tr[tabindex]")
    count = rows.count()
    assert count > 40
    seen = f"[...({ENDS_SEEN})(), ({IS_SEEN})(document.activeElement)]"
    page.evaluate(
        f"window.seen = []; addEventListener('focusin', on => on.target.matches('tr') && seen.push({seen}))"
    )
    rows.first.focus()
    for _ in range(count + page.locator(".sum").count() - 1):
        page.keyboard.press("Tab")
    assert page.evaluate("seen") == [[True] * 3] * count

    page.evaluate(f"seen = []; addEventListener('pointermove', () => seen.push(({ENDS_SEEN})()))")
    to_foot = "row => (row.scrollIntoView(false), row.getBoundingClientRect().bottom)"
    chosen = range(0, count, 1 + count // 40)  # each move waits for a frame
    for at in chosen:
        page.mouse.move(100 + at % 2 * 20, rows.nth(at).evaluate(to_foot) - 9)
    assert page.evaluate("seen")[-len(chosen) :] == [[True] * 2] * len(chosen)


def test_uploads(visitor, site):
    word, stream = docx.Document(), io.BytesIO()
    word.add_paragraph(ELBE)
    word.save(stream)
    page = visitor()

    def upload(name, content):
        page.get_by_label("Or choose a file").set_input_files(
            {"name": name, "mimeType": "", "buffer": content}
        )
        follow(page, "Analyse", "button")

    for name, content in {
        "flood.txt": ELBE.encode("utf-16"),
        "flood.docx": stream.getvalue(),
        "flood.pdf": (page.set_content(ELBE), page.pdf())[1],
        "flood.html": f"<html><body><p>{ELBE}</p><script>alert(1)</script>".encode(),
        "flood.eml": f"From: a@example.org\n\n{ELBE}".encode(),
    }.items():
        page.goto(f"{site}/entities")
        upload(name, content)
        assert page.locator("h1").text_content() == name and ELBE in " ".join(passages(page)[0].split())

    page.goto(f"{site}/entities")
    upload("broken.pdf", b"%PDF-1.4 and no more")
    assert re.fullmatch(r"Broken\.pdf: [^/]+", page.get_by_role("alert").text_content())
    upload("news.csv", table := f'id,body\n1,"{ELBE}"\n'.encode())
    page.get_by_label("Column of the text").fill("body")
    upload("news.csv", table)
    assert passages(page) == [ELBE]


def test_users_text_stays_text(visitor, site, tmp_path):
    page = visitor()

    def check():
        assert MARKUP.strip() in page.locator("main").text_content()
        assert page.locator("img").count() == 0 and page.locator("script").count() == 1

    compare(page, site, MOON, MARS)
    assert passages(page) == [MOON, MARS] and page.locator("#a").input_value() == MOON
    check()
    page.goto(saved(page, tmp_path).as_uri())
    check()
    page.goto(f"{site}/search?text=astronauts+Moon+rocket")
    check()
    follow(page, MARKUP.strip())
    check()
    page.goto(f"{site}/entity")
    page.locator("#entity").fill(MARKUP)
    enter(page)
    check()


def test_a_lost_token_a_slash_and_too_much_text(visitor, demo_folder):
    page = visitor(permissions=["clipboard-read", "clipboard-write"])
    with serving(demo_folder, "--max-characters", "1000", token=TOKEN) as (url, _):
        assert page.goto(f"{url}/entity?entity=Elbe").status == 401
        for token in "wrong", TOKEN:
            page.get_by_label("Token").fill(token)
            enter(page)
        expect(page.locator("h1")).to_have_text("Elbe")
        page.get_by_role("button", name="Copy link").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") == f"{url}/entity?entity=Elbe"

        follow(page, "Text")
        page.get_by_label("Paste a text").fill(STORIES[0])
        follow(page, "Analyse", "button")
        expect(page.get_by_role("alert")).to_contain_text("at most 1,000")
        expect(page.get_by_label("Paste a text")).to_have_value(STORIES[0])
        file = {"name": "large.txt", "mimeType": "text/plain", "buffer": b"word " * 500_000}
        page.get_by_label("Or choose a file").set_input_files(file)
        follow(page, "Analyse", "button")
        expect(page.get_by_role("alert")).to_contain_text("bytes")
        page.get_by_label("Paste a text").fill(ELBE)
        follow(page, "Analyse", "button")
        assert passages(page) == [ELBE]

        page.goto(f"{url}/search/?token={TOKEN}")
        expect(page.get_by_role("alert")).to_contain_text("--corpus")
        assert page.goto(f"{url}/nowhere?token={TOKEN}").status == 404
        expect(page.get_by_role("alert")).to_contain_text("no such page")


def test_without_script(visitor, site):
    page = visitor(java_script_enabled=False)
    page.goto(site)
    follow(page, "Open the map of clusters")
    assert page.locator(".cluster").count() > 1
    page.goto(f"{site}/entity?entity=Dresdn")
    follow(page, "Dresden")
    compare(page, site, MOON, MARS)
    page.locator("tr", has_text="entity NASA").first.hover()
    for side in page.locator(".passage").all():
        expect(side.locator("mark", has_text="NASA")).to_have_css("color", "rgb(255, 255, 255)")


def test_a_printed_view_is_whole(visitor, site):
    page = visitor()
    page.goto(f"{site}/entities?id=report")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".passage").evaluate("pane => pane.scrollHeight <= pane.clientHeight")
    assert page.locator("td:visible").count() == page.locator("td").count()


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed")
def test_axe_finds_no_serious_fault(visitor, site, tmp_path):
    page, faults = visitor(), []
    pair = "compare?a_example=mad-cow&b_example=farm-outbreak"
    savable = [
        "collection",
        "search?text=zoo&explain=1",
        "entities?example=hubble",
        "entity?entity=Elbe",
        pair,
    ]
    savable += ["members?type=River"]
    others = [f"{tab}?example=hubble" for tab in ("keyphrases", "subjects", "topics", "graph")]
    others += ["clusters", "entities", "compare", f"{pair}&method=kgm", "entity?entity=Dresdn", "nowhere"]

    def audit():
        page.wait_for_function("() => !document.querySelector('.waiting')")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.evaluate(AXE.read_text("utf-8"))
        for fault in page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)"):
            if fault["impact"] in ("serious", "critical"):
                faults.append((page.url, fault["id"], fault["nodes"][0]["html"][:200]))

    for at, view in enumerate(savable + others):
        page.set_viewport_size(PHONE if at % 2 else DESKTOP)
        page.goto(f"{site}/{view}")
        audit()
        if view in savable:
            page.goto(saved(page, tmp_path, re.compile("Save (as a page|the report)")).as_uri())
            audit()
    assert faults == []


def test_files_of_the_command_line(visitor, demo_folder, tmp_path):
    page, file, first = visitor(), tmp_path / "page.html", ["--index", str(demo_folder), "--text", MOON]
    assert CliRunner().invoke(similarity, [*first, "--html", str(file)]).exit_code == 2
    assert CliRunner().invoke(similarity, [*first, "--text", MARS, "--html", str(file)]).exit_code == 0
    page.goto(file.as_uri())
    page.locator("tr", has_text="entity NASA").first.hover()
    assert page.locator("mark.lit").all_text_contents() == ["NASA", "NASA"]
    file.write_bytes(CliRunner().invoke(graph, [*first, "--format", "html"]).stdout_bytes)
    page.reload()
    assert "NASA" in " ".join(page.locator(".node text").all_text_contents())


def test_results_show_themselves_and_style_nothing_else(visitor, demo_folder, served_corpus):
    page = visitor()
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
