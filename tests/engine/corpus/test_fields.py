"""Fields are stored, and filters, groups and summaries equal a plain scan."""

import math
import operator
import random
from collections import Counter
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from kbengine import Corpus, Record
from kbengine.corpus import writing
from kbengine.corpus.fields import blocks
from kbengine.corpus.fields.cells import cell_of
from kbengine.corpus.fields.columns import grouped, rows_where, summaries
from kbindex.errors import QueryError

SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.fixture
def corpus(demo_index, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 16)
    return Corpus(tmp_path / "corpus", demo_index)


def fill(corpus, **columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    corpus.add(Record(at, "Elbe", fields=row) for at, row in enumerate(rows))


def where(corpus, *conditions):
    with corpus._viewer().open() as view:
        return sorted(view.snapshot.ids(np.flatnonzero(rows_where(view, conditions))))


def groups(corpus, field):
    with corpus._viewer().open() as view:
        found = grouped(view, field, view.inverted.live)
        return dict(zip(found.labels, np.bincount(found.codes.values).tolist(), strict=True))


@pytest.mark.parametrize(
    ("written", "number"),
    [
        *[(each, 1234.5) for each in ("1,234.5", "1.234,5", "1\u202f234,50 €", "1'234.5", "USD 1234.5")],
        *[(each, -1200) for each in ("-$1,200", "($1,200.00)", "$-1200", "\u22121200", "-1.2E+03", "1200-")],
        *[("12%", 0.12), ("7,5 %", 0.075), (".5", 0.5), ("0.123", 0.123), ("12,34,567", 1234567)],
        *[(each, None) for each in ("007", "1234567890123456", "1.2.3", "12 kg", "(5", "1e999", "10-12")],
    ],
)
def test_spellings_of_numbers(written, number):
    cell = cell_of(written)
    assert {each for each in (cell.point, cell.comma) if not math.isnan(each)} == {number} - {None}


@pytest.mark.parametrize(
    ("moment", "spellings"),
    [
        ("2024-03-09", "2024/3/9|09.03.2024|9. 3. 2024|09.03.24|9-Mar-24|March 9, 2024|9th of March 2024"),
        (
            "2024-03-09",
            "Saturday, March 09, 2024|9. März 2024|09MAR2024|20240309|2024年3月9日|Mar. 9th, 2024",
        ),
        (
            "2024-03-19T22:05",
            "3/19/24 10:05 PM|19/03/2024, 22:05:00|2024-03-19T22:05Z|Tue Mar 19 22:05:00 2024",
        ),
        ("2024-03-19T22:05", "Tue, 19 Mar 2024 22:05:00 -0500 (EST)|2024-03-19 22:05:00.123+01:00"),
        ("2024-03-01", "2024-03|Mar-24|March 2024|3/2024"),
        (None, "2024-02-30|13/13/2024|1.2.10|Market 2024|2024-03-09 25:00|10:30"),
    ],
)
def test_spellings_of_dates(moment, spellings):
    expected = {(datetime.fromisoformat(moment) - datetime(1970, 1, 1)).total_seconds()} if moment else set()
    for cell in map(cell_of, spellings.split("|")):
        assert {each for each in (cell.dmy, cell.mdy) if not math.isnan(each)} == expected, cell.value


@pytest.mark.parametrize("seed", range(4))
def test_filters_groups_and_summaries_equal_a_plain_scan(corpus, seed):
    rng, truth = random.Random(seed), {}
    spelling = ("%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%Y-%m-%dT23:30-05:00")[seed]
    marks = str.maketrans(",.", ".,") if seed % 2 else {}

    def day():
        return date(2023, 12, 20) + timedelta(rng.randrange((30, 300, 3000, 300)[seed]))

    def record(name):
        tags = rng.sample(["ap", "reuters", "straße", "b=c"], rng.randrange(3))
        values = {"day": [day()], "price": [rng.randrange(-8, 8) * 250.25], "tag": tags}
        truth[name] = {key: each for key, each in values.items() if each and rng.random() < 0.85}
        write = {
            "day": lambda each: each.strftime(spelling),
            "price": lambda each: rng.choice([each, f"{each:,.2f}".translate(marks)]),
            "tag": lambda each: rng.choice([each, each.upper()]),
        }
        fields = {
            rng.choice([key, key.title()]): [*map(write[key], each)] for key, each in truth[name].items()
        }
        return Record(name, "Elbe", fields=fields)

    def scan(field, sign, value):
        if sign == "!=":
            return set(truth) - scan(field, "=", value)
        seen = (lambda each: each.isoformat()[: len(value)]) if field == "day" else lambda each: each
        return {
            name
            for name, has in truth.items()
            if any(SIGNS[sign](seen(x), value) for x in has.get(field, ()))
        }

    def condition():
        sign = rng.choice([*SIGNS, "!="])
        return rng.choice(
            [
                ("day", sign, day().isoformat()[: rng.choice([4, 7, 10])]),
                ("price", sign, rng.randrange(-8, 8) * 250.25),
                ("tag", rng.choice(["=", "!="]), rng.choice(["ap", "straße", "b=c", "none"])),
            ]
        )

    for step in range(2):
        corpus.add([record(name) for name in rng.sample(range(60), 30)])
        corpus.remove([name for name in rng.sample(sorted(truth), 5) if truth.pop(name) is not None])
        if step == 1:  # as after a kill: some blocks are missing or cut short
            first, second, *_ = sorted(corpus.folder.rglob("*.parquet"))
            first.unlink(), second.write_bytes(second.read_bytes()[:100])
        for _ in range(30):
            some = [condition() for _ in range(rng.randint(1, 2))]
            expected = set.intersection(*(scan(*each) for each in some))
            assert where(corpus, *("{}{}{}".format(*each) for each in some)) == sorted(expected), some
    chosen = set(rng.sample(sorted(truth), len(truth) * 2 // 3))
    with corpus._viewer().open() as view:
        allowed = np.zeros_like(view.inverted.live)
        allowed[[view.snapshot.row_of(name) for name in chosen]] = True
        listed = {each.field.lower(): each for each in summaries(view, allowed, 3)}
        for field, kind in ("day", "date"), ("price", "number"), ("tag", "text"):
            found, sizes = grouped(view, field, allowed), {}
            assert found.kind == listed[field].kind == kind
            for code, label in enumerate(found.labels):
                value = (
                    float(label.replace(",", ".")) if kind == "number" else label.lower().replace("ss", "ß")
                )
                rows = found.codes.rows()[found.codes.values == code]
                assert set(view.snapshot.ids(rows)) == scan(field, "=", value) & chosen
                assert (
                    np.flatnonzero(rows_where(view, [f"{field}={label}"]) & allowed).tolist() == rows.tolist()
                )
                sizes[label] = len(rows)
            values = [each for name in chosen for each in truth[name].get(field, ())]
            assert (sum(sizes.values()), listed[field].distinct) == (len(values), len(set(values)))
            assert listed[field].documents == sum(field in truth[name] for name in chosen)
            expected = list(sizes.items()) if kind == "date" else Counter(sizes).most_common(3)
            assert [(each.value, each.documents) for each in listed[field].values] == expected


def test_what_is_ambiguous_gets_a_message_with_a_fix_that_works(corpus, caplog):
    fill(corpus, day=["1/2/2024", "3/4/2024"], n=["1.234", "5"], mixed=["13/1/2024", "1/13/2024"])
    assert "'1/2/2024'" in caplog.text
    with pytest.raises(QueryError, match=r"'day' holds '1/2/2024'.*day:dmy or day:mdy"):
        where(corpus, "day>=2024-02")
    with pytest.raises(QueryError, match=r"'n' holds '1.234'.*n:point or n:comma"):
        groups(corpus, "n")
    with pytest.raises(QueryError, match="'1/2/2024' may have the day or the month first"):
        where(corpus, "mixed<1/2/2024")
    assert where(corpus, "day:dmy=2024-02") == where(corpus, "day:mdy=1/2/2024", "n:comma>1000") == [0]
    assert where(corpus, "mixed=2024-01-13") == [0, 1]
    assert groups(corpus, "day:mdy:month") == {"2024-01": 1, "2024-02": 0, "2024-03": 1}
    assert {each.field: each.kind for each in corpus.fields()} == {
        "day": "text",
        "n": "text",
        "mixed": "date",
    }


def test_times_periods_codes_and_odd_values(corpus, caplog):
    fill(
        corpus,
        at=["2024-03-09T23:30:10-05:00", "2024-03-10T01:00Z", "2024", "n/a"],
        zip=["01067", "1067", "80331", "10115"],
        size=["9", "10", "small", "large"],
        meta=[{"by": [{"name": "Ann"}, {"name": "\ud83d"}]}, None, None, None],
    )
    assert where(corpus, "at=2024-03-09") == where(corpus, "at=2024-03-10T04:30Z") == [0]
    assert where(corpus, "at<=2024") == [0, 1, 2]
    assert "'n/a'" in caplog.text
    assert where(corpus, "at=N/A") == [3]
    assert groups(corpus, "at") == {"2024": 3}
    assert where(corpus, "zip=1067") == where(corpus, "size>9") == [1]
    assert where(corpus, "size>=m") == [2]
    assert where(corpus, " Meta.by.name = ann ") == [0]


def test_counts_of_days_or_seconds_are_dates_only_under_such_a_heading(corpus):
    counts = ["45360", "45360,5", 1709978400, 1709978400000]
    fill(corpus, **{"Due date": counts, "sales to date": counts})
    assert groups(corpus, "due date") == {"2024-03-09": 4}
    assert where(corpus, "sales to date=\uff14\uff15360") == [0]


def test_a_broken_condition_is_named(corpus):
    corpus.add(["Elbe"])
    with pytest.raises(QueryError, match="has no fields"):
        where(corpus, "date=2024")
    fill(corpus, date=["2024-03-09"], weight=["12 kg"])
    for condition in ("dat=2024", "date", "date=", "=2024", "date=>2024", "date<>2024", "date:week=2024"):
        with pytest.raises(QueryError, match=f"'{condition}'.*the fields are 'date', 'weight'"):
            where(corpus, condition)
    for condition, cause in ("date>soon", "'soon' is not one"), ("weight>5", "holds text, such as '12 kg'"):
        with pytest.raises(QueryError, match=cause):
            where(corpus, condition)


def test_new_fields_need_no_new_analysis_and_removal_erases_them(corpus, monkeypatch):
    corpus.add([Record(1, "Elbe", fields={"by": "quokka", "n": 1}), Record(2, "Mars", fields={"by": "x"})])
    monkeypatch.setattr(writing.entries, "entry_of", None)
    assert corpus.add([Record(1, "Elbe", fields={"n": 1, "by": "quokka"})]).unchanged == 1
    assert corpus.add([Record(1, "Elbe", fields={"by": "quokkas"})]).replaced == 1
    assert (corpus.show(1).fields, corpus.search("Elbe")[0].id) == ({"by": "quokkas"}, 1)
    corpus.remove([1])
    assert pl.read_parquet(list(corpus.folder.rglob("*.parquet")))["value"].to_list() == ["x"]
    assert not any(b"quokka" in path.read_bytes() for path in corpus.folder.rglob("*") if path.is_file())


def test_rows_without_ids_that_differ_only_in_their_fields_are_all_kept(corpus):
    corpus.add(["Good."])
    rows = [{"text": "Good.", "shop": shop} for shop in "aba"]
    assert (corpus.add(rows).added, corpus.add(rows[::-1]).unchanged, corpus.add(["Good."]).unchanged) == (
        1,
        3,
        1,
    )
    corpus.add([{"text": "Good.", "shop": "c"}])
    assert groups(corpus, "shop") == {"a": 1, "b": 1, "c": 1}
