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
from .pool import Pool
from .replies import Results, json_reply
from .service import Served
from .settings import NO_CORPUS, RefusedError

router = APIRouter(prefix="/api", tags=["queries"])

EntityName = Annotated[
    Name, Query(description="A title, a redirect, or a DBpedia or Wikipedia URL.", examples=["Elbe"])
]


@router.get("/info", response_model=replies.Described)
async def info(pool: Served) -> Response:
    """The index's counts, inputs and features."""
    return json_reply(await pool.run(queries.info))


@router.get("/entity", response_model=Entity)
async def entity(pool: Served, name: EntityName) -> Response:
    """Describe an entity."""
    return json_reply(await pool.run(queries.entity, name))


@router.get("/related", response_model=Relatedness)
async def related(pool: Served, a: EntityName, b: EntityName, measure: Measure = DEFAULT_MEASURE) -> Response:
    """Score how related two entities are, or with wpath two classes."""
    return json_reply(await pool.run(queries.related, a, b, measure))


@router.post("/related/batch", response_model=Results[Relatedness])
async def related_batch(pool: Served, body: bodies.RelatedBatch) -> Response:
    pairs = [(pair.a, pair.b) for pair in body.pairs]
    return json_reply(await pool.run(queries.related_batch, pairs, body.measure))


@router.get("/nearest", response_model=replies.Nearest)
async def nearest(
    pool: Served, a: EntityName, measure: Measure = DEFAULT_MEASURE, top: Top = DEFAULT_TOP
) -> Response:
    """The entities most related to one, the best first."""
    return json_reply(await pool.run(queries.nearest, a, measure, top))


@router.post("/lookup", response_model=replies.LookedUp)
async def lookup(pool: Served, body: bodies.Document) -> Response:
    """Find names without using context."""
    return await _one(pool, queries.lookup, [body.record()], body.options())


@router.post("/lookup/batch", response_model=Results[replies.LookedUp])
async def lookup_batch(pool: Served, body: bodies.Batch) -> Response:
    return await _batch(pool, queries.lookup, body.documents, body.options())


@router.post("/link", response_model=replies.Linked)
async def link(pool: Served, body: bodies.LinkOne) -> Response:
    """Link phrases to entities, in context."""
    return await _one(pool, queries.link, [body.record()], body.options())


@router.post("/link/batch", response_model=Results[replies.Linked])
async def link_batch(pool: Served, body: bodies.LinkBatch) -> Response:
    return await _batch(pool, queries.link, body.documents, body.options())


@router.post("/keyphrases", response_model=replies.Keyphrases)
async def keyphrases(pool: Served, body: bodies.KeyphrasesOne) -> Response:
    """Rank a text's keyphrases."""
    return await _one(pool, queries.keyphrases, [body.record()], body.options())


@router.post("/keyphrases/batch", response_model=Results[replies.Keyphrases])
async def keyphrases_batch(pool: Served, body: bodies.KeyphrasesBatch) -> Response:
    return await _batch(pool, queries.keyphrases, body.documents, body.options())


@router.post("/topics", response_model=replies.Topics)
async def topics(pool: Served, body: bodies.TopicsOne) -> Response:
    """Suggest topics from the categories."""
    return await _one(pool, queries.topics, [body.record()], body.options())


@router.post("/topics/batch", response_model=Results[replies.Topics])
async def topics_batch(pool: Served, body: bodies.TopicsBatch) -> Response:
    return await _batch(pool, queries.topics, body.documents, body.options())


@router.post("/graph", response_model=replies.Graph)
async def graph(pool: Served, body: bodies.GraphOne) -> Response:
    """The labelled keyphrase graph."""
    return await _one(pool, queries.graph, [body.record()], body.options())


@router.post("/graph/batch", response_model=Results[replies.Graph])
async def graph_batch(pool: Served, body: bodies.GraphBatch) -> Response:
    return await _batch(pool, queries.graph, body.documents, body.options())


@router.post("/similarity", response_model=replies.Compared)
async def similarity(pool: Served, body: bodies.SimilarityOne) -> Response:
    """Score how alike two texts are, from 0 to 1."""
    return await _one(pool, queries.similarity, [Record(0, body.a), Record(1, body.b)], body.options())


@router.post("/similarity/batch", response_model=Results[replies.Compared])
async def similarity_batch(pool: Served, body: bodies.SimilarityBatch) -> Response:
    """Documents that fail come first, and their pairs are left out."""
    against = None if body.against is None else _records(pool, body.against)
    return await _batch(pool, queries.similarity, body.documents, {**body.options(), "against": against})


@router.post("/search", response_model=replies.Hits)
async def search(pool: Served, body: bodies.SearchOne) -> Response:
    """The stored documents nearest to a text."""
    return await _one(pool, queries.search, [body.record()], _search_options(pool, body))


@router.post("/search/batch", response_model=Results[replies.Hits])
async def search_batch(pool: Served, body: bodies.SearchBatch) -> Response:
    return await _batch(pool, queries.search, body.documents, _search_options(pool, body))


@router.post("/search/by-id", response_model=replies.Hits)
async def search_by_id(pool: Served, body: bodies.SearchById) -> Response:
    """The stored documents nearest to one of them."""
    return json_reply(await pool.run(queries.search_by_id, body.id, _search_options(pool, body)))


def _search_options(pool: Pool, body: bodies.SearchOptions) -> queries.Options:
    if pool.settings.corpus is None:
        raise RefusedError(404, NO_CORPUS)
    return body.options()


async def _one(
    pool: Pool, command: queries.Command, records: list[Record], options: queries.Options
) -> Response:
    for record in records:
        pool.settings.check_text(record.text)
    return json_reply(await pool.run(queries.one, command, records, options))


async def _batch(
    pool: Pool, command: queries.Command, documents: Sequence[bodies.Document], options: queries.Options
) -> Response:
    return json_reply(await pool.run(queries.batch, command, _records(pool, documents), options))


def _records(pool: Pool, documents: Sequence[bodies.Document]) -> list[Record | Failure]:
    records: list[Record | Failure] = []
    for position, document in enumerate(documents):
        record = document.record(position)
        try:
            pool.settings.check_text(record.text)
            records.append(record)
        except RefusedError as error:
            records.append(Failure(record.id, str(error)))
    return records
