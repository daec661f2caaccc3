"""The JSON API: a route for each query command, and one for its batches."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response

from ..documents.records import Failure, Record
from ..engine import DEFAULT_TOP
from ..entities import DEFAULT_MEASURE
from ..results import Entity, Relatedness
from . import bodies, queries, replies
from .bodies import Measure, Name, Top
from .replies import Results, json_reply
from .service import Served, Service
from .settings import RefusedError

router = APIRouter(prefix="/api", tags=["queries"])

EntityName = Annotated[
    Name, Query(description="A title, a redirect, or a DBpedia or Wikipedia URL.", examples=["Elbe"])
]


@router.get("/info", response_model=replies.Described)
async def info(service: Served) -> Response:
    """The index's counts, inputs and features."""
    return json_reply(await service.run(queries.info))


@router.get("/entity", response_model=Entity)
async def entity(service: Served, name: EntityName) -> Response:
    """Describe an entity."""
    return json_reply(await service.run(queries.entity, name))


@router.get("/related", response_model=Relatedness)
async def related(
    service: Served, a: EntityName, b: EntityName, measure: Measure = DEFAULT_MEASURE
) -> Response:
    """Score how related two entities are, or with wpath two classes."""
    return json_reply(await service.run(queries.related, a, b, measure))


@router.post("/related/batch", response_model=Results[Relatedness])
async def related_batch(service: Served, body: bodies.RelatedBatch) -> Response:
    pairs = [(pair.a, pair.b) for pair in body.pairs]
    return json_reply(await service.run(queries.related_batch, pairs, body.measure))


@router.get("/nearest", response_model=replies.Nearest)
async def nearest(
    service: Served, a: EntityName, measure: Measure = DEFAULT_MEASURE, top: Top = DEFAULT_TOP
) -> Response:
    """The entities most related to one, the best first."""
    return json_reply(await service.run(queries.nearest, a, measure, top))


@router.post("/lookup", response_model=replies.LookedUp)
async def lookup(service: Served, body: bodies.Document) -> Response:
    """Find names without using context."""
    return await _one(service, queries.lookup, [body.record()], body.options())


@router.post("/lookup/batch", response_model=Results[replies.LookedUp])
async def lookup_batch(service: Served, body: bodies.Batch) -> Response:
    return await _batch(service, queries.lookup, body.documents, body.options())


@router.post("/link", response_model=replies.Linked)
async def link(service: Served, body: bodies.LinkOne) -> Response:
    """Link phrases to entities, in context."""
    return await _one(service, queries.link, [body.record()], body.options())


@router.post("/link/batch", response_model=Results[replies.Linked])
async def link_batch(service: Served, body: bodies.LinkBatch) -> Response:
    return await _batch(service, queries.link, body.documents, body.options())


@router.post("/keyphrases", response_model=replies.Keyphrases)
async def keyphrases(service: Served, body: bodies.KeyphrasesOne) -> Response:
    """Rank a text's keyphrases."""
    return await _one(service, queries.keyphrases, [body.record()], body.options())


@router.post("/keyphrases/batch", response_model=Results[replies.Keyphrases])
async def keyphrases_batch(service: Served, body: bodies.KeyphrasesBatch) -> Response:
    return await _batch(service, queries.keyphrases, body.documents, body.options())


@router.post("/topics", response_model=replies.Topics)
async def topics(service: Served, body: bodies.TopicsOne) -> Response:
    """Suggest topics from the categories."""
    return await _one(service, queries.topics, [body.record()], body.options())


@router.post("/topics/batch", response_model=Results[replies.Topics])
async def topics_batch(service: Served, body: bodies.TopicsBatch) -> Response:
    return await _batch(service, queries.topics, body.documents, body.options())


@router.post("/graph", response_model=replies.Graph)
async def graph(service: Served, body: bodies.GraphOne) -> Response:
    """The labelled keyphrase graph."""
    return await _one(service, queries.graph, [body.record()], body.options())


@router.post("/graph/batch", response_model=Results[replies.Graph])
async def graph_batch(service: Served, body: bodies.GraphBatch) -> Response:
    return await _batch(service, queries.graph, body.documents, body.options())


@router.post("/similarity", response_model=replies.Compared)
async def similarity(service: Served, body: bodies.SimilarityOne) -> Response:
    """Score how alike two texts are, from 0 to 1."""
    return await _one(service, queries.similarity, [Record(0, body.a), Record(1, body.b)], body.options())


@router.post("/similarity/batch", response_model=Results[replies.Compared])
async def similarity_batch(service: Served, body: bodies.SimilarityBatch) -> Response:
    """Documents that fail come first, and their pairs are left out."""
    against = None if body.against is None else _records(service, body.against)
    return await _batch(service, queries.similarity, body.documents, {**body.options(), "against": against})


@router.post("/search", response_model=replies.Hits)
async def search(service: Served, body: bodies.SearchOne) -> Response:
    """The stored documents nearest to a text."""
    return await _one(service, queries.search, [body.record()], _with_corpus(service, body))


@router.post("/search/batch", response_model=Results[replies.Hits])
async def search_batch(service: Served, body: bodies.SearchBatch) -> Response:
    return await _batch(service, queries.search, body.documents, _with_corpus(service, body))


@router.post("/search/by-id", response_model=replies.Hits)
async def search_by_id(service: Served, body: bodies.SearchById) -> Response:
    """The stored documents nearest to one of them."""
    return json_reply(await service.run(queries.search_by_id, body.id, _with_corpus(service, body)))


def _with_corpus(service: Service, body: bodies.SearchOptions) -> queries.Options:
    if service.settings.corpus is None:
        raise RefusedError(404, "no corpus is served; start the server with --corpus DIR")
    return {**body.options(), "corpus": service.settings.corpus}


async def _one(
    service: Service, command: queries.Command, records: list[Record], options: queries.Options
) -> Response:
    for record in records:
        service.check_text(record.text)
    return json_reply(await service.run(queries.one, command, records, options))


async def _batch(
    service: Service, command: queries.Command, documents: Sequence[bodies.Document], options: queries.Options
) -> Response:
    return json_reply(await service.run(queries.batch, command, _records(service, documents), options))


def _records(service: Service, documents: Sequence[bodies.Document]) -> list[Record | Failure]:
    records: list[Record | Failure] = []
    for position, document in enumerate(documents):
        record = document.record(position)
        try:
            service.check_text(record.text)
            records.append(record)
        except RefusedError as error:
            records.append(Failure(record.id, str(error)))
    return records
