"""Spotlight's replies. Its JSON mirrors its XML, so every scalar in it is a string."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import orjson
from pyoxigraph import Triple

from kbindex.names import titles

from ....results.graph import NOT_IN_XML
from . import nif
from .offsets import Offsets

JSON, HTML, XHTML = "application/json", "text/html", "application/xhtml+xml"
_XML = ("text/xml", "application/xml")
# The first of each is for a client that takes anything.
ANNOTATE_FORMATS = (HTML, JSON, *_XML, XHTML, *nif.FORMATS)
SPOT_FORMATS = (JSON, *_XML, *nif.FORMATS)
CANDIDATES_FORMATS = (JSON, *_XML)


@dataclass(frozen=True, slots=True)
class Resource:
    uri: str
    local_name: str
    label: str
    support: int
    types: list[str]
    prior: float
    sense: float
    score: float
    second_rank: float  # the next candidate's chance over this one's

    @property
    def class_uris(self) -> list[str]:
        names = (name.removeprefix("DBpedia:") for name in self.types if name.startswith("DBpedia:"))
        return [titles.ONTOLOGY + titles.escape(name) for name in names]


@dataclass(frozen=True, slots=True)
class SurfaceForm:
    start: int
    end: int
    resources: list[Resource]  # the best first


@dataclass(frozen=True, slots=True)
class Annotation:
    text: str
    offsets: Offsets
    prefix: str  # the document's IRI in NIF
    parameters: dict[str, str]
    forms: list[SurfaceForm]


def annotate(annotation: Annotation, media: str) -> bytes:
    if media in (HTML, XHTML):
        return _page(annotation, rdfa=media == XHTML)
    if media in nif.FORMATS:
        return _nif(annotation, media, linked=True)
    attributes = {"text": annotation.text, **annotation.parameters}
    resources = [_linked(annotation, form) for form in annotation.forms]
    if media == JSON:
        listed = {"Resources": list(map(_marked, resources))} if resources else {}
        return orjson.dumps(_marked(attributes) | listed)
    root = Element("Annotation", attributes)
    if resources:
        SubElement(root, "Resources").extend([Element("Resource", resource) for resource in resources])
    return _xml(root)


def spot(annotation: Annotation, media: str) -> bytes:
    if media in nif.FORMATS:
        return _nif(annotation, media, linked=False)
    return _surface_forms(annotation, [[] for _ in annotation.forms], media)


def candidates(annotation: Annotation, media: str) -> bytes:
    return _surface_forms(
        annotation, [[*map(_candidate, form.resources)] for form in annotation.forms], media
    )


def _linked(annotation: Annotation, form: SurfaceForm) -> dict[str, str]:
    resource = form.resources[0]
    return {
        "URI": resource.uri,
        "support": str(resource.support),
        "types": ",".join(resource.types),
        "surfaceForm": annotation.text[form.start : form.end],
        "offset": str(annotation.offsets.for_client(form.start)),
        "similarityScore": str(resource.sense),
        "percentageOfSecondRank": str(resource.second_rank),
    }


def _candidate(resource: Resource) -> dict[str, str]:
    return {
        "label": resource.label,
        "uri": resource.local_name,
        "contextualScore": str(resource.score),
        "percentageOfSecondRank": str(resource.second_rank),
        "support": str(resource.support),
        "priorScore": str(resource.prior),
        "finalScore": str(resource.sense),
        "types": ", ".join(resource.types),
    }


def _surface_forms(annotation: Annotation, resources: list[list[dict[str, str]]], media: str) -> bytes:
    text, offsets = annotation.text, annotation.offsets
    forms = [
        ({"name": text[form.start : form.end], "offset": str(offsets.for_client(form.start))}, own)
        for form, own in zip(annotation.forms, resources, strict=True)
    ]
    if media != JSON:
        root = Element("annotation", text=text)
        for form, own in forms:
            SubElement(root, "surfaceForm", form).extend([Element("resource", resource) for resource in own])
        return _xml(root)
    # The shape that every client reads: always an array of surface forms, but a lone resource as an object.
    listed = [
        _marked(form) | ({"resource": [*map(_marked, own)] if own[1:] else _marked(own[0])} if own else {})
        for form, own in forms
    ]
    return orjson.dumps({"annotation": {"@text": text} | ({"surfaceForm": listed} if listed else {})})


def _marked(attributes: dict[str, str]) -> dict[str, Any]:
    return {f"@{name}": value for name, value in attributes.items()}


def _writable(text: str) -> str:
    """XML has no way to write most control characters. One stands in for each, so offsets hold."""
    return NOT_IN_XML.sub("\ufffd", text)


def _xml(root: Element) -> bytes:
    return _writable('<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, "unicode")).encode()


def _page(annotation: Annotation, rdfa: bool) -> bytes:
    text, parts, done = annotation.text, [], 0
    for form in annotation.forms:
        if form.start < done:  # given spans may overlap, and links cannot
            continue
        resource = form.resources[0]
        attributes = {"title": resource.uri}
        if resource.uri.startswith(("http://", "https://")):  # a user's concept may have any scheme
            attributes |= {"href": resource.uri, "target": "_blank"}
        if rdfa:
            attributes |= {"about": resource.uri, "typeof": " ".join(resource.class_uris)}
        written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
        parts += [escape(text[done : form.start]), f"<a {written}>{escape(text[form.start : form.end])}</a>"]
        done = form.end
    body = "".join([*parts, escape(text[done:])]).replace("\r", "&#13;").replace("\n", "<br/>\n")
    return _writable(
        '<!DOCTYPE html>\n<html xmlns="http://www.w3.org/1999/xhtml">'
        '<head><meta charset="utf-8"/><title>Annotation</title></head>'
        f"<body><div>{body}</div></body></html>\n"
    ).encode()


def _nif(annotation: Annotation, media: str, linked: bool) -> bytes:
    text = _writable(annotation.text) if media.endswith("xml") else annotation.text
    context = nif.span_node(annotation.prefix, 0, len(text))

    def triples() -> Iterator[Triple]:
        yield from nif.context_triples(context, text)
        for form in annotation.forms:
            node, resource = nif.span_node(annotation.prefix, form.start, form.end), form.resources[0]
            yield from nif.phrase_triples(node, context, text, form.start, form.end)
            if linked:
                yield from nif.link_triples(node, resource.uri, resource.score, resource.class_uris)

    return nif.write(triples(), media)
