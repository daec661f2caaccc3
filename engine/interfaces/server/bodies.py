"""The documents that the API takes. No field names a file or a URL, and an unknown field is refused."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, model_validator

from ...corpus.methods.comparing import DUPLICATE_THRESHOLD
from ...documents.records import Record
from .settings import MAX_BATCH, MAX_NAME, MAX_PAIRS

MAX_SPANS = 100_000
_MAX_FIELDS = 100

Name = Annotated[str, Field(max_length=MAX_NAME)]
Id = Name | StrictInt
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


class DocumentBody(Body):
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


class SpannedDocument(DocumentBody):
    mentions: Annotated[list[Span], Field(max_length=MAX_SPANS, fail_fast=True)] | None = Field(
        None, description="Link just these spans."
    )

    def spans(self) -> tuple[tuple[int, int], ...] | None:
        return None if self.mentions is None else tuple((span.start, span.end) for span in self.mentions)


def _or_text(kind: type[DocumentBody]) -> BeforeValidator:
    return BeforeValidator(
        lambda given: {"text": given} if isinstance(given, str) else given, json_schema_input_type=kind | str
    )


Documents = Annotated[
    list[Annotated[DocumentBody, _or_text(DocumentBody)]], Field(max_length=MAX_BATCH, fail_fast=True)
]


class Batch(Body):
    documents: Documents


class SpannedBatch(Body):
    documents: list[Annotated[SpannedDocument, _or_text(SpannedDocument)]] = Field(
        max_length=MAX_BATCH, fail_fast=True
    )


class TwoTexts(Body):
    a: Text
    b: Text


class Pair(Body):
    a: Id
    b: Id


class PairedBatch(Batch):
    against: Documents | None = Field(None, description="Compare each document with each of these.")
    pairs: Annotated[list[Pair], Field(max_length=MAX_PAIRS, fail_fast=True)] | None = Field(
        None, description="Compare only these ids."
    )


class EntityPair(Body):
    a: Name
    b: Name


class EntityPairs(Body):
    pairs: list[EntityPair] = Field(max_length=MAX_PAIRS, fail_fast=True)


class StoredDocument(Body):
    id: Id


class SearchText(Body):
    text: Text | None = Field(None, description="Without it, the hits are all that pass the filters.")
    id: Id | None = Field(None, description="What to call the query. By default 0.")


class DuplicateSettings(Body):
    threshold: float = Field(DUPLICATE_THRESHOLD, gt=0, le=1, description="The least similarity of two.")
    exact: bool = Field(False, description="Score all pairs, not just those that share many words.")
