"""A row's other columns, and a file's title, author and date."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import saved, zipped

from kbengine.documents import Failure, read_documents
from kbengine.documents.parsers.metadata import file_fields, pdf_date
from kbengine.documents.texts import as_records

ALL = {"title": "Floods", "author": "Ann Lee", "date": "2002-08-17"}
CORE = "<title>Floods</title><creator>Ann Lee</creator><date>2002-08-17</date>"


def test_a_table_keeps_its_headings_and_cells_as_written(read):
    table = "Export\n\n;Key; Sold On ;BODY;id;Zip\n0;a;9/3/2024;Elbe;7;01067\n1;b; ;Rhine;;\n"
    first, second = read("a.csv", table, id_field="key", text_field="body")
    assert (first.fields, second.fields) == ({"Sold On": "9/3/2024", "id": "7", "Zip": "01067"}, {})


def test_json_keeps_its_values_and_what_text_prints_reads_back(read):
    kept = {"n": 0, "ok": False, "tags": ["a", 1.5], "meta": {"by": "x"}}
    rows = [{"text": "Elbe", **kept, "no": None, "nan": float("nan"), "vector": [0.5] * 384}]
    rows.append({"id": 1, "text": "Elbe", "pages": [0, 2], "fields": kept})
    assert [each.fields for each in read("a.jsonl", "\n".join(map(json.dumps, rows)))] == [kept, kept]


def test_a_field_that_is_nested_without_end_fails_alone(read):
    deep, plain = read("a.jsonl", f'{{"text": "a", "x": {"[" * 200}1{"]" * 200}}}\n{{"text": "b"}}')
    assert "nested" in deep.error
    assert not isinstance(plain, Failure)


def test_a_workbook_gives_numbers_and_iso_dates(read):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Text", "Day", "At", "N", "Share", "Tag", "tag", None])
    book.active.append(["Elbe", date(2024, 3, 9), datetime(2024, 3, 9, 10, 30), 7, 1.234, "a", "b", "x"])
    (record,) = read("a.xlsx", saved(book.save))
    expected = {"Day": "2024-03-09", "At": "2024-03-09T10:30:00", "N": 7, "Share": 1.234}
    assert record.fields == expected | {"Tag": "a", "tag 2": "b"}


def test_data_frames_mappings_and_parquet_agree(read):
    columns = {
        "text": ["Elbe", "Rhine"],
        "Day": [datetime(2024, 3, 9), None],
        "At": [datetime(2024, 3, 9, 10, tzinfo=UTC), None],
        "Price": [Decimal("1.5"), None],
        "Done": [True, False],
        "Tags": [["a", "b"], []],
        "Picture": [b"\xff", None],
    }
    first = {"Day": "2024-03-09", "At": "2024-03-09T10:00:00+00:00", "Price": 1.5, "Tags": ["a", "b"]}
    frame = pd.DataFrame(columns)
    for records in (
        *map(as_records, (columns, frame, frame.to_dict("records"), pl.DataFrame(columns))),
        read("a.parquet", saved(pl.DataFrame(columns).write_parquet)),
    ):
        assert json.dumps([each.fields for each in records], sort_keys=True) == json.dumps(
            [first | {"Done": True}, {"Done": False}], sort_keys=True
        )
    (record,) = as_records({"text": ["a"], "source": "AP", "day": np.array(["2024-03-09"], "M8[ns]")})
    assert record.fields == {"source": "AP", "day": "2024-03-09"}


FILES = {
    "a.html": '<title>Floods | Daily</title><meta property="og:title" content="Floods">'
    '<meta name="Author" content="Ann Lee"><body>Elbe<script>{"datePublished": "2002-08-17"}</script>',
    "a.md": '---\ntitle: "Floods"\nauthor: Ann Lee  # staff\ndate: 2002-08-17\n---\nElbe',
    "b.md": "+++\nauthors = ['Ann Lee']\ndate = 2002-08-17\n+++\n# Floods\n\nElbe",
    "a.odt": zipped(
        {
            "content.xml": "<c><body><text><p>Elbe</p></text></body></c>",
            "meta.xml": "<m><title>Floods</title><creator>Last Saver</creator><date>2020-01-02</date>"
            "<initial-creator>Ann Lee</initial-creator><creation-date>2002-08-17</creation-date></m>",
        }
    ),
    "a.pptx": zipped(
        {
            "_rels/.rels": '<R><r Id="1" Type="x/officeDocument" Target="p.xml"/>'
            '<r Id="2" Type="x/core-properties" Target="c.xml"/></R>',
            "_rels/p.xml.rels": '<R><r Id="1" Type="x/slide" Target="s.xml"/></R>',
            "p.xml": '<presentation xmlns:r="r"><sldIdLst><sldId r:id="1"/></sldIdLst></presentation>',
            "s.xml": "<s><p><t>Elbe</t></p></s>",
            "c.xml": f"<c>{CORE}</c>",
        }
    ),
    "a.epub": zipped(
        {
            "META-INF/container.xml": '<c><rootfiles><rootfile full-path="b.opf"/></rootfiles></c>',
            "b.opf": f'<p><metadata>{CORE}</metadata><manifest><item id="1" href="1.html"/></manifest>'
            '<spine><itemref idref="1"/></spine></p>',
            "1.html": "<p>Elbe</p>",
        }
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_has_its_title_author_and_date(read, name):
    assert [record.fields for record in read(name, FILES[name])] == [ALL]


def test_word_without_the_defaults_of_its_library(read):
    import docx

    document = docx.Document()
    document.add_paragraph("Elbe")
    assert read("a.docx", saved(document.save))[0].fields == {}
    about = document.core_properties
    about.title, about.author, about.created = "Floods", "Ann Lee", datetime(2002, 8, 17, 9)
    assert read("a.docx", saved(document.save))[0].fields == ALL | {"date": "2002-08-17T09:00:00Z"}


def test_pdf(read):
    from pypdf import PdfWriter

    writer = PdfWriter(clone_from=Path(__file__).parent / "pdf" / "writer.pdf")
    writer.add_metadata({"/Title": "Floods", "/Author": "Ann Lee; Bo Ek", "/CreationDate": "D:20020817"})
    assert read("a.pdf", saved(writer.write))[0].fields == ALL | {"author": ["Ann Lee", "Bo Ek"]}
    assert pdf_date("D:20240309100000-05'30'") == "2024-03-09T10:00:00-05:30"
    assert pdf_date("D:20241309") == pdf_date("today") == ""


def test_mail(read):
    head = "Subject: Floods\nFrom: =?utf-8?q?J=C3=B6rg?= <j@example.org>\nDate: Sat, 17 Aug 2002 23:30 -0500"
    assert read("a.eml", f"{head}\n\nElbe")[0].fields == {
        "title": "Floods",
        "author": "Jörg",
        "date": "2002-08-17T23:30:00-05:00",
        "sender": "j@example.org",
    }
    assert read("a.eml", "From: <<\nDate: soon\n\nElbe")[0].fields == {}


def test_what_programs_fill_in_is_dropped_and_what_only_resembles_it_is_kept():
    titles = ["Microsoft Word - x.doc", "untitled", "Untitled 1", "Document1", "Slide 1", "a.indd", " - "]
    authors = ["(anonymous)", "Administrator", "Windows User", "user1", "Unknown"]
    assert file_fields(titles, authors, ["0101-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "none"]) == {}
    for title in ("1984", "Untitled works of Rothko", "Microsoft Word in schools", "Presentation skills"):
        assert file_fields([title], [], ["09.03.2024"]) == {"title": title, "date": "09.03.2024"}


def test_a_subfolder_is_a_field_unless_a_column_has_that_name(tmp_path):
    (tmp_path / "sport" / "2024").mkdir(parents=True)
    for name, text in {"a.txt": "x", "sport/2024/b.txt": "x", "sport/c.csv": "text,Folder\nx,in"}.items():
        (tmp_path / name).write_text(text)
    assert [each.fields for each in read_documents(tmp_path)] == [
        {},
        {"folder": "sport/2024"},
        {"Folder": "in"},
    ]


def test_rows_of_totals_and_units_are_no_documents(read, caplog):
    table = "id,amount,text\n,EUR,\na,5,Elbe\nb,6,\nTotal,7,Sums\nGrand total:,18,\n"
    assert [(each.id, each.text) for each in read("a.csv", table)] == [
        ("a", "Elbe"),
        ("b", ""),
        ("Total", "Sums"),
    ]
    assert "(2 in all, from line 2)" in caplog.text
    assert [each.text for each in read("b.csv", "text,desk,amount\nElbe,a,5\n,b,6\n,a Total,5\n")] == [
        "Elbe",
        "",
    ]
