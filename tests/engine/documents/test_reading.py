import bz2
import gzip
import json
import lzma
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
import zstandard
from click.testing import CliRunner

from kbengine.documents import Failure, Record, read_documents, read_pairs
from kbengine.documents.records import MAX_CHARACTERS, TOO_LONG
from kbengine.interfaces.cli import main
from kbindex.errors import DocumentError

LEE = Path(__file__).parents[4] / "shared/eval/similarity/lp50/original/lee.cor"
TWO = [Record("a", "Paris, France"), Record("b", 'The "Elbe"')]


def test_plain_text_keeps_its_line_ends(read):
    assert read("a.txt", "\ufeffone\r\ntwo\r") == [Record("a.txt", "one\r\ntwo\r")]
    assert read("empty.txt", "") == [Record("empty.txt", "")]


def test_lines(read):
    assert read("a.txt", " one\r\n\r\ntwo", lines=True) == [
        Record("a.txt:1", " one"),
        Record("a.txt:3", "two"),
    ]


def test_a_folder_is_sorted_with_relative_ids_and_texts_come_last(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("z.txt", "sub/a.md", ".hidden"):
        (tmp_path / name).write_text(name)
    assert [record.id for record in read_documents([tmp_path], ["x"])] == ["sub/a.md", "z.txt", "text-1"]


def test_a_missing_source_or_empty_folder_fails_before_any_reading(tmp_path):
    with pytest.raises(DocumentError, match="no such file"):
        read_documents("a long text " * 100)
    with pytest.raises(DocumentError, match="no files"):
        read_documents(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\na,"Paris, France"\nb,"The ""Elbe"""\n'),
        ("a.CSV", '\ufeffText\r\n\r\n ID ;Text;\r\na;Paris, France;\r\n;;\r\nb;"The ""Elbe""";'),
        ("a.csv", 'text\tid\rParis, France\ta\rThe "Elbe"\tb\r'),
        ("a.csv", 'id, text\na, "Paris, France"\nb, The "Elbe"\n'),
        ("a.tsv", 'id\ttext\na\tParis, France\nid\ttext\nb\t"The ""Elbe"""\n'),
        ("a.jsonl", '{"id": "a", "text": "Paris, France"}\n\n{"ID": "b", "Text": "The \\"Elbe\\""}'),
        ("a.json", '[{"id": "a", "text": "Paris, France"},\n{"id": "b", "text": "The \\"Elbe\\""}]'),
        ("a.jsonl", '[\n{"id": "a", "text": "Paris, France"},\n{"id": "b", "text": "The \\"Elbe\\""}]'),
        ("piped", '{"id": "a", "text": "Paris, France"}\n{"id": "b", "text": "The \\"Elbe\\""}\n'),
    ],
)
def test_rows_as_people_save_them(read, name, content):
    assert read(name, content) == TWO


@pytest.mark.parametrize("last", ["plain", 'a record of 12"'])
def test_unquoted_tsv_may_hold_quotation_marks(read, last):
    texts = ['"Go," he said', '"Never closed', last]
    content = "id\ttext\n" + "".join(f"x\t{text}\n" for text in texts)
    assert [record.text for record in read("a.tsv", content)] == texts


@pytest.mark.parametrize("separator", ",\t")
def test_named_fields_and_a_long_cell_with_line_breaks(read, separator):
    body = "x\r\n" * 100_000
    table = f'key{separator}body\n7{separator}"{body}"'
    assert read("a.csv", table, id_field="key", text_field="body") == [Record("7", body)]


def test_a_bad_row_fails_alone(read):
    rows = b'{"id": 1, "text": "ok"}\n{oops\n[1]\n{"id": "n", "text": null}\n{"text": "\xe9"}\n{"text": ""}'
    records = read("a.jsonl", rows)
    assert [record.id for record in records] == [1, "a.jsonl:2", "a.jsonl:3", "n", "a.jsonl:5", "a.jsonl:6"]
    assert [type(record) for record in records] == [Record, Failure, Failure, Failure, Failure, Record]
    records = read("a.csv", 'id,text\na,Paris, France\nb,fine\nc,"open\n')
    assert [(type(record), record.id) for record in records] == [
        (Failure, "a.csv:2"),
        (Record, "b"),
        (Failure, "a.csv:4"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        ("report", b"%PDF-1.4\n", "not pdf"),
        ("a.ppt", b"slides", "does not read"),
        ("a.csv", b"id,type,message\n1,image,Mars\n2,text,The Elbe\n3,link,BBC\n", "row of data"),
        ("a.csv", b",type,message\r\r\n0,text,The Elbe\r\r\n1,link,BBC\r\r\n", "row of data"),
        ("a.csv", b"who;message\nAnn;sound, text, video\nBo;a, b, c\n", "row of data"),
        ("a.csv", b'who,message\nAnn,"some\ntext\nhere"\nBo,Mars\n', "row of data"),
        ("a.csv", b"kind\nimage\nlink\ntext\nvideo\n", "row of data"),
        ("a.tar.gz", gzip.compress(b"x", mtime=0), "unpack it"),
        ("a.txt.gz", gzip.compress(b"some words", mtime=0)[:-6], "cut short"),
        ("a.csv", b"id,text,ID\n1,x,2\n", "two columns"),
        ("a.csv", b"id,body\n1,x\n", "no header row names 'text'"),
        ("a.csv", b"text,Text\n1,x\n", "two columns"),
    ],
)
def test_a_file_that_would_be_misread_is_reported(read, name, content, message):
    (failure,) = read(name, content)
    assert failure.id == name
    assert message in failure.error


def test_a_named_encoding(read):
    assert read("a.txt", "Łódź".encode("cp1250"), encoding="cp1250") == [Record("a.txt", "Łódź")]
    assert "`encoding=`" in read("a.txt", b"caf\xe9 noir", encoding="utf-8")[0].error


def test_given_spans(read):
    rows = '{"text": "Elbe", "mentions": [{"start": 0, "end": 4}]}\n{"text": "", "mentions": [[0, 4]]}'
    good, bad = read("a.jsonl", rows, given_spans=True)
    assert good.spans == ((0, 4),)
    assert "malformed" in bad.error


def test_pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("My pairs\n\nscore;B;A\n1;y ;x\n")
    assert list(read_pairs(path)) == [("x", "y")]
    path.write_text("a\tb\nx\t\n")
    with pytest.raises(DocumentError, match=r"pairs\.tsv: line 2"):
        list(read_pairs(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["café", "naïve", "It’s", "£5", "½ cup", "São Paulo", "“Hi” – Señor Núñez…", "+AGE- ~{ab~}"]
)
def test_short_texts_are_decoded(read, text, encoding):
    text = f"This is all that the short note said when we found it: {text}"
    assert read("a.txt", text.encode(encoding)) == [Record("a.txt", text)]


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
@pytest.mark.parametrize(
    "content",
    [
        "Zürich and São Paulo".encode() + b" \x92s",
        "Москва является столицей России.".encode() + b"\x92",
        "東京は日本の首都です。".encode()[:-1],
        "Zürich".encode() + " “and” the café in São Paulo".encode("cp1252"),
    ],
    ids=range(4),
)
def test_utf8_with_stray_bytes_is_never_garbled(read, name, content):
    (failure,) = read(name, content)
    assert failure.id == name
    assert "`encoding=`" in failure.error


def test_only_a_guessed_encoding_is_told(read, caplog):
    text = "This is all that the note from the café said."
    read("sure.txt", text.encode())
    read("named.txt", text.encode("cp1252"), encoding="cp1252")
    read("guessed.txt", text.encode("cp1252"))
    (message,) = caplog.messages
    assert "guessed.txt" in message and "cp1252" in message


def test_a_stray_byte_in_named_utf8_costs_only_its_line(read):
    first, second = read("a.txt", "Zürich\n".encode() + b"it\x92s", lines=True, encoding="utf-8")
    assert (first, type(second)) == (Record("a.txt:1", "Zürich"), Failure)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Müller’s “café” costs £5 – or €6 – in São Paulo…", "cp1252"),
        ("Москва является столицей России и крупнейшим городом страны.", "cp1251"),
        ("東京は日本の首都であり、世界でも有数の大都市です。", "cp932"),
        ("我們明天早上要去火車站接朋友，然後一起到圖書館看書。", "big5"),
        ("กรุงเทพมหานครเป็นเมืองหลวงของประเทศไทย", "cp874"),
        ("Antonín Dvořák napsal devět symfonií a řadu dalších děl.", "cp1250"),
    ],
)
def test_tables_as_excel_saves_them(read, text, encoding):
    assert read("a.csv", f"id;text\r\n1;{text}\r\n".encode(encoding)) == [Record("1", text)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text", ["\x1b[31mThe café\x1b[0m is \x1b[1mshut\x1b[0m", "The café is shut.\r\n\x1a"]
)
def test_colour_codes_and_ctrl_z_are_text(read, text, encoding):
    assert read("a.txt", text.encode(encoding)) == [Record("a.txt", text)]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\nMars\nsound, text\nElbe\n", ["Mars", None, "Elbe"]),
        ("Exported,today\nid,text\n1,Mars\n2,text\n", ["Mars", "text"]),
        ("Author,Ann\n\nref,text\nA,Mars\n", ["Mars"]),
        ("Report,2024,\nref,text,day\nA,Mars,1\n", ["Mars"]),
        ("Text\nref,text\nA,Mars\n", ["Mars"]),
    ],
)
def test_the_header_is_told_from_titles_and_from_data(read, content, texts):
    assert [getattr(each, "text", None) for each in read("a.csv", content)] == texts


def test_linked_folders_are_read_once(tmp_path):
    for name in ("docs/z/a.txt", "elsewhere/b.txt"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(name)
    for link, target in {"more": "../elsewhere", "alias": "z", "z/loop": "..", "up": ".."}.items():
        (tmp_path / "docs" / link).symlink_to(target)
    assert [record.id for record in read_documents(tmp_path / "docs")] == ["more/b.txt", "z/a.txt"]


def test_a_fifo_in_a_folder_is_reported_and_not_opened(tmp_path):
    os.mkfifo(tmp_path / "a")
    (tmp_path / "b.txt").write_text("Mars")
    script = "import sys, kbengine; print(*kbengine.read_documents(sys.argv[1]))"
    shown = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True, timeout=120)
    assert "a pipe, socket or device" in shown and "Mars" in shown


@pytest.mark.parametrize(
    "text", ["The fee is 5 µg or £3 per m².", "Nestlé® sells it for ¥500 in the shops of Tokyo."]
)
def test_sound_windows_1252_is_not_refused(read, text):
    assert read("a.txt", text.encode("cp1252")) == [Record("a.txt", text)]


def test_a_table_of_pairs_is_not_sent_to_an_option_that_it_lacks(tmp_path):
    (tmp_path / "pairs.tsv").write_bytes("a\tb\nWałęsa\tŁódź".encode() + b"\x92")
    with pytest.raises(DocumentError, match=r"pairs\.tsv: .*save it as UTF-8$"):
        list(read_pairs(tmp_path / "pairs.tsv"))


def test_utf8_after_a_long_plain_beginning(read):
    text = "plain words " * 100_000 + "Zürich"
    assert read("a.txt", text) == [Record("a.txt", text)]


@pytest.mark.skipif(not LEE.exists(), reason="needs LP50")
def test_latin1_scores_as_its_utf8_copy(tmp_path, demo_folder):
    copy = tmp_path / "lee.cor"
    copy.write_bytes(LEE.read_bytes().decode("latin-1").encode())
    assert copy.read_bytes() != LEE.read_bytes()
    texts, scores = [], []
    for path in (LEE, copy):
        texts.append([record.text for record in read_documents(path, lines=True)])
        result = CliRunner().invoke(
            main, ["similarity", str(path), "--lines", "--json"], env={"KBINDEX": str(demo_folder)}
        )
        scores.append([json.loads(line)["score"] for line in result.stdout.splitlines()])
    assert texts[0] == texts[1]
    assert scores[0] == scores[1]
    assert len(scores[0]) == 1225


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstandard)])
def test_compressed_files(read, suffix, module):
    content = module.compress(b'id,text\na,"Paris, France"\n') + module.compress(b'b,The "Elbe"\n')
    assert read(f"a.csv.{suffix}", content) == read("a.csv", content) == TWO
    assert "cut short" in read(f"a.csv.{suffix}", content[:-5])[-1].error


@pytest.mark.parametrize("name", ["a.txt.gz", "a.csv.gz", "a.jsonl.gz"])
def test_a_bomb_is_refused_without_being_unpacked(read, name):
    bomb = gzip.compress(b"a" * 10**7) * 1000
    tracemalloc.start()
    first = read(name, bomb)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "20,000,000 characters" in first.error
    assert peak < 2 * 10**8


def test_a_huge_line_fails_alone(read):
    assert read("a.txt", "a" * (MAX_CHARACTERS + 9) + "\nElbe", lines=True) == [
        Failure("a.txt:1", TOO_LONG),
        Record("a.txt:2", "Elbe"),
    ]
