import gzip
import io
import json
import zipfile

import docx
import openpyxl
import pdfs
import polars as pl
import pytest
from click.testing import CliRunner
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from support import saved

from kbengine.documents import Failure, Record, isolation, read_documents
from kbengine.interfaces.cli import main

PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"


def pdf(*pages, password=None):
    return pdfs.pdf(
        *([text if text == PICTURE else pdfs.at(50, 700, text)] for text in pages), password=password
    )


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def test_html_gives_the_words_that_a_reader_sees(read):
    page = """<TITLE>Floods</TITLE><style>p {}</style><script>x = "<p>no"</script><!-- no -->
    <p>The <b>E</b>lbe
       &amp; Z&uuml;rich<br>rose<P hidden>no</p><table><tr><td>Paris<td>Hilton</table>"""
    assert read("a.html", page) == [Record("a.html", "Floods\n\nThe Elbe & Zürich\nrose\n\nParis\n\nHilton")]


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [("iso-8859-2", "iso-8859-2", "Łódź"), ("iso-8859-1", "cp1252", "“Köln”"), ("utf-8", "utf-16", "Köln")],
)
def test_a_page_may_declare_its_encoding(read, declared, actual, text):
    assert read("a.htm", f'<meta charset="{declared}"><p>{text}'.encode(actual))[0].text == text


def test_markdown(read):
    source = "# Floods\n\nThe *[Elbe](elbe.html)* rose.\n"
    assert read("a.md", source)[0].text == "Floods\n\nThe Elbe rose."
    assert read("a.md", source, input_format="text")[0].text == source


def test_docx_with_a_table_and_tracked_changes(read):
    document = docx.Document()
    paragraph = document.add_paragraph("The ")
    for change in (
        "<w:del {}><w:r><w:delText>Rhine</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>Elbe</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    document.add_table(1, 2).cell(0, 1).text = "Dresden"
    assert read("a.docx", saved(document.save)) == [Record("a.docx", "The Elbe\n\nDresden")]


def test_docx_parts_are_found_by_their_links(read):
    document = docx.Document()
    document.add_paragraph("Elbe")
    document.part.partname = PackURI("/word/document2.xml")
    note = "<w:footnote><w:p><w:r><w:t>A river</w:t></w:r></w:p></w:footnote>"
    xml = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    notes = Part(PackURI("/notes/all.xml"), CONTENT_TYPE.WML_FOOTNOTES, xml.encode())
    document.part.relate_to(notes, RELATIONSHIP_TYPE.FOOTNOTES)
    document.part.relate_to("elsewhere.xml", RELATIONSHIP_TYPE.ENDNOTES, is_external=True)
    assert read("a.docx", saved(document.save)) == [Record("a.docx", "Elbe\n\nA river")]
    assert "not docx" in read("b.docx", workbook(A=[["text"]]))[0].error


def test_nothing_that_a_document_points_to_is_read(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("Dresden")
    entity = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    document = docx.Document()
    document.add_paragraph("Elbe HERE")
    with (
        zipfile.ZipFile(io.BytesIO(saved(document.save))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            part = old.read(name)
            if name == "word/document.xml":
                part = part.replace(b"?>", b"?>" + entity.encode(), 1).replace(b"HERE", b"&other;")
            new.writestr(name, part)
    assert read("a.docx", file.getvalue())[0].text == "Elbe"
    page = f'{entity}<p>&other;<iframe src="{other.as_uri()}"></iframe>'
    assert "Dresden" not in read("a.html", page)[0].text


def test_a_workbook_as_people_keep_one(read):
    content = workbook(
        May=[[], [None, "Text"], [], [None, " ID", "Text"], [None, 7, "Elbe"], [], [None, None, 1984]],
        June=[["text", "id"], ["Paris", 123456789012.0], ["Rome", 1234567890123456789]],
        Notes=[["Ask about these"]],
    )
    *records, rounded, notes = read("a.xlsx", content)
    assert records == [Record("7", "Elbe"), Record("a.xlsx:May:7", "1984"), Record("123456789012", "Paris")]
    assert (rounded.id, notes.id) == ("a.xlsx:June:3", "a.xlsx:Notes")
    assert "lost digits" in rounded.error
    assert "no header row names 'text'" in notes.error


@pytest.mark.parametrize("cell", ["#N/A", "=A2"])
def test_a_cell_without_a_value_is_no_empty_document(read, cell):
    (failure,) = read("a.xlsx", workbook(A=[["id", "text"], [1, cell]]))
    assert "never calculated" in failure.error


def test_parquet(read):
    table = pl.DataFrame({"ID": [7.0, None, 9.0], "Text": ["Elbe", "Paris", None], "other": [1, 2, 3]})
    *records, empty = read("a[1].parquet", saved(table.write_parquet))
    assert records == [Record(7, "Elbe"), Record("a[1].parquet:2", "Paris")]
    assert (type(empty), empty.id) == (Failure, 9)


def test_a_long_table_comes_whole_and_the_next_file_follows(tmp_path):
    texts = [f"Elbe {number}" for number in range(3000)]
    pl.DataFrame({"id": range(3000), "text": texts}).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.html").write_text("<p>The \t\r\n\f Elbe")
    expected = [*map(Record, range(3000), texts), Record("b.html", "The Elbe")]
    assert list(read_documents(tmp_path)) == expected


def test_pdf_pages_and_a_scanned_one_among_them(read):
    record, scanned = read("a.pdf.gz", gzip.compress(pdf("The Elbe", PICTURE, "Dresden")))
    assert record == Record("a.pdf.gz", "The Elbe\n\n\n\nDresden", pages=(0, 10, 12))
    assert scanned.id == "a.pdf.gz:2"


def test_results_carry_pages_and_offsets_into_the_printed_text(tmp_path, demo_folder):
    (path := tmp_path / "a.pdf").write_bytes(pdf("The Elbe rose.", "", "Dresden is on the Elbe."))

    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, str(path)], env={"KBINDEX": str(demo_folder)}).stdout

    text = json.loads(run("text", "--json"))["text"]
    for command in ("lookup", "link"):
        mentions = json.loads(run(command, "--json"))["mentions"]
        found = [(text[each["start"] : each["end"]], each["page"]) for each in mentions]
        assert {("Elbe", 1), ("Dresden", 3), ("Elbe", 3)} <= set(found)
        assert "page" in run(command).split()
    phrases = json.loads(run("keyphrases", "--json"))["keyphrases"]
    assert {each["text"]: each["pages"] for each in phrases}["Dresden"] == [3]


def test_bad_files_are_reported_and_the_run_goes_on(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w") as bomb:
        bomb.writestr("word/document.xml", " ")
        bomb.infolist()[0].file_size = 10**9
    files = {
        "cut.pdf": (pdf("Elbe")[:200], "damaged"),
        "cut.xlsx": (workbook(A=[["text"]])[:900], "damaged"),
        "empty.parquet": (b"", "damaged"),
        "locked.pdf": (pdf("Elbe", password="x"), "password"),
        "scan.pdf": (pdf(PICTURE), "OCR"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "sound.pdf").write_bytes(pdf("Elbe"))
    bombed, *failures, sound = read_documents(tmp_path)
    assert "unpacks to more than" in bombed.error
    assert [failure.id for failure in failures if files[failure.id][1] in failure.error] == list(files)
    assert sound.text == "Elbe"


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("import re; re.match('(a+)+b', 'a' * 99)", "took over 0.5 seconds"),
        ("import os; os.abort()", "crashed"),
        ("raise ModuleNotFoundError(name='markdown_it')", "pip install 'kbindex[documents]'"),
    ],
)
def test_a_parser_that_hangs_crashes_or_is_missing(tmp_path, monkeypatch, library, message):
    for name, content in {"markdown_it.py": library, "a.md": "x", "b.html": "<p>Elbe"}.items():
        (tmp_path / name).write_text(content)
    monkeypatch.syspath_prepend(tmp_path)
    records = iter(read_documents([tmp_path / "a.md", tmp_path / "b.html"]))
    with monkeypatch.context() as patch:  # on a busy machine, a sound parser may be as late
        if "took over" in message:
            patch.setattr(isolation, "SECONDS", 0.5)
        assert message in next(records).error
    assert [record.text for record in records] == ["Elbe"]
