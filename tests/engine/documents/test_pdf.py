import re
import textwrap
from pathlib import Path

import pytest
from pdfs import at, pdf

FIXTURES = Path(__file__).with_name("pdf")
STORIES = [
    "The envoy spoke at the United Nations about the trade in copper with South Africa, and then flew home "
    "to write a long report on what she had heard there from the other delegates.",
    "Snow fell across New Zealand for six days while Hong Kong stayed dry, and the farmers of both places "
    "complained of the weather to anyone who had the patience to listen.",
    "A ferry from Buenos Aires ran aground in the fog on Sunday, but the tide lifted it off before the tugs "
    "arrived, and its passengers reached the far bank in time for dinner.",
]


def lines(*texts, x=50, y=700):
    return [at(x, y - 12 * number, text) for number, text in enumerate(texts)]


def columns(count, drop=0):
    return [
        lines(*textwrap.wrap(story, 27), x=30 + 185 * number, y=700 - drop * number)
        for number, story in enumerate(STORIES[:count])
    ]


def by_row(drawn):
    parts = [part for column in drawn for part in column]
    return sorted(parts, key=lambda part: -float(part.split()[5]))


def flat(text):
    """Paragraphs, each on one line."""
    return [" ".join(paragraph.split()) for paragraph in re.split("\n\n+", text)]


@pytest.fixture
def text(read):
    def text(*pages):
        (record,) = read("a.pdf", pdf(*pages))
        return record.text

    return text


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("drop", [0, 5])
def test_columns_drawn_row_by_row(text, count, drop):
    title = at(30, 730, "News of the week from three continents", 14)
    after = at(30, 590, "All of these stories reached us by post, and none has been checked.")
    assert flat(text([title, *by_row(columns(count, drop)), after])) == [
        "News of the week from three continents",
        *STORIES[:count],
        "All of these stories reached us by post, and none has been checked.",
    ]


def test_columns_of_unequal_length_whose_lines_begin_with_names(text):
    left = [
        "The ship sailed from San",
        "Diego to a port in Costa",
        "Rica and went on to Sri",
        "Lanka with tea.",
    ]
    right = ["Rain fell over Buenos", "Aires for a whole week."]
    assert flat(text(by_row([lines(*left), lines(*right, x=320)]))) == [" ".join(left), " ".join(right)]


def test_columns_drawn_from_the_right(text):
    assert flat(text([part for column in columns(3)[::-1] for part in column])) == STORIES


def test_columns_on_a_page_turned_sideways(text):
    assert flat(text(["0 1 -1 0 750 0 cm\n", *by_row(columns(2))])) == STORIES[:2]


@pytest.mark.parametrize(
    "rows",
    [
        [("Town", "River", "Metres"), ("Dresden", "Elbe", "9.4"), ("Vienna", "Danube", "8.1")],
        [("Bank of the West", "Loans to small firms"), ("Port of the North", "Repairs to the quay")] * 2,
        [("The pump is cold.", "Close the main valve."), ("The lamp is dark.", "Change the old fuse.")] * 2,
        [("turn off the pump", "done by the fitter"), ("drain the old oil", "done by the owner")] * 2,
    ],
)
def test_a_table_stays_in_rows(text, rows):
    cells = [at(50 + 180 * x, 700 - 12 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert [line for line in text(cells).splitlines() if line] == ["\t".join(row) for row in rows]


def test_spaces_that_fall_under_one_another_are_no_gutter(text):
    typed = [
        "The rain had stopped by noon.  We took the road to the",
        "coast, and walked until dusk.  An inn stood by the old",
        "bridge, but its door was shut.  We slept in the barn.",
    ]
    assert flat(text(lines(*typed))) == [" ".join(" ".join(typed).split())]


BODIES = ["Bees visit clover.", "Wasps build nests.", "Ants farm aphids.", "Moths fly by night."]


@pytest.mark.parametrize(
    "margin",
    [
        lambda n: [at(50, 760, "Insect Review", 8), at(300, 40, n)],
        lambda n: [at(50, 760, ["Insect Review", "A. Writer"][n % 2]), at(280, 40, f"- {n + 210} -")],
        lambda n: [at(50, 760, BODIES[n - 1][:4]), at(540, 760, n + 16)],
        lambda n: [at(50, 52, "Draft, not for sale"), at(50, 40, f"Page {n} of 4")],
        lambda n: [at(50, 760, f"Insect Review, page {n + 1000}")],
        lambda n: [at(50, 760, f"Review {n + 1000}", 8)],
        lambda n: [at(50, 760, f"Insect Review {n}")],
        lambda n: [at(300, 40, ["i", "ii", "iii", "iv"][n - 1])],
    ],
)
def test_running_headers_footers_and_page_numbers_are_left_out(read, margin):
    (record,) = read("a.pdf", pdf(*([*margin(n), *lines(body)] for n, body in enumerate(BODIES, 1))))
    assert record.text == "\n\n".join(BODIES)
    assert record.pages == tuple(map(record.text.index, BODIES))


@pytest.mark.parametrize("heading", ["Invoice {}", "Order no. {} of 3 May", "Ticket #{}"])
@pytest.mark.parametrize("first", [17, 1001])
def test_a_heading_with_a_serial_number_is_kept(text, heading, first):
    headings = [heading.format(first + n) for n in range(len(BODIES))]
    pages = list(zip(headings, BODIES, strict=True))
    read = text(*([at(50, 760, top), *lines(body)] for top, body in pages))
    assert flat(read) == [part for page in pages for part in page]


def test_a_line_that_happens_to_end_two_pages_is_kept(text):
    ends = ["Returns", "Returns", *BODIES[:3]]
    pages = [[*lines(f"Step {'abcde'[n]} follows.", y=400), at(50, 90, end)] for n, end in enumerate(ends)]
    assert text(*pages).count("Returns") == 2


def test_headings_and_notes_that_look_alike_are_kept(text):
    pages = [
        [at(50, 740, f"Chapter {n}", 16), *lines(body), at(50, 60, f"See page {n * 7}.", 8), at(300, 30, n)]
        for n, body in enumerate(BODIES, 1)
    ]
    expected = [(f"Chapter {n}", body, f"See page {n * 7}.") for n, body in enumerate(BODIES, 1)]
    assert flat(text(*pages)) == [part for page in expected for part in page]


@pytest.mark.parametrize(
    "broken",
    [
        "Jean-|Paul",
        "Paris-|based",
        "Spotify-|owned",
        "long-|term",
        "COVID-|19",
        "NATO-|led",
        "e-|mail",
        "state-of-|the-art",
        "inter~|national",
        "Dres~|den",
        "data~|base",
        "neigh~|bour",
        "UNES~|CO",
        "Mc~|Donald",
        "Land~|wirtschaft",
    ],
)
def test_only_a_typesetters_hyphen_goes(text, broken):
    head, tail = broken.replace("~", "-").split("|")
    whole = broken.replace("~", "").replace("|", "")
    assert text(lines("A Rolls-", f"Royce, and {head}", f"{tail} too.")).endswith(
        f"Rolls-Royce, and {whole} too."
    )


def test_the_documents_own_spelling_decides_a_hyphen(text):
    read = text(
        lines(
            "We co-operate on PageRank, and they co-", "operate on Page-", "Rank in pre-", "and post-war use."
        )
    )
    assert read == "We co-operate on PageRank, and they co-operate on PageRank in pre- and post-war use."


def test_a_word_and_a_name_that_run_over_a_page(read):
    first = lines("The envoy came to speak before an inter-")
    second = lines("national meeting that was held in the old", "hall, where she was sent by the United")
    (record,) = read("a.pdf", pdf(first, second, lines("Nations last year.")))
    assert "an international\nmeeting" in record.text
    assert "United\nNations" in record.text
    assert record.pages == (0, record.text.index("meeting"), record.text.index("Nations"))


@pytest.mark.parametrize(
    ("before", "mark", "after", "expected"),
    [
        ("in France", "2", " and", "in France and"),
        ("in France.", "12,13", " And", "in France. And"),
        ("in France", "a", ", and", "in France, and"),
        ("in 2019", "4", " and", "in 2019 and"),
        ("40 km", "2", " of", "40 km² of"),
        ("about 10", "-6", " of", "about 10⁻⁶ of"),
        ("the 21", "st", " in France²", "the 21st in France"),
    ],
)
def test_raised_marks(text, before, mark, after, expected):
    drawn = f"BT /F 10 Tf 50 700 Td ({before}) Tj /F 6 Tf 4 Ts ({mark}) Tj 0 Ts /F 10 Tf ({after}) Tj ET"
    assert text([drawn]) == expected


def test_ligatures_of_a_font_that_does_not_name_its_glyphs(text):
    assert text(lines(r"The \034rst o\036cial \035ood")) == "The first official flood"


def test_slanted_text_keeps_its_spaces(text):
    assert text(["0.94 0.34 -0.34 0.94 300 0 cm\n", at(50, 300, "Not for sale here")]) == "Not for sale here"


def test_only_an_accent_over_a_letter_joins_it(text):
    drawn = "BT /F 10 Tf 50 700 Td [(Z¨) 600 (urich, Jose) 600 (´ and `ls` in ~user)] TJ ET"
    assert text([drawn]) == "Zürich, José and `ls` in ~user"


def test_a_paper_from_tex(read):
    (record,) = read("a.pdf", (FIXTURES / "tex.pdf").read_bytes())
    heading, first, second, subheading, *rows, note, third, _ = flat(record.text)
    assert (heading, subheading) == ("1 Floods on the Elbe", "1.1 Water levels")
    assert first == (
        "The first official figures on the flood came from Zürich, where Émile François and Antonín Dvořák "
        "had studied international measurements of extraordinary precipitation in France and in Austria. "
        "Water covered 40 km² of farmland, and about 10⁶ people left their homes in the 21st week "
        "of the year."
    )
    assert "London-based insurer, and its engines came from Rolls-Royce. The well-known" in second
    assert rows == ["Town Country Metres", "Dresden Germany 9.4", "Prague Czechia 7.8", "Vienna Austria 8.1"]
    assert note == "The tables were printed in São Paulo."
    assert "already saturated and the reservoirs" in third
    assert record.text[record.pages[1] :].startswith("and the reservoirs")
    assert "River Society" not in record.text


def test_a_newsletter_from_libreoffice(read):
    (record,) = read("a.pdf", (FIXTURES / "writer.pdf").read_bytes())
    heading, first, note, second, *cells = flat(record.text)
    assert heading == "Bees in Kenya"
    assert first == (
        "Growers in Uganda keep five hives on each 100 m² of orchard, and those in Tanzania keep fewer. The "
        "international federation of beekeepers recommends measuring the CO2 in each hive, as Jean-Paul "
        "Müller first did in a Nairobi-based trial."
    )
    assert note == "1 Counted by the office in Kampala."
    assert "A good season fills each hive twice" in second
    assert [cell[:10] for cell in cells] == ["The acacia", "It is sold", "The eucaly", "Bakers buy"]
