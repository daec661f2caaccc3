"""The JSON API: a route for each query, and one for its batches."""

from collections.abc import Sequence
from functools import partial
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import APIRouter, Response
from fastapi import Query as InAddress

from ...documents.records import Failure, Identifier, Record
from ...options.entities import MeasureOptions
from ...options.search import SearchOptions
from ...options.similarity import SimilarityOptions
from ...queries import QUERIES, SEARCH, SIMILARITY, DocumentQuery, IndexQuery, Query
from ...results import Relatedness
from . import answers, bodies, replies
from .models import annotation_of, body_model, reply_model
from .pool import QueryPool
from .replies import Results, json_reply
from .service import Served
from .settings import NO_CORPUS, RefusedError

router = APIRouter(prefix="/api", tags=["queries"])


def add_index_route(query: IndexQuery[Any, Any]) -> None:
    """`GET /api/NAME`, with the options in the address."""

    async def route(pool: Served, **given: Any) -> Response:
        return json_reply(await pool.run(answers.from_index, query.name, query.options.of(given)))

    parameters = [Parameter("pool", Parameter.KEYWORD_ONLY, annotation=Served)]
    for each in query.options.public():
        annotation = Annotated[annotation_of(each), InAddress(description=each.help)]
        default = Parameter.empty if each.required else each.default
        parameters.append(
            Parameter(each.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        )
    route.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    reply = reply_model(query) if query.key else query.result
    router.get(f"/{query.name}", name=query.name, description=query.summary, response_model=reply)(route)


def add_document_routes(query: Query[Any], answer: answers.Answer, takes_spans: bool = False) -> None:
    """`POST /api/NAME` for one document, and `POST /api/NAME/batch` for many."""
    name, reply = query.name, reply_model(query, id=Identifier)
    one, many = (
        (bodies.SpannedDocument, bodies.SpannedBatch) if takes_spans else (bodies.DocumentBody, bodies.Batch)
    )
    one_body = body_model(f"{name.title()}One", query.options, one)
    batch_body = body_model(f"{name.title()}Batch", query.options, many)

    @router.post(f"/{name}", name=name, description=query.summary, response_model=reply)
    async def single(pool: Served, body: one_body) -> Response:
        given: bodies.DocumentBody = body
        return await _one(pool, answer, [given.record()], _options(pool, query, given))

    @router.post(f"/{name}/batch", name=f"{name}_batch", response_model=Results[reply])
    async def batch(pool: Served, body: batch_body) -> Response:
        given: bodies.Batch = body
        records, options = _records(pool, given.documents), _options(pool, query, given)
        return json_reply(await pool.run(answers.batch, answer, records, options))


@router.get("/info", response_model=replies.InfoReply)
async def info(pool: Served) -> Response:
    """The index's counts, inputs and features."""
    return json_reply(await pool.run(answers.info))


for _query in QUERIES.values():
    if isinstance(_query, IndexQuery):
        add_index_route(_query)
    elif isinstance(_query, DocumentQuery):
        add_document_routes(_query, partial(answers.each_document, _query.name), _query.takes_spans)
add_document_routes(SEARCH, answers.search)

Compared = reply_model(SIMILARITY, a=Identifier, b=Identifier)
RelatedBatch = body_model("RelatedBatch", MeasureOptions, bodies.EntityPairs)
SimilarityOne = body_model("SimilarityOne", SimilarityOptions, bodies.TwoTexts)
SimilarityBatch = body_model("SimilarityBatch", SimilarityOptions, bodies.PairedBatch)
SearchById = body_model("SearchById", SearchOptions, bodies.StoredDocument)


@router.post("/related/batch", response_model=Results[Relatedness])
async def related_batch(pool: Served, body: RelatedBatch) -> Response:
    given: bodies.EntityPairs = body
    pairs = [(pair.a, pair.b) for pair in given.pairs]
    return json_reply(await pool.run(answers.related_batch, pairs, MeasureOptions.of(dict(given))))


@router.post("/similarity", description=SIMILARITY.summary, response_model=Compared)
async def similarity(pool: Served, body: SimilarityOne) -> Response:
    given: bodies.TwoTexts = body
    records = [Record(0, given.a), Record(1, given.b)]
    return await _one(pool, answers.similarity, records, _options(pool, SIMILARITY, given))


@router.post("/similarity/batch", response_model=Results[Compared])
async def similarity_batch(pool: Served, body: SimilarityBatch) -> Response:
    """Documents that fail come first, and their pairs are left out."""
    given: bodies.PairedBatch = body
    against = None if given.against is None else _records(pool, given.against)
    listed = None if given.pairs is None else [(pair.a, pair.b) for pair in given.pairs]
    records, options = _records(pool, given.documents), _options(pool, SIMILARITY, given)
    return json_reply(
        await pool.run(
            answers.batch, partial(answers.similarity, against=against, pairs=listed), records, options
        )
    )


@router.post("/search/by-id", response_model=reply_model(SEARCH, id=Identifier))
async def search_by_id(pool: Served, body: SearchById) -> Response:
    """The stored documents nearest to one of them."""
    given: bodies.StoredDocument = body
    return json_reply(await pool.run(answers.search_by_id, given.id, _options(pool, SEARCH, given)))


def _options(pool: QueryPool, query: Query[Any], body: bodies.Body) -> Any:
    if query.needs_corpus and pool.settings.corpus is None:
        raise RefusedError(404, NO_CORPUS)
    return query.options.of(dict(body) | {"model": pool.settings.model})


async def _one(pool: QueryPool, answer: answers.Answer, records: list[Record], options: Any) -> Response:
    for record in records:
        pool.settings.check_text(record.text)
    return json_reply(await pool.run(answers.one, answer, records, options))


def _records(pool: QueryPool, documents: Sequence[bodies.DocumentBody]) -> list[Record | Failure]:
    records: list[Record | Failure] = []
    for position, document in enumerate(documents):
        record = document.record(position)
        try:
            pool.settings.check_text(record.text)
            records.append(record)
        except RefusedError as error:
            records.append(Failure(record.id, str(error)))
    return records
