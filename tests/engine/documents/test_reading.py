import pytest

from kbengine.documents import Failure, Record, read_documents, read_pairs
from kbindex.errors import DocumentError

TWO = [Record("a", "Paris, France"), Record("b", 'The "Elbe"')]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(name, **options))

    return read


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
        ("a.txt", "café".encode("cp1252"), "--encoding"),
        ("a.jsonl", '{"text": "x"}\n{"text": "y"}\n'.encode("utf-16"), "--encoding"),
        ("report", b"%PDF-1.4\n", "PDF"),
        ("a.html", b"<p>x</p>", "does not read"),
        ("a.csv", b"id,body\n1,x\n", "no header row names 'text'"),
        ("a.csv", b"text,Text\n1,x\n", "two columns"),
    ],
)
def test_a_file_that_would_be_misread_is_reported(read, name, content, message):
    (failure,) = read(name, content)
    assert failure.id == name
    assert message in failure.error


def test_a_named_encoding(read):
    assert read("a.txt", "café".encode("utf-16"), encoding="utf-16") == [Record("a.txt", "café")]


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
