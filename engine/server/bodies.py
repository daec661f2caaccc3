"""What the API takes. No field names a file or a URL, and an unknown field is refused."""

from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, model_validator

from .. import keyphrases, linking, similarity
from ..corpus.search.filters import DEPTH, SearchFilter
from ..documents.records import Record
from ..engine import DEFAULT_TOP
from ..entities import DEFAULT_MEASURE, MEASURES
from ..presets import graph_settings, similarity_method
from ..similarity import GraphSettings
from ..topics import LINK_PROBABILITY
from .queries import Options
from .settings import MAX_BATCH, MAX_NAME, MAX_PAIRS, MAX_TOP

MAX_SPANS = 100_000
_MAX_FIELDS = 100

if TYPE_CHECKING:  # the choices are the engine's, which a type checker cannot read as literals
    Linker = str
    Measure = str
    KeyphraseMethod = str
    SimilarityMethod = str
    EdgeKind = str
    PageRank = str
    ClassMatch = str
    PartName = str
else:
    Linker = Literal[linking.LINKERS]
    Measure = Literal[MEASURES]
    KeyphraseMethod = Literal[tuple(keyphrases.METHODS)]
    SimilarityMethod = Literal[similarity.METHODS]
    EdgeKind = Literal[similarity.EDGE_KINDS]
    PageRank = Literal[similarity.PAGERANK_SOURCES]
    ClassMatch = Literal[similarity.CLASS_MATCHES]
    PartName = Literal[similarity.PARTS]

Name = Annotated[str, Field(max_length=MAX_NAME)]
Names = Annotated[tuple[Name, ...], Field(max_length=MAX_BATCH, fail_fast=True)]
Id = Name | StrictInt
Top = Annotated[int, Field(ge=1, le=MAX_TOP)]
Count = Annotated[int, Field(ge=0, le=MAX_TOP)]
Share = Annotated[float, Field(ge=0, le=1)]
Offset = Annotated[int, Field(ge=0, lt=2**31)]
Text = Annotated[str, Field(examples=["Dresden lies on the Elbe, in Germany."])]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: object) -> object:
        """Listing a million faults would stall the server. Long lists fail fast for the same reason."""
        if isinstance(given, dict) and len(given) > _MAX_FIELDS:
            raise ValueError(f"over {_MAX_FIELDS} fields")
        return given

    def options(self) -> Options:
        """The fields that are no documents, as the keywords of `Engine`."""
        return self.model_dump(exclude={"id", "text", "mentions", "documents", "against", "a", "b"})


class Document(Body):
    text: Text
    id: Id | None = Field(None, description="By default, the document's position.")

    def record(self, position: int = 0) -> Record:
        return Record(position if self.id is None else self.id, self.text, self.spans())

    def spans(self) -> tuple[tuple[int, int], ...] | None:
        return None


class Span(BaseModel):
    """Other fields are passed over, so that the mentions of an answer can be sent back."""

    start: Offset
    end: Offset


class SpannedDocument(Document):
    mentions: Annotated[list[Span], Field(max_length=MAX_SPANS, fail_fast=True)] | None = Field(
        None, description="Link just these spans."
    )

    def spans(self) -> tuple[tuple[int, int], ...] | None:
        return None if self.mentions is None else tuple((span.start, span.end) for span in self.mentions)


def _or_text(kind: type[Document]) -> BeforeValidator:
    return BeforeValidator(
        lambda given: {"text": given} if isinstance(given, str) else given, json_schema_input_type=kind | str
    )


Documents = Annotated[
    list[Annotated[Document, _or_text(Document)]], Field(max_length=MAX_BATCH, fail_fast=True)
]


class Batch(Body):
    documents: Documents


class LinkOptions(Body):
    linker: Linker = linking.DEFAULT_LINKER
    threshold: Share | None = Field(None, description="Drop links that score less.")
    types: Names = Field((), description="Keep only entities of these ontology classes.")
    exclude_types: Names = ()


class LinkOne(LinkOptions, SpannedDocument): ...


class LinkBatch(LinkOptions):
    documents: list[Annotated[SpannedDocument, _or_text(SpannedDocument)]] = Field(
        max_length=MAX_BATCH, fail_fast=True
    )


class KeyphrasesOptions(Body):
    method: KeyphraseMethod = keyphrases.DEFAULT_METHOD
    top: Top = DEFAULT_TOP
    linker: Linker | None = None


class KeyphrasesOne(KeyphrasesOptions, Document): ...


class KeyphrasesBatch(KeyphrasesOptions, Batch): ...


class TopicsOptions(Body):
    top: Top = DEFAULT_TOP
    skip: Count = 0
    exclude: Names = Field((), description="Names of categories.")
    levels: Top = 1
    link_probability: Share = LINK_PROBABILITY
    graph: bool = Field(False, description="Add the document's whole DAG.")


class TopicsOne(TopicsOptions, Document): ...


class TopicsBatch(TopicsOptions, Batch): ...


class GraphOptions(Body):
    preset: Literal["paper"] | None = Field(None, description="Start from the published parameters.")
    linker: Linker | None = None
    keyphrases: KeyphraseMethod | None = None
    edges: list[EdgeKind] | None = Field(None, max_length=len(similarity.EDGE_KINDS))
    pagerank: PageRank | None = None
    class_match: ClassMatch | None = None

    def options(self) -> Options:
        given = self.model_dump(include={field.name for field in fields(GraphSettings)})
        return {"settings": graph_settings(self.preset, **given)}


class GraphOne(GraphOptions, Document): ...


class GraphBatch(GraphOptions, Batch): ...


class SimilarityOptions(GraphOptions):
    method: SimilarityMethod | None = Field(None, description="By default blend; with a preset, kgm.")
    parts: list[PartName] | None = Field(None, min_length=1, max_length=len(similarity.PARTS))
    explain: bool = False

    def options(self) -> Options:
        method = similarity_method(self.preset, self.method)
        return {**super().options(), "method": method, "explain": self.explain}


class SimilarityOne(SimilarityOptions):
    a: Text
    b: Text


class Pair(Body):
    a: Id
    b: Id


class SimilarityBatch(SimilarityOptions, Batch):
    against: Documents | None = Field(None, description="Compare each document with each of these.")
    pairs: Annotated[list[Pair], Field(max_length=MAX_PAIRS, fail_fast=True)] | None = Field(
        None, description="Compare only these ids."
    )

    def options(self) -> Options:
        pairs = None if self.pairs is None else [(pair.a, pair.b) for pair in self.pairs]
        return {**super().options(), "pairs": pairs}


class EntityPair(Body):
    a: Name
    b: Name


class RelatedBatch(Body):
    pairs: list[EntityPair] = Field(max_length=MAX_PAIRS, fail_fast=True)
    measure: Measure = DEFAULT_MEASURE


class SearchOptions(Body):
    top: Top = DEFAULT_TOP
    explain: bool = False
    exhaustive: bool = False
    entities: Names = ()
    types: Names = ()
    categories: Names = ()
    depth: Count = DEPTH

    def options(self) -> Options:
        only = SearchFilter(self.entities, self.types, self.categories, self.depth)
        return {"only": only, "top": self.top, "explain": self.explain, "exhaustive": self.exhaustive}


class SearchOne(SearchOptions, Document): ...


class SearchBatch(SearchOptions, Batch): ...


class SearchById(SearchOptions):
    id: Id
