"""What an index holds, and what it can be used for."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from kbindex import Index
from kbindex.store.encoders import DEFAULT_ENCODER, licence_of
from kbindex.store.manifest import Input

from .json_lines import as_fields

_UNSTATED = "not stated; ask its makers"

# Each feature, the count that it rests on, and the dump file that gives it.
_FEATURES = (
    ("Linking, keyphrases and similarity", "names", "page links or labels"),
    ("Milne-Witten relatedness and PageRank", "links", "page links"),
    ("Entities under their other names", "redirects", "redirects"),
    ("Candidates for ambiguous names", "disambiguations", "disambiguations"),
    ("Classes and wpath", "typed_entities", "instance types, with the ontology"),
    ("Sense priors from real use: better linking", "anchors", "anchor text"),
    ("Measured link probability: fewer false links", "texts", "long abstracts"),
    ("ESA and word vectors: better similarity", "terms", "long abstracts"),
    ("Categories of entities", "categories", "article categories"),
    ("Broader categories", "category_edges", "SKOS categories"),
    ("Wikipedia page ids", "page_ids", "page ids"),
    ("Wikidata ids", "wikidata_ids", "interlanguage links, or Wikidata's dump"),
    ("Descriptions of entities", "descriptions", "long abstracts, or Wikidata's dump"),
    ("Facts about entities", "facts", "mapping-based objects, or Wikidata's dump"),
)
# What gives those counts where the dumps are not DBpedia's.
_WIKI = {
    "typed_entities": "Wikidata's dump, with the ontology",
    "wikidata_ids": "the page_props table",
    "facts": "Wikidata's dump",
}
_XML = {
    **_WIKI,
    "redirects": "a dump that has the redirect pages",
    "disambiguations": "a dump that has the disambiguation pages",
    "categories": "a dump whose articles have categories",
    "category_edges": "a dump that has the category pages",
}
_SQL = {
    **_WIKI,
    "redirects": "the redirect table",
    "disambiguations": "the page_props table",
    "categories": "the categorylinks table",
    "category_edges": "the categorylinks table",
}
_VOCABULARY = {
    "typed_entities": "types of the concepts",
    "texts": "definitions of the concepts",
    "terms": "definitions of the concepts",
    "descriptions": "definitions of the concepts",
    "categories": "broader concepts",
    "category_edges": "broader concepts, two levels deep",
}


def _needs(inputs: list[Input]) -> dict[str, str]:
    if any("texts" in read.rows for read in inputs):
        return _XML
    if any(".sql" in read.name.lower() for read in inputs):
        return _SQL
    return _VOCABULARY if all("concepts" in read.rows for read in inputs) else {}


def _licences(index: Index) -> dict[str, str]:
    own = ["concepts" in read.rows for read in index.manifest.inputs]
    found = (
        {} if all(own) else {"Data from Wikipedia or DBpedia": "CC BY-SA, with credit to their contributors"}
    )
    if any(own):
        found["Your vocabularies"] = "their own"
    if isinstance(pipeline := index.pipeline, Path):
        found[index.manifest.pipeline] = (
            json.loads((pipeline / "meta.json").read_bytes()).get("license") or _UNSTATED
        )
    if index.encoder:
        found[index.encoder.name] = licence_of(index.encoder.folder) or _UNSTATED
    return found


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    supported: bool
    needs: str  # the dump file that gives it


@dataclass(frozen=True, slots=True)
class Info:
    folder: str
    fingerprint: str
    language: str
    pipeline: str
    partial: bool
    size: int  # bytes on disk
    counts: dict[str, int]
    features: tuple[Feature, ...]
    inputs: tuple[Input, ...]
    ignored: dict[str, str]  # file name to reason
    notes: tuple[str, ...]
    encoder: str | None
    licences: dict[str, str]  # of the data and of each model that the index carries

    def row(self) -> dict[str, Any]:
        """As JSON gives it, with the counts at the top level too."""
        return {**self.counts, **as_fields(self)}

    @classmethod
    def of(cls, index: Index) -> Self:
        manifest, encoder = index.manifest, index.encoder
        needs, counts = _needs(manifest.inputs), manifest.counts
        if counts.get("estimated_anchors"):
            needs, counts = (
                needs | {"anchors": "anchor text with its repeated lines"},
                counts | {"anchors": 0},
            )
        return cls(
            folder=str(index.folder),
            fingerprint=manifest.fingerprint,
            language=manifest.language,
            pipeline=manifest.pipeline,
            partial=manifest.partial,
            size=manifest.size,
            counts=dict(manifest.counts),
            features=(
                *(
                    Feature(name, counts.get(count, 0) > 0, needs.get(count, file))
                    for name, count, file in _FEATURES
                ),
                Feature(
                    "Paraphrase: better similarity and search",
                    bool(encoder),
                    f"kbindex fetch {DEFAULT_ENCODER}",
                ),
            ),
            inputs=tuple(manifest.inputs),
            ignored=dict(manifest.ignored),
            notes=tuple(manifest.notes),
            encoder=encoder.name if encoder else None,
            licences=_licences(index),
        )
