"""Read labelled sets. Scripts that fit weights use these readers too."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from kbindex.errors import DocumentError
from kbindex.util.arrays import Array

from ..documents import Record
from ..documents.rows import subjects_in
from .files import Row, in_split, json_rows, table_rows

DOCUMENTS, PAIRS, QUERIES, JUDGEMENTS = "documents.jsonl", "pairs.tsv", "queries.jsonl", "qrels.tsv"

Gold = TypeVar("Gold")


@dataclass(frozen=True, slots=True)
class RatedPairs:
    names: list[str]  # document ids or entity titles, each once
    pairs: Array  # rows of two positions in `names`
    scores: Array
    subsets: list[str | None]
    split: str | None
    ranked: bool  # the scores only order the partners of each `a`

    def named_pairs(self) -> list[tuple[str, str]]:
        return [(self.names[a], self.names[b]) for a, b in self.pairs.tolist()]


@dataclass(frozen=True)
class Labelled(Generic[Gold]):
    records: list[Record]
    gold: list[Gold]
    subsets: list[str | None]
    split: str | None


@dataclass(frozen=True, slots=True)
class GoldMention:
    start: int
    end: int
    title: str | None


def read_relatedness(folder: Path, split: str | None = None) -> RatedPairs:
    return _rated(*_pair_rows(folder, split), folder)


def read_similarity(folder: Path, split: str | None = None) -> tuple[list[Record], RatedPairs]:
    """The documents that are in a pair, in the order of `names`, and the pairs."""
    rows, split = _pair_rows(folder, split)
    documents = _by_id(json_rows(folder / DOCUMENTS))
    for row in rows:
        for column in "ab":
            _check_named(row, column, documents, DOCUMENTS)
    rated = _rated(rows, split, folder)
    return [documents[name] for name in rated.names], rated


def read_linking(folder: Path, split: str | None = None) -> Labelled[list[GoldMention]]:
    return _labelled(folder / DOCUMENTS, split, _mentions)


def read_keyphrases(folder: Path, split: str | None = None) -> Labelled[list[list[str]]]:
    """Each gold phrase is a list of its accepted variants."""
    return _labelled(folder / DOCUMENTS, split, _keyphrases)


def read_topics(folder: Path, split: str | None = None) -> Labelled[list[list[str]]]:
    """Each document's gold is a list of titles for each team."""
    return _labelled(folder / DOCUMENTS, split, _teams)


def read_subjects(folder: Path, split: str | None = None) -> Labelled[list[str]]:
    """Each document's gold is a list of URIs. A large set may be compressed."""
    packed = folder / f"{DOCUMENTS}.gz"
    return _labelled(packed if packed.is_file() else folder / DOCUMENTS, split, _subjects)


def read_retrieval(folder: Path, split: str | None = None) -> tuple[list[Record], Labelled[list[int]]]:
    """All documents, and the queries that have relevant ones, with the positions of those."""
    documents = _by_id(json_rows(folder / DOCUMENTS))
    positions = {name: position for position, name in enumerate(documents)}
    queries = json_rows(folder / QUERIES)
    relevant: dict[str, set[int]] = {name: set() for name in _by_id(queries)}
    for row in table_rows(folder / JUDGEMENTS, ("query", "document", "relevant")):
        _check_named(row, "query", relevant, QUERIES)
        _check_named(row, "document", documents, DOCUMENTS)
        if row.number("relevant") > 0:
            relevant[row.name("query")].add(positions[row.name("document")])
    queries, split = in_split(queries, split, folder / QUERIES)
    queries = [row for row in queries if relevant[row.name("id")]]
    if not queries:
        raise DocumentError(f"{folder / JUDGEMENTS}: no query has a relevant document; mark some with 1")
    gold = [sorted(relevant[row.name("id")]) for row in queries]
    return list(documents.values()), Labelled(list(map(_record, queries)), gold, _subsets(queries), split)


def _pair_rows(folder: Path, split: str | None) -> tuple[list[Row], str | None]:
    return in_split(table_rows(folder / PAIRS, ("a", "b", "score")), split, folder / PAIRS)


def _rated(rows: list[Row], split: str | None, folder: Path) -> RatedPairs:
    names: dict[str, int] = {}
    pairs = np.array([[names.setdefault(row.name(column), len(names)) for column in "ab"] for row in rows])
    scores = np.array([row.number("score") for row in rows])
    if not np.ptp(scores):
        raise DocumentError(f"{folder / PAIRS}: nothing to correlate; give pairs whose scores differ")
    return RatedPairs(list(names), pairs, scores, _subsets(rows), split, "rank" in rows[0].fields)


def _labelled(path: Path, split: str | None, gold_of: Callable[[Row], Gold]) -> Labelled[Gold]:
    rows, split = in_split(json_rows(path), split, path)
    return Labelled(list(map(_record, rows)), list(map(gold_of, rows)), _subsets(rows), split)


def _subsets(rows: list[Row]) -> list[str | None]:
    return [row.label("subset") for row in rows]


def _record(row: Row) -> Record:
    if not isinstance(text := row.fields.get("text"), str):
        raise row.error('no "text"; add it as a string')
    return Record(row.label("id") or row.place, text)


def _by_id(rows: list[Row]) -> dict[str, Record]:
    records = {}
    for row in rows:
        if (name := row.name("id")) in records:
            raise row.error(f"the id {name!r} is used twice; rename one")
        records[name] = _record(row)
    return records


def _check_named(row: Row, column: str, known: Mapping[str, object], file: str) -> None:
    if row.name(column) not in known:
        raise row.error(f"{file} has no id {row.name(column)!r}; add it, or remove this row")


def _mentions(row: Row) -> list[GoldMention]:
    given, length = row.fields.get("mentions"), len(row.fields["text"])
    if not isinstance(given, list) or not all(
        isinstance(mention, dict)
        and type(mention.get("start")) is type(mention.get("end")) is int
        and isinstance(mention.get("title", 0), str | None)
        for mention in given
    ):
        example = '[{"start": 0, "end": 4, "title": "Elbe"}]'
        raise row.error(f'"mentions" is missing or malformed; write it as {example}')
    mentions = [GoldMention(each["start"], each["end"], each["title"] or None) for each in given]
    for mention in mentions:
        if not 0 <= mention.start < mention.end <= length:
            raise row.error(
                f"the span {mention.start}:{mention.end} is empty or outside its text of {length} "
                "characters; give offsets in code points, the end exclusive"
            )
    return mentions


def _keyphrases(row: Row) -> list[list[str]]:
    given = row.fields.get("keyphrases")
    if isinstance(given, list):
        phrases = [[phrase] if isinstance(phrase, str) else phrase for phrase in given]
        if all(map(_is_strings, phrases)):
            return phrases
    raise row.error('"keyphrases" is missing or malformed; write it as [["oil spill", "spill"], ["tanker"]]')


def _subjects(row: Row) -> list[str]:
    if (subjects := subjects_in(row.fields.get("subjects"))) is None:
        raise row.error('"subjects" is missing or malformed; write it as ["https://example.org/glue"]')
    return list(dict.fromkeys(subjects))


def _teams(row: Row) -> list[list[str]]:
    given = row.fields.get("teams")
    if given and isinstance(given, dict) and all(isinstance(team, list) for team in given.values()):
        teams = [
            [topic.get("title") if isinstance(topic, dict) else topic for topic in team]
            for team in given.values()
        ]
        if all(map(_is_strings, teams)):
            return [list(map(str, team)) for team in teams]
    raise row.error('"teams" is missing or malformed; write it as {"team1": [{"title": "Flood"}]}')


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
