"""Turn the lines of a Wikidata dump into records about the pages of one wiki."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from msgspec import Struct, defstruct
from msgspec.json import Decoder

from ..records import FACT_SCHEMA, BadLines, RecordBatch, RecordKind
from .statements import DIRECT, ENTITY, Statement, item_number, literal, truthy

_INSTANCE_OF, _SUBCLASS_OF, _OCCUPATION, _UNIT_SYMBOL = "P31", "P279", "P106", "P5061"
_HUMAN = 5
_TO_A_REDIRECT = frozenset({"Q70893996", "Q70894304"})  # badges of sitelinks
# Wikis whose code is not that of their language.
_LANGUAGES = {
    "no": "nb", "als": "gsw", "bh": "bho", "zh-yue": "yue", "zh-min-nan": "nan", "zh-classical": "lzh",
    "be-x-old": "be-tarask", "bat-smg": "sgs", "fiu-vro": "vro", "roa-rup": "rup",
}  # fmt: skip
_TEXTS = pl.Schema({"page": pl.String, "text": pl.String})
_SCHEMAS = {
    RecordKind.WIKIDATA_IDS: pl.Schema({"page": pl.String, "item": pl.UInt32}),
    RecordKind.ALIASES: _TEXTS,
    RecordKind.DESCRIPTIONS: _TEXTS,
    RecordKind.FACTS: FACT_SCHEMA,
    RecordKind.FACT_LABELS: pl.Schema({"iri": pl.String, "text": pl.String}),
    RecordKind.ITEM_TYPES: pl.Schema({"page": pl.String, "item": pl.UInt32, "occupation": pl.Boolean}),
    RecordKind.SUBCLASSES: pl.Schema({"item": pl.UInt32, "parent": pl.UInt32}),
}


class _Term(Struct, gc=False):
    value: str = ""


class _Sitelink(Struct, gc=False):
    title: str
    badges: list[str] = []


def _only(value: Any, **keys: str) -> Any:
    """The type of a map of which only some keys are decoded. Dumps write an empty map as `{}` or `[]`."""
    fields = [(name, value | None, None) for name in keys]
    return defstruct("Map", fields, rename=keys, gc=False) | list[None] | None


def _decoder(wiki: str, language: str, claims: Any) -> Decoder[Any]:
    languages = {"own": language, "default": "mul"} | ({} if language == "en" else {"english": "en"})
    maps = {
        "labels": _only(_Term, **languages),
        "descriptions": _only(_Term, own=language),
        "aliases": _only(list[_Term], own=language, default="mul"),
        "sitelinks": _only(_Sitelink, own=wiki),
        "claims": claims,
    }
    fields: list[Any] = [("id", str), *((name, kind, None) for name, kind in maps.items())]
    return Decoder(defstruct("Entity", fields, gc=False))


def _label(entity: Any, *languages: str) -> str | None:
    terms = (getattr(entity.labels, language, None) for language in languages)
    return next((term.value for term in terms if term), None)


class Collector:
    """Gathers records from lines. Most lines are of no use, and are told by their bytes without parsing."""

    def __init__(self, wiki: str, language: str) -> None:
        language = _LANGUAGES.get(language, language)
        self._wiki = f'"{wiki}"'.encode()
        self._whole = _decoder(wiki, language, dict[str, list[Statement]] | list[None] | None)
        claims = _only(list[Statement], parents=_SUBCLASS_OF, symbols=_UNIT_SYMBOL)
        self._pageless = _decoder(wiki, language, claims)
        self._rows: dict[RecordKind, list[tuple[object, ...]]] = {kind: [] for kind in _SCHEMAS}
        self._bad: list[str] = []

    def __len__(self) -> int:
        return sum(map(len, self._rows.values())) + len(self._bad)

    def add(self, chunk: bytes) -> None:
        """Take whole lines. Searching backwards is the faster way, and sitelinks mostly come last."""
        parents, symbols = (f'"{name}"'.encode() for name in (_SUBCLASS_OF, _UNIT_SYMBOL))
        start = 0
        while start < len(chunk):
            end = chunk.find(b"\n", start) + 1 or len(chunk)
            if chunk.rfind(self._wiki, start, end) >= 0:
                self._parse(chunk[start:end], paged=True)
            elif (
                chunk.rfind(b'"sitelinks"', start, end) < 0  # a property, or no entity at all
                or chunk.rfind(parents, start, end) >= 0
                or chunk.rfind(symbols, start, end) >= 0
            ):
                self._parse(chunk[start:end], paged=False)
            start = end

    def take(self) -> Iterator[RecordBatch | BadLines]:
        """What was gathered since the last time."""
        for kind, rows in self._rows.items():
            if rows:
                columns = dict(zip(_SCHEMAS[kind], zip(*rows, strict=True), strict=True))
                yield RecordBatch(kind, pl.DataFrame(columns, _SCHEMAS[kind]))
                rows.clear()
        if self._bad:
            yield BadLines(pl.Series(self._bad))
            self._bad.clear()

    def _parse(self, line: bytes, paged: bool) -> None:
        if not (line := bare(line)):
            return
        try:
            entity = (self._whole if paged else self._pageless).decode(line)
            if entity.id.startswith("P"):
                self._add_label(DIRECT, entity)
            elif entity.id.startswith("Q") and paged:
                claims = entity.claims or {}
                self._add_item(entity, claims.get(_SUBCLASS_OF), claims.get(_UNIT_SYMBOL))
                link = entity.sitelinks and entity.sitelinks.own
                if link and _TO_A_REDIRECT.isdisjoint(link.badges):
                    self._add_page(link.title.replace(" ", "_"), entity, claims)
            elif entity.id.startswith("Q") and entity.claims:
                self._add_item(entity, entity.claims.parents, entity.claims.symbols)
        except ValueError:  # the decoder's errors among them
            self._bad.append(line[:300].decode(errors="replace"))

    def _add_label(self, prefix: str, entity: Any) -> None:
        if label := _label(entity, "own", "default", "english"):
            self._rows[RecordKind.FACT_LABELS].append((prefix + entity.id, label))

    def _add_item(
        self, entity: Any, parents: list[Statement] | None, symbols: list[Statement] | None
    ) -> None:
        """What is needed of a class or a unit, whether or not it has a page."""
        for parent in filter(None, map(item_number, truthy(parents or []))):
            self._rows[RecordKind.SUBCLASSES].append((int(entity.id[1:]), parent))
        if symbols:
            self._add_label(ENTITY, entity)

    def _add_page(self, page: str, entity: Any, claims: dict[str, list[Statement]]) -> None:
        rows = self._rows
        rows[RecordKind.WIKIDATA_IDS].append((page, int(entity.id[1:])))
        if description := entity.descriptions and entity.descriptions.own:
            rows[RecordKind.DESCRIPTIONS].append((page, description.value))
        aliases = [*(entity.aliases.own or ()), *(entity.aliases.default or ())] if entity.aliases else []
        for name in dict.fromkeys([_label(entity, "own", "default"), *(alias.value for alias in aliases)]):
            if name and name.replace(" ", "_") != page:
                rows[RecordKind.ALIASES].append((page, name))
        facts = rows[RecordKind.FACTS]
        for name, statements in claims.items():
            for value in truthy(statements):
                if item := item_number(value):
                    facts.append((page, DIRECT + name, None, item, None, None))
                elif found := literal(value):
                    facts.append((page, DIRECT + name, None, None, *found))
        types = _items(claims, _INSTANCE_OF)
        rows[RecordKind.ITEM_TYPES] += [(page, item, False) for item in types]
        if _HUMAN in types:
            rows[RecordKind.ITEM_TYPES] += [(page, item, True) for item in _items(claims, _OCCUPATION)]


def _items(claims: dict[str, list[Statement]], name: str) -> list[int]:
    return [item for value in truthy(claims.get(name, [])) if (item := item_number(value))]


def bare(line: bytes) -> bytes:
    """A line without the brackets and commas of the array, or a byte order mark."""
    return line.lstrip(b"\xef\xbb\xbf[, \t").rstrip(b"], \t\r\n")
