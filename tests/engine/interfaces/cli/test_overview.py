"""From a folder of mixed files to its fields, names, clusters and report."""

import csv
import json
import shutil
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pytest
from click.testing import CliRunner
from lxml import html
from pypdf import PdfWriter

import kbindex
from kbengine import Engine
from kbengine.interfaces.cli import main
from kbindex.errors import QueryError

TESTS = Path(__file__).parents[3]
RIVERS = "The Elbe flooded Dresden and Hamburg, and the river's flood water closed bridge {}."
SPACE = "NASA landed a rover on Mars, and the spacecraft sent picture {} of the planet from orbit."
MEMO = "Dr Henrik Zorblat said that the Elbe flood had left the river banks of Dresden under water."
MARKUP, FORMULA = '</title><script>alert("a")</script>&amp;', "=1+1"
DOCUMENTS = 18


def write_files(folder):
    folder.mkdir()
    pdf = PdfWriter(clone_from=TESTS / "engine/documents/pdf/writer.pdf")
    pdf.add_metadata({"/Title": "Newsletter", "/CreationDate": "D:20020817"})
    pdf.write(folder / "letter.pdf")
    word = docx.Document()
    word.add_paragraph(MEMO)
    word.core_properties.title, word.core_properties.created = "Memo", datetime(2003, 1, 20)
    word.save(folder / "memo.docx")
    (folder / "copy.txt").write_text(MEMO)
    (folder / "page.html").write_text(f"<title>Rover</title><p>{SPACE.format('one')}</p>")
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = (
        "Flood",
        "Ann Lee <a@example.org>",
        "17 Aug 2004 23:30 -0500",
    )
    mail.set_content("Mr Zorblat saw the river Elbe in flood at Hamburg.")
    (folder / "mail.eml").write_bytes(bytes(mail))
    (folder / "note.txt").write_text("A telescope in orbit took pictures of the planet Mars for NASA.")
    words = ["north", "south", "east", "west", "upper", "lower", "red", "green", "blue", "old", "new", "last"]
    with (folder / "news.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "date", "desk", "title", MARKUP, "text"])
        for at, word in enumerate(words):
            text = (SPACE if at % 2 else RIVERS).format(word) + f" It was the {word} {words[at - 1]} one." * 3
            odd = FORMULA if at % 2 else MARKUP
            table.writerow(
                [f"n{at}", f"{2002 + at % 3}-05-14", "space" if at % 2 else "rivers", odd, odd, text]
            )


@pytest.fixture(scope="module")
def home(tmp_path_factory, demo_folder):
    """A folder with `files`, and the `corpus` that one command made of them."""
    home = tmp_path_factory.mktemp("job")
    write_files(home / "files")
    command = "corpus", "add", home / "files", "--corpus", home / "corpus", "--index", demo_folder
    assert CliRunner().invoke(main, list(map(str, command))).stdout.startswith(f"Added {DOCUMENTS},")
    return home


@pytest.fixture
def at(home):
    return "--corpus", home / "corpus"


def sheet_rows(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_folder_becomes_a_page(run, at, tmp_path):
    said = run("corpus", "report", *at, "--out", tmp_path / "r.html", "--count", 2, "--title", MARKUP).stdout
    assert f"{DOCUMENTS} documents, 2 clusters" in " ".join(said.split())
    page = html.fromstring((tmp_path / "r.html").read_bytes())
    assert page.xpath("//dl[@class='figures']//dd")[0].text == str(DOCUMENTS)
    assert page.xpath("//dt[.='Period']/../dd")[0].text.startswith("2002")
    assert len(page.xpath("//svg[@class='map']/g/circle")) == DOCUMENTS
    assert len(page.xpath("//section[contains(@class, 'cluster')]")) == 2
    assert "Henrik Zorblat" in page.xpath("//h3[.='People']/..//bdi/text()")
    assert "Dresden" in page.xpath("//h3[.='Places']/..//bdi/text()")
    assert "memo.docx" in page.xpath("//ul[@class='copies']//bdi/text()")
    assert all(address.startswith(("#", "data:")) for address in page.xpath("//@href | //@src"))
    # What users wrote stays text: in the heading, a field's name, its values and the titles.
    assert page.findtext(".//h1") == MARKUP and page.xpath("//h3/bdi/text()").count(MARKUP) == 1
    assert MARKUP in page.xpath("//ol//bdi/text()") and len(page.xpath("//script")) == 1


def test_a_folder_becomes_a_workbook(rows, at, tmp_path):
    (done,) = rows("corpus", "report", *at, "--out", tmp_path / "r.xlsx", "--count", 2, "--title", FORMULA)
    assert done == {"documents": DOCUMENTS, "clusters": 2, "files": [str(tmp_path / "r.xlsx")]}
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert all(cell.data_type != "f" for sheet in book for row in sheet.rows for cell in row)
    assert book["Summary"]["B2"].value == FORMULA
    documents = {row["id"]: row for row in sheet_rows(book["Documents"])}
    assert len(documents) == DOCUMENTS and documents["n1"]["title"] == documents["n1"][MARKUP] == FORMULA
    titles = [documents[name]["title"] for name in ("letter.pdf", "memo.docx", "page.html", "mail.eml")]
    assert titles == ["Newsletter", "Memo", "Rover", "Flood"]
    assert documents["n0"]["cluster"] == documents["mail.eml"]["cluster"] != documents["n1"]["cluster"]

    def cells(reference):
        name, span = reference.f.split("!")
        found = book[name][span]
        return [cell.value for (cell,) in found] if isinstance(found, tuple) else [found.value]

    scatter, columns = book["Summary"]._charts
    drawn = [(*cells(each.tx.strRef), len(cells(each.yVal.numRef))) for each in scatter.series]
    assert drawn == [(row["label"], row["documents"]) for row in sheet_rows(book["Clusters"])]
    assert sum(cells(columns.series[0].val.numRef)) == sum(
        "date" in row and bool(row["date"]) for row in documents.values()
    )


@pytest.mark.parametrize(
    ("command", "keys", "column", "value"),
    [
        ("fields", {"field", "kind", "documents", "values"}, "value", "rivers"),
        ("entities", {"entity", "uri", "types", "documents", "mentions"}, "name", "Henrik Zorblat"),
        ("clusters", {"cluster", "label", "documents"}, "id", "mail.eml"),
    ],
)
def test_each_list_is_printed_and_written(run, rows, at, tmp_path, command, keys, column, value):
    lines = rows("corpus", command, *at)
    assert lines and all(keys <= line.keys() for line in lines)
    assert "documents" in run("corpus", command, *at).stdout
    assert rows("corpus", command, *at, "--out", tmp_path / "t.xlsx") == lines
    assert value in [row[column] for row in sheet_rows(openpyxl.load_workbook(tmp_path / "t.xlsx").active)]
    assert "dessk" in run("corpus", command, *at, "--where", "dessk=space", status=1).stderr


def test_a_cluster_is_a_filter(run, rows, at, tmp_path):
    clusters = rows("corpus", "clusters", *at)
    for each in clusters:
        only, size = ("--cluster", each["cluster"]), len(each["documents"])
        (found,) = rows("search", *at, *only, "--top", DOCUMENTS)
        assert {hit["id"] for hit in found["hits"]} == set(each["documents"])
        assert rows("corpus", "report", *at, *only, "--out", tmp_path / "r.html")[0]["documents"] == size
        assert all(line["documents"] <= size for line in rows("corpus", "entities", *at, *only))
    assert "--cluster" in run("corpus", "fields", *at, "--cluster", 99, status=1).stderr


def test_nothing_is_written_among_the_sources(run, at, home, demo_folder, tmp_path):
    files, before = home / "files", (home / "files/news.csv").read_bytes()
    (tmp_path / "link").symlink_to(files)
    for command, out in (
        (("corpus", "report"), files / "r.html"),
        (("corpus", "report"), tmp_path / "link/r.xlsx"),
        (("corpus", "entities"), files / "news.csv"),
        (("corpus", "duplicates"), files / "news.csv"),
        (("corpus", "matrix"), files / "news.csv"),
        (("search", "--text", "Elbe"), files / "hits.csv"),
    ):
        assert "outside that folder" in " ".join(run(*command, *at, "--out", out, status=1).stderr.split())
    assert (files / "news.csv").read_bytes() == before and len(list(files.iterdir())) == 7
    book = openpyxl.Workbook()
    book.active.append(["text"]), book.active.append([MEMO]), book.save(tmp_path / "a.xlsx")
    run("corpus", "add", tmp_path / "a.xlsx", "--corpus", tmp_path / "one")
    with Engine.open(demo_folder) as engine, pytest.raises(QueryError, match="read from this file"):
        engine.corpus(tmp_path / "one").report(tmp_path / "a.xlsx")


@pytest.mark.parametrize("texts", [[], [""], [MEMO]], ids=["none", "blank", "one"])
def test_the_smallest_corpora(run, rows, demo_folder, tmp_path, texts):
    at = "--corpus", tmp_path / "corpus"
    with Engine.open(demo_folder) as engine:
        engine.corpus(at[1]).add(texts)
    for command in ("fields", "entities", "clusters"):
        assert run("corpus", command, *at).stdout.strip()
        run("corpus", command, *at, "--out", tmp_path / "t.csv")
    for name in ("r.html", "r.xlsx"):
        assert rows("corpus", "report", *at, "--out", tmp_path / name)[0]["documents"] == len(texts)
    assert len(sheet_rows(openpyxl.load_workbook(tmp_path / "r.xlsx")["Documents"])) == len(texts)


def test_a_corpus_of_the_last_release_with_its_own_names(run, rows, tmp_path):
    frozen = TESTS / "frozen/format-1-own"
    kbindex.unpack(frozen / "index.kbpack", tmp_path / "kb")
    shutil.unpack_archive(frozen / "corpus.tar.gz", tmp_path, filter="data")
    at = "--corpus", tmp_path / "corpus", "--index", tmp_path / "kb"
    own, out = ("--names", frozen / "names.csv", "--block", frozen / "block.csv"), tmp_path / "r.html"
    assert "--names" in run("corpus", "clusters", *at, status=1).stderr
    assert rows("corpus", "fields", *at, *own) == []
    size = sum(len(line["documents"]) for line in rows("corpus", "clusters", *at, *own))
    refusal = run("corpus", "report", *at, *own, "--out", out, status=1).stderr
    assert "corpus reindex" in " ".join(refusal.split()) and not out.exists()
    run("corpus", "reindex", *at, *own)
    assert json.loads(run("corpus", "report", *at, "--out", out, "--json").stdout)["documents"] == size > 0


def test_a_table_of_the_first_hits_says_so(run, at, tmp_path):
    search = "search", *at, "--where", "desk=space", "--out", tmp_path / "t.csv", "--top"
    assert "Only 2 of 6 hits" in run(*search, 2).stderr and "Only" not in run(*search, 6).stderr


def test_a_comparison_is_not_written_over_its_input(run, demo_folder, tmp_path):
    pages = [tmp_path / "a.html", tmp_path / "b.html"]
    for page in pages:
        page.write_text(f"<p>{MEMO}</p>")
    refusal = run("similarity", *pages, "--html", pages[0], status=1)
    assert "inputs" in refusal.stderr and pages[0].read_text() == f"<p>{MEMO}</p>"
