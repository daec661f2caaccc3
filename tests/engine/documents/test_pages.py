"""Web pages and Markdown."""

import pytest

STORY = "<p>The Elbe rose.</p>"
LINKS = '<a href="/a">Canada</a> | <a href="/b">Peru</a> | <a href="/c">Chile</a>'


@pytest.fixture
def text(read):
    def text(content, name="a.html", **options):
        (record,) = read(name, content, **options)
        return record.text

    return text


def test_boilerplate_goes_unless_the_whole_page_is_asked_for(text):
    html = f"<nav>Home</nav><p hidden>no</p><main>{STORY}</main><footer>Imprint</footer>"
    assert text(html) == "The Elbe rose."
    assert text(html, whole_page=True) == "Home\n\nThe Elbe rose.\n\nImprint"


@pytest.mark.parametrize(
    "html",
    [
        f'<div role="navigation">Home</div>{STORY}<div id="footer">© Acme, Toronto</div>',
        f'<header><a href="/">Acme</a> News you need</header>{STORY}<div class="site-footer">Acme</div>',
        f"<div>{LINKS}</div>{STORY}<p>{LINKS}</p>",
        f"<article>{STORY}<div class=shareBar>{LINKS}</div></article><aside><h3>More</h3>{LINKS}</aside>",
        f'<div id="cookie-banner">We use cookies from Google.</div>{STORY}',
        f'{STORY}<div role="dialog"><p>Cookies help us.</p><button>Accept</button></div>',
        f'{STORY}<p style="color: red; DISPLAY : none !important">no</p><p style="visibility:hidden">no',
        f"<style>.a, #b > i {{ display: none }}</style>{STORY}<p class=a>no<p id=b><i>no</i>",
        f"{STORY}<dialog>no</dialog><video>no</video><div hidden><script>no</script><b hidden>no</b></div>",
    ],
)
def test_what_is_not_content_is_left_out(text, html):
    assert text(html) == "The Elbe rose."


@pytest.mark.parametrize(
    "html",
    [
        f"<header><h1>Dresden</h1></header><main>{STORY}</main>",
        f"<main>{STORY}</main><section id=comments><p>Dresden too.</p></section>",
        f"<article>{STORY}<aside>Dresden too.</aside></article>",
        f"<article>{STORY}<footer>From Dresden</footer></article>",
        f"{STORY}<footer><ol class=footnotes><li>Dresden</ol></footer>",
        f"{STORY}<div class=menu>Dresden stollen, 4 euros</div>",
        f"{STORY}<section id=cookie-recipes><p>A cookie from Dresden</p></section>",
        f"{STORY}<h2>See also</h2><div>{LINKS} <a href=d>Dresden</a></div>",
        f"<body class='has-sidebar'><form><div class='with-nav'>{STORY}Dresden</div></form>",
        f"<p>Hello</p><nav>{LINKS}<h1>Dresden</h1>{STORY}",
        f"<p>Hello</p><nav>{LINKS}{STORY * 50}Dresden",
        "<nav><a href=d>Dresden</a></nav>",
        "<style>body { display: none }</style>Dresden",
        "<style>.a { display: none } .a.on { display: block }</style><p class='a on'>Dresden",
        "<style>.a { display: none } @media (width>9em) {.a {display:block}}</style><p class=a>Dresden",
        "<style>@media print { p { display: none } } p::after { display: none }</style><p>Dresden",
        f"{STORY}<div role=tabpanel hidden>Dresden</div>",
        "<button aria-controls=x>Where?</button><div id=x hidden>Dresden</div>",
    ],
)
def test_content_is_never_lost(text, html):
    assert "Dresden" in text(html)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("France<sup>2</sup> and Peru.<sup>3, 5–7</sup> Chile<sup>b</sup>", "France and Peru. Chile"),
        ("in 1990<sup>4</sup>, Peru<sup>[citation needed]</sup> (WHO)<sup>2</sup>", "in 1990, Peru (WHO)"),
        ("vitamin D<sup><a href=#n>2</a></sup> or B<a href=#m><sup>3</sup></a>", "vitamin D or B"),
        ("5 m<sup>2</sup>, 10<sup>6</sup>, s<sup>−1</sup>, (a+b)<sup>n</sup>", "5 m², 10⁶, s⁻¹, (a+b)ⁿ"),
        ("Ca<sup>2+</sup> and <sup>14</sup>C in H<sub>2</sub>O", "Ca²⁺ and ¹⁴C in H2O"),
        (
            "UK<sup>a</sup>, Peru's<sup>1</sup> 1990<sup>a</sup> Chile<a href=#n>4</a>",
            "UK, Peru's 1990 Chile",
        ),
        ("<style>i{vertical-align:super} b{display:block}</style>Peru<i>1</i><b>Lima</b>", "Peru\n\nLima"),
        ("1<sup>st</sup>, XIX<sup>e</sup>, M<sup>me</sup>", "1st, XIXe, Mme"),
        ("Peru<sup>1</sup>and <sup>see the annex</sup>", "Peru and see the annex"),
        ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</rt></ruby>", "東京"),
        ("<center>a</center><hgroup>b</hgroup><span style='display: block'>c</span>d", "a\n\nb\n\nc\n\nd"),
    ],
)
def test_raised_text_ruby_and_blocks(text, html, expected):
    assert text(html) == expected


def test_xhtml(text):
    html = (
        '<html><head><title/><script src="a/b.js"/></head><body><p>a<br/><![CDATA[b < c]]></p></body></html>'
    )
    assert text(html, "a.xhtml") == "a\nb < c"
    assert text('<!DOCTYPE html [<!ENTITY r "Elbe">]><html><body>&r;</body></html>', "a.xhtml") == "Elbe"


def test_a_page_without_text_is_reported(read):
    (failure,) = read("a.html", "<title>App</title><noscript>Enable scripts</noscript><div id=root></div>")
    assert "no text" in failure.error


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\r\ntitle: 'Floods'\r\ntags:\r\n- a\r\n---\r\nElbe", "Floods\n\nElbe"),
        ('+++\ntitle = "Floods"\n[extra]\n+++\n# Floods', "Floods"),
        ("---\nThe Elbe rose.\n\n---\nDresden", "The Elbe rose.\n\nDresden"),
        ("Peru[^1] and `[^a]`\n\n[^1]: Lima", "Peru and [^a]\n\nLima"),
    ],
)
def test_markdown_front_matter_and_notes(text, source, expected):
    assert text(source, "a.md") == expected
