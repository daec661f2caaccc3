"""TagMe's REST replies. Offsets are UTF-16 code units."""

import time
from datetime import UTC, datetime
from typing import Any

import numpy as np
import orjson

from kbindex import Index
from kbindex.errors import QueryError, UnknownEntityError

from .... import linking
from ....engine import Engine
from ....options.text import DEFAULT_LINKER
from ....relatedness.milne_witten import milne_witten
from ....text.document import Document
from .offsets import Offsets

# An entity with no page id gets this plus its number: above Wikipedia's ids, and within a Java int.
FIRST_OWN_ID = 1_000_000_000


def tag(engine: Engine, lang: str, text: str, abstracts: bool, categories: bool, all_spots: bool) -> bytes:
    from ....linking.spans import whole_names  # loads Numba

    index, reply = engine.index, _Reply(engine.index, "tag", lang)
    document, offsets = engine.document(text), Offsets(text, utf16=True)
    links = linking.link(document, DEFAULT_LINKER, threshold=0)
    spans = list(zip(links.starts.tolist(), links.ends.tolist(), strict=True))
    probabilities = np.zeros(len(spans))  # a shortened name need not be one that the index knows
    if spans:
        named, matches = whole_names(index, [text[start:end] for start, end in spans])
        probabilities[named] = index.names.link_probability(matches.names, matches.shapes)
    annotations = []
    columns = spans, links.entities.tolist(), links.scores.tolist(), probabilities.tolist()
    for span, entity, score, probability in zip(*columns, strict=True):
        annotation = _place(text, offsets, *span) | {
            "id": int(index.page_ids[entity]) or FIRST_OWN_ID + entity,
            "title": index.title(entity).replace("_", " "),
            "rho": score,
            "link_probability": probability,
        }
        if abstracts:
            annotation["abstract"] = ""  # an index keeps no abstracts
        if categories:
            titles = map(index.category_title, index.categories.of_entity[entity].tolist())
            annotation["dbpedia_categories"] = [title.replace("_", " ") for title in titles]
        annotations.append(annotation)
    if all_spots:
        linked = set(spans)
        annotations += [
            _place(text, offsets, start, end) | {"rho": 0.0, "link_probability": probability}
            for start, end, probability in _spots(document)
            if (start, end) not in linked
        ]
    return reply.finish(annotations=sorted(annotations, key=lambda annotation: annotation["start"]))


def spot(engine: Engine, lang: str, text: str) -> bytes:
    reply = _Reply(engine.index, "spot", lang)
    found, offsets = _spots(engine.document(text)), Offsets(text, utf16=True)
    return reply.finish(spots=[_place(text, offsets, start, end) | {"lp": lp} for start, end, lp in found])


def rel(engine: Engine, lang: str, id_pairs: list[str], title_pairs: list[str]) -> bytes:
    index, reply = engine.index, _Reply(engine.index, "rel", lang)
    by_id = _entities_by_id(index, {word for pair in id_pairs for word in pair.split(maxsplit=2)})
    results: list[dict[str, Any]] = []
    for pairs, find in ((id_pairs, by_id.get), (title_pairs, index.identify)):
        for pair in pairs:
            try:
                names = pair.split(" ")
                if len(names) != 2:
                    raise UnknownEntityError("give two ids or titles, with one space between and none within")
                a, b = map(find, names)
                if a is None or b is None:
                    raise UnknownEntityError(f"{names[a is not None]!r} is not an entity of this index")
                results.append({"couple": pair, "rel": milne_witten(index, a, b)})
            except UnknownEntityError as error:
                results.append({"couple": pair, "err": str(error)})
    return reply.finish(result=results)


def _entities_by_id(index: Index, words: set[str]) -> dict[str, int]:
    """All the ids of a request share one pass over the page ids."""
    ids = {int(word) for word in words if word.isdecimal() and len(word) <= 10} - {0}
    found = {str(id_): id_ - FIRST_OWN_ID for id_ in ids if 0 <= id_ - FIRST_OWN_ID < len(index)}
    if wanted := [id_ for id_ in ids if id_ < FIRST_OWN_ID]:
        page_ids = index.columns["page-ids"]
        entities = np.isin(page_ids, np.array(wanted, page_ids.dtype)).nonzero()[0]
        found |= {str(page_ids[entity]): entity for entity in entities.tolist()}
    return found


def _spots(document: Document) -> list[tuple[int, int, float]]:
    from ....linking.spots import find_spots  # loads Numba

    spots = find_spots(document, None)
    columns = spots.matches.starts, spots.matches.ends, spots.link_probability
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _place(text: str, offsets: Offsets, start: int, end: int) -> dict[str, Any]:
    return {"spot": text[start:end], "start": offsets.for_client(start), "end": offsets.for_client(end)}


class _Reply:
    """The fields that every reply has. The clock starts here."""

    def __init__(self, index: Index, api: str, lang: str) -> None:
        own = index.manifest.language
        if lang and own not in ("xx", lang.lower()):
            raise QueryError(f"lang is {lang!r}, but this server's index is in {own!r}; serve another index")
        self._fields = {"api": api, "lang": lang or own}
        self._began = time.perf_counter()

    def finish(self, **content: object) -> bytes:
        elapsed = round(1000 * (time.perf_counter() - self._began))
        timestamp = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"
        return orjson.dumps({"timestamp": timestamp, "time": elapsed, **self._fields, **content})
