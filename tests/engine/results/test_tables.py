import csv
import pickle

import openpyxl
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from kbengine import Analysed, Compared, Engine, Failure, Record, results, tabulate
from kbengine.documents.tasks import Task
from kbengine.render import tables, workbooks
from kbengine.results import Cluster, Hit, Occurrences, ValueCount
from kbengine.results.display import Hits, Rows
from kbengine.results.flat import FlatTable
from kbengine.results.tables import LAYOUTS, table_of
from kbindex import KbindexError

TRICKY = [
    "=1+1",
    "{=A1}",
    "@x",
    "https://example.org",
    "007",
    "1e5",
    "<r>a&</r>",
    "a\x01\r\nb",
    "_x0041_",
    "é",
]


def column(values):
    return FlatTable({"n": at, "value": value} for at, value in enumerate(values))


def test_each_layout_names_a_result_and_its_fields():
    for name, layout in LAYOUTS.items():
        kind = Compared if name == "Compared" else getattr(results, name)
        assert {*layout.each, *layout.names, *layout.without, *layout.optional} <= {
            *kind.__dataclass_fields__
        }


def test_nested_items_become_rows():
    clusters = Rows([Cluster(1, "Floods", ("a", "b"), ("Elbe", "Dresden"))]).to_polars()
    assert clusters["id", "entities"].rows() == [("a", ["Elbe", "Dresden"]), ("b", ["Elbe", "Dresden"])]
    plain = Occurrences("Elbe", "uri", "Elbe", (), 3, 4, 1.0)
    by = Occurrences("Mars", "uri", "Mars", (), 3, 4, 1.0, by=(ValueCount("2001", 1), ValueCount("2002", 2)))
    assert "value" not in Rows([plain]).to_polars().columns
    long = Rows([plain, by]).to_polars()["name", "documents", "value", "value_documents"]
    assert long.rows() == [("Elbe", 3, None, None), ("Mars", 3, "2001", 1), ("Mars", 3, "2002", 2)]


def test_fields_never_take_our_columns():
    hit = Hit("a", 0.5, title="T", fields={"Score": 9, "field_Score": 8, "title": "T", "year": 2002})
    (row,) = tabulate([Analysed("q", (hit,), {"year": 1})]).to_polars().rows(named=True)
    assert {name: value for name, value in row.items() if value is not None} == {
        "query": "q", "id": "a", "score": 0.5, "title": "T",
        "field_Score": 9, "field_field_Score": 8, "year": 2002, "query_year": 1,
    }  # fmt: skip


def test_tuples_pickle_and_have_their_columns_when_empty(demo_folder):
    engine = Engine.open(demo_folder)
    for method in (engine.link, engine.lookup, engine.keyphrases, engine.subjects):
        some, none = (pickle.loads(pickle.dumps(method(text))) for text in ("The Elbe flooded Dresden.", ""))
        assert len(some.to_pandas()) == len(some) > 0 and none == ()
        assert none.to_polars().schema == some.to_polars().schema
    assert pickle.loads(pickle.dumps(Hits(total=7))).total == 7
    assert "passage_text" in Hits().to_pandas()


def test_fields_stay_with_the_caller_and_with_their_documents(demo_folder):
    records = [
        Record("a", "Elbe", fields={"n": 1}),
        Failure("b", "bad"),
        Record("c", "Mars", fields={"n": 3}),
    ]
    engine, failures = Engine.open(demo_folder), []
    first, _, last = engine.run_many(Task(lambda document, record: record.fields), records)
    assert (first.result, first.fields, last.fields) == ({}, {"n": 1}, {"n": 3})
    table = tabulate(engine.link_many(records), on_failure=failures.append)
    assert table.to_polars()["id", "entity", "n"].rows() == [("a", "Elbe", 1), ("c", "Mars", 3)]
    assert table.to_pandas()["n"].tolist() == [1, 3] and failures == [records[1]]
    with pytest.raises(KbindexError, match="b: bad"):
        tabulate(engine.link_many(records))


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_text_stays_text_in_a_workbook(tmp_path):
    tables.write_table(path := tmp_path / "a.xlsx", column([*TRICKY, "\ud800", 10**15 + 1]))
    sheet = openpyxl.load_workbook(path).active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["B"]} == {("s", None)}
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].font.b) == ("A2", "A1:B13", True)
    read = [row[1] for row in CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()]
    assert read == ["value", *TRICKY, "\\ud800", "1000000000000001"]


def test_no_cell_or_heading_of_a_csv_file_is_a_formula(tmp_path):
    table = FlatTable({'=a,"b"': value} for value in (" =1", "-5", "-5+A1", ["@a", "b"], "é\n"))
    tables.write_table(path := tmp_path / "a.csv", table)
    with path.open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        assert [row[0] for row in csv.reader(file)] == ['\'=a,"b"', "' =1", "-5", "'-5+A1", "'@a; b", "é\n"]


def test_what_passes_excels_limits_goes_on_in_further_sheets_and_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_ROWS", 2)
    texts = ["a" * 40_000, "b", "\U0001f30a" * 20_000, "d"]
    sheets = {"Long": column(texts), "None": table_of([], Cluster)}
    path = tmp_path / "a.xlsx"
    assert tables.write_workbook(path, sheets) == 4
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Long", "Long 2", "None"]
    assert next(book["Long 2"].values) == ("n", "value", "value (2)")
    assert [row[1] + (row[2] or "") for sheet in book for row in list(sheet.values)[1:]] == texts


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None, None, 1, 2.5], [None, None, 1.0, 2.5]),
        ([1, 2, "x", True], ["1", "2", "x", "true"]),
        ([0.5, 1, 2**53 + 1], ["0.5", "1", "9007199254740993"]),
        ([1, 2, 2**70], ["1", "2", str(2**70)]),
        ([[1], None, [], ["a"]], [["1"], None, [], ["a"]]),
        ([{"a": 1}, "\ud800"], ['{"a": 1}', "\\ud800"]),
    ],
)
def test_a_late_row_widens_its_column_without_loss(tmp_path, monkeypatch, values, expected):
    monkeypatch.setattr(tables, "_ROWS_AT_ONCE", 2)
    tables.write_table(path := tmp_path / "a.parquet", column(values))
    assert pl.read_parquet(path)["value"].to_list() == expected


@pytest.mark.parametrize("suffix", tables.SUFFIXES)
def test_a_fault_leaves_the_old_file(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_text("old")
    with pytest.raises(ZeroDivisionError):
        tables.write_table(path, column(1 / n for n in (1, 0)))
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
