"""DBpedia Spotlight's four operations, on the context linker."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import unquote_plus
from xml.parsers import expat

from kbindex import Index
from kbindex.errors import DocumentError, QueryError
from kbindex.names.titles import ONTOLOGY, resource_prefix
from kbindex.store.hierarchy import THING
from kbindex.store.inheritance import with_ancestors

from .... import linking
from ....engine import Engine
from ....options.text import DEFAULT_LINKER
from . import spotlight_formats as formats
from .offsets import Offsets
from .spotlight_formats import Annotation, Resource, SurfaceForm

CONFIDENCE = 0.5
_LEAST_CONFIDENCE = 0.1  # Spotlight's own floor, which matters since pyspotlight sends 0
_SCHEMA = {"Person": "Person", "Place": "Place", "Organisation": "Organization", "Work": "CreativeWork"}
_SCHEMA |= {name: name for name in ("Book", "City", "Country", "Event", "Language", "MusicAlbum")}
_SCHEMA |= {"Film": "Movie"}
_UNTYPED = "unknown"
_PERCENT_ENCODED = re.compile(r"[A-Za-z0-9.*_~%+-]*")


@dataclass(frozen=True, slots=True)
class SpotlightRequest:
    text: str
    utf16: bool
    prefix: str
    confidence: float = CONFIDENCE
    support: int = 0
    types: str = ""
    policy: str = "whitelist"


def annotate(engine: Engine, query: SpotlightRequest, media: str) -> bytes:
    return formats.annotate(_annotation(engine, query), media)


def spot(engine: Engine, query: SpotlightRequest, media: str) -> bytes:
    return formats.spot(_annotation(engine, query), media)


def candidates(engine: Engine, query: SpotlightRequest, media: str) -> bytes:
    return formats.candidates(_annotation(engine, query, rivals=True), media)


def disambiguate(engine: Engine, query: SpotlightRequest, media: str) -> bytes:
    text, spans = _given_spans(query.text, query.utf16)
    return formats.annotate(_annotation(engine, replace(query, text=text), spans), media)


def _annotation(
    engine: Engine,
    query: SpotlightRequest,
    spans: Sequence[tuple[int, int]] | None = None,
    rivals: bool = False,
) -> Annotation:
    index, confidence = engine.index, max(query.confidence, _LEAST_CONFIDENCE)
    # The power that takes Spotlight's default to the linker's own cut, and 1 to 1.
    cut = linking.LEAST_SCORE if spans is None else linking.LEAST_GIVEN_SCORE
    threshold = confidence ** math.log(cut, CONFIDENCE)
    wanted, types_of = _filter(query), cache(lambda entity: _types(index, entity))
    document = engine.document(query.text)
    links = linking.link(document, DEFAULT_LINKER, spans, threshold) if spans != [] else None
    if links is not None and spans is None and confidence >= CONFIDENCE:
        links = linking.without_doubtful_names(document, links)
    prefix, forms = resource_prefix(index.manifest.language), []
    for verdict in () if links is None or links.verdicts is None else links.verdicts:
        if verdict["entity"] == linking.NO_ENTITY:
            continue
        senses, worth, resources = [*verdict["senses"].tolist(), 0.0], float(verdict["worth"]), []
        for rank, entity in enumerate(verdict["candidates"].tolist()):
            if rank and not (rivals and senses[rank] >= confidence):
                break
            uri = index.uri(entity)
            resource = Resource(
                uri=uri,
                local_name=uri.removeprefix(prefix),
                label=index.title(entity).replace("_", " "),
                support=max(int(index.indegree[entity]), 1),  # so that the default of 0 hides nothing
                types=types_of(entity),
                prior=float(index.pagerank[entity]),
                sense=senses[rank],
                score=senses[rank] * worth,
                second_rank=senses[rank + 1] / senses[rank],
            )
            if wanted(resource):
                resources.append(resource)
        if resources:
            forms.append(SurfaceForm(int(verdict["start"]), int(verdict["end"]), resources))
    echo = {"confidence": str(float(query.confidence)), "support": str(query.support), "types": query.types}
    echo |= {"sparql": "", "policy": query.policy}
    return Annotation(query.text, Offsets(query.text, query.utf16), query.prefix, echo, forms)


def _types(index: Index, entity: int) -> list[str]:
    classes = index.classes
    nodes = with_ancestors(classes, classes.of_entity[entity].tolist())
    names = [name for name in map(classes.names.__getitem__, nodes) if name != THING]
    equivalents = [f"Schema:{_SCHEMA[name]}" for name in names if name in _SCHEMA]
    return [*equivalents, *(f"DBpedia:{name}" for name in names)]


def _filter(query: SpotlightRequest) -> Callable[[Resource], bool]:
    listed = {_type_key(name.strip()) for name in query.types.split(",") if name.strip()}
    blacklist = query.policy.strip().lower() == "blacklist"

    def wanted(resource: Resource) -> bool:
        is_listed = not listed.isdisjoint(map(str.lower, resource.types or [_UNTYPED]))
        return resource.support > query.support and (not listed or is_listed != blacklist)

    return wanted


def _type_key(name: str) -> str:
    """A class that the index cannot know is refused, since it would match nothing without a word."""
    key = name.removeprefix(ONTOLOGY).lower()
    if ":" not in key:
        return key if key == _UNTYPED else f"dbpedia:{key}"
    if key.startswith("dbpedia:") or key in (f"schema:{known.lower()}" for known in _SCHEMA.values()):
        return key
    raise QueryError(f"the index has no type {name!r}; give a DBpedia class, such as DBpedia:Person")


def _given_spans(xml: str, utf16: bool) -> tuple[str, list[tuple[int, int]]]:
    text, forms = _read_spots(xml)
    readings = [(text, forms)]
    decoded = [(unquote_plus(name), offset) for name, offset in forms]
    # GERBIL percent-encodes the attributes. A name that would end in spaces, as "C++" would, was not encoded,
    # unless the text has an escape or a plus between words.
    if _PERCENT_ENCODED.fullmatch(text):
        is_encoded = all(name == name.strip() for name, _ in decoded) or re.search(r"%|(?<!\+)\+\w", text)
        readings.insert(0 if is_encoded else 1, (unquote_plus(text), decoded))
    for text, forms in readings:
        offsets = Offsets(text, utf16)
        placed = [(name, offsets.from_client(offset)) for name, offset in forms]
        astray = [name for name, start in placed if start < 0 or not name or not text.startswith(name, start)]
        if not astray:
            return text, [(start, start + len(name)) for name, start in placed]
    unit = "UTF-16 code units" if utf16 else "code points"
    raise DocumentError(f"the surfaceForm {astray[0][:80]!r} is not at its offset; count {unit} from 0")


def _read_spots(xml: str) -> tuple[str, list[tuple[str, int]]]:
    """The text of an `annotation`, and the name and offset of each `surfaceForm`."""

    def refuse_dtd(*declaration: object) -> None:
        raise DocumentError("the XML has a DOCTYPE; send it without one")

    elements: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_dtd  # only a DTD can declare an entity
    parser.StartElementHandler = lambda name, attributes: elements.append((name, attributes))
    try:
        parser.Parse(xml, True)
        forms = [(own["name"], int(own["offset"])) for name, own in elements if name == "surfaceForm"]
        return elements[0][1]["text"], forms
    except (expat.ExpatError, KeyError, ValueError) as error:
        raise DocumentError(
            f"`text` is not Spotlight's XML ({str(error)[:80]}); "
            'send <annotation text="…"><surfaceForm name="…" offset="…"/></annotation>'
        ) from None
