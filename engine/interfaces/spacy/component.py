"""The spaCy component: linked spans and keyphrases, set on a Doc."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans, raise_error

from kbindex import Index
from kbindex.errors import DocumentError, check_choice
from kbindex.store.hierarchy import THING

from ... import keyphrases, linking
from ...documents.records import MAX_CHARACTERS, TOO_LONG
from ...options.text import KeyphraseOptions, LinkOptions
from ...results.mentions import Mention
from ...text.batches import batches
from ...text.document import Document, match_together, tag_together
from ...text.pipeline import Pipeline, tagged_words

ENTS = ("keep", "link", "replace")
_NUMERIC = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}  # these name nothing
_BATCH_TOKENS = 4000

for _extension in ("kb_score", "kb_kind", "kb_name"):
    Span.set_extension(_extension, default=None, force=True)


class Annotator:
    """Fills `doc.spans[name]` with links, and `doc.spans[name + "_keyphrases"]` with keyphrases."""

    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        check_choice("use of ents", settings["ents"], ENTS)
        self.name, self._ents = name, settings["ents"]
        self._keyphrases = None if settings["top"] == 0 else KeyphraseOptions.of(settings)
        self._index = Index.open(settings["index"], names=settings["names"], block=settings["block"])
        self._pipeline = Pipeline(self._index.pipeline)
        self._linker = linking.Linker(self._index, LinkOptions.of(settings))
        self._on_error: Callable[..., object] = raise_error

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self._document(doc))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """As a call for each Doc, but a batch is tagged at once, and searched for names at once."""
        for batch in batches(docs, lambda doc: max(len(doc), _BATCH_TOKENS / batch_size), _BATCH_TOKENS):
            prepared: dict[Doc, Document] = {}
            with suppress(Exception):  # the Doc at fault meets it again below
                prepared = dict(zip(batch, self._prepare(batch), strict=True))
            for doc in batch:
                try:
                    self._annotate(doc, prepared.get(doc) or self._document(doc))
                except Exception as error:
                    self._on_error(self.name, self, [doc], error)
                else:
                    yield doc

    def set_error_handler(self, error_handler: Callable[..., object]) -> None:
        """`Language.set_error_handler` calls this."""
        self._on_error = error_handler

    def _prepare(self, docs: list[Doc]) -> list[Document]:
        documents = list(map(self._document, docs))
        if self._keyphrases or self._linker.needs_words:
            tag_together(documents)
        match_together(documents)
        return documents

    def _document(self, doc: Doc) -> Document:
        text = doc.text
        if len(text) > MAX_CHARACTERS:
            raise DocumentError(f"the text is {TOO_LONG}")
        return Document(self._index, text, self._pipeline, tagged_words(doc))

    def _annotate(self, doc: Doc, document: Document) -> Doc:
        linked = _linked_spans(doc, self._link(document))
        _set_group(doc, self.name, ((span, mention.score) for span, mention in linked))
        for span, mention in linked:
            _set_extensions(span, mention)
        if self._keyphrases:
            _set_group(doc, f"{self.name}_keyphrases", _keyphrase_spans(doc, document, self._keyphrases))
        if self._ents == "replace":
            doc.set_ents(filter_spans(span for span, _ in linked))
        elif self._ents == "link":
            self._link_ents(doc, document)
        return doc

    def _link(self, document: Document, spans: list[tuple[int, int]] | None = None) -> list[Mention]:
        links = replace(self._linker(document, spans), verdicts=None)  # a span has no place for them
        return [found for found in linking.mentions(document, links) if found.entity or found.name]

    def _link_ents(self, doc: Doc, document: Document) -> None:
        ents = {(ent.start_char, ent.end_char): ent for ent in doc.ents if ent.label_ not in _NUMERIC}
        if not ents:
            return
        for span, mention in _linked_spans(doc, self._link(document, list(ents))):
            ent = ents[span.start_char, span.end_char]
            for token in ent:
                token.ent_kb_id_ = span.kb_id_
            _set_extensions(ent, mention)


def _linked_spans(doc: Doc, mentions: list[Mention]) -> list[tuple[Span, Mention]]:
    """A link that cuts one of the Doc's tokens takes all of it. Of links on one span, the best stays."""
    best: dict[tuple[int, int], tuple[Span, Mention]] = {}
    for mention in mentions:
        label = mention.types[0] if mention.types else THING
        span = doc.char_span(mention.start, mention.end, label, mention.uri or "", alignment_mode="expand")
        if span is None:
            continue
        rival = best.get((span.start, span.end))
        if rival is None or mention.score > rival[1].score:
            span.id_ = mention.entity or ""
            best[span.start, span.end] = span, mention
    return list(best.values())


def _set_extensions(span: Span, mention: Mention) -> None:
    span._.kb_score, span._.kb_kind = mention.score, mention.kind
    if mention.name:
        span._.kb_name = mention.name


def _keyphrase_spans(doc: Doc, document: Document, options: KeyphraseOptions) -> Iterable[tuple[Span, float]]:
    for phrase in keyphrases.keyphrases(document, **options.keywords(), as_tagged=True):
        span = doc.char_span(*phrase.offsets[0], "KEYPHRASE", alignment_mode="expand")
        if span is not None:
            yield span, float(phrase.score)


def _set_group(doc: Doc, name: str, scored: Iterable[tuple[Span, float]]) -> None:
    """The scores stand beside the spans, where spaCy's own span categoriser puts them."""
    pairs = list(scored)
    scores = [score for _, score in pairs]
    doc.spans[name] = SpanGroup(doc, name=name, spans=[span for span, _ in pairs], attrs={"scores": scores})
