"""What the default measure keeps of a text. Its size is bounded, so a report compares with a headline."""

from dataclasses import dataclass
from typing import Any

from kbindex import Index
from kbindex.util.locks import cached_property

from ...linking import Links, link
from ...results.keyphrases import Offsets
from ...text.document import Document
from ...text.pipeline import Pipeline

LEAST_CONFIDENCE = 0.05


@dataclass(frozen=True, slots=True)
class Profile:
    """A text, and the features that each part of the measure compares it by."""

    text: str
    linker: str
    features: dict[str, Any]  # by the name of the part


def document_links(document: Document, linker: str) -> Links:
    """Even the doubtful links of a document."""
    return link(document, linker, threshold=LEAST_CONFIDENCE)


class ProfiledText:
    """A profile with its text analysed again. An explanation needs offsets, which a profile does not keep."""

    def __init__(self, index: Index, profile: Profile) -> None:
        self.index, self.profile = index, profile
        self.document = Document(index, profile.text, Pipeline(index.pipeline))
        self.terms = self.document.terms

    @cached_property
    def _links(self) -> Links:
        return document_links(self.document, self.profile.linker)

    def term_offsets(self, row: int) -> Offsets:
        tokens, chosen = self.document.tokens, self.terms.of_token == row
        return tuple(zip(tokens.starts[chosen].tolist(), tokens.ends[chosen].tolist(), strict=True))

    def entity_offsets(self, entity: int) -> Offsets:
        links, chosen = self._links, self._links.entities == entity
        return tuple(zip(links.starts[chosen].tolist(), links.ends[chosen].tolist(), strict=True))

    def wording(self, offsets: Offsets) -> str:
        return self.profile.text[slice(*offsets[0])] if offsets else ""
