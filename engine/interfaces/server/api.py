"""The JSON API: a route for each query, and one for its batches."""

from collections.abc import Sequence
from functools import partial
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import APIRouter, Response
from fastapi import Query as InAddress
from fastapi.responses import HTMLResponse

from ...documents.records import Failure, Identifier, Record
from ...options.entities import MeasureOptions
from ...options.report import ReportOptions
from ...options.search import EVERYTHING, SearchOptions
from ...options.similarity import SimilarityOptions
from ...queries import (
    CORPUS_QUERIES,
    QUERIES,
    SEARCH,
    SIMILARITY,
    CorpusQuery,
    DocumentQuery,
    IndexQuery,
    Query,
)
from ...results import CorpusInfo, Relatedness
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


def add_document_routes(query: DocumentQuery[Any, Any]) -> None:
    """`POST /api/NAME` for one document, and `POST /api/NAME/batch` for many."""
    name, answer = query.name, partial(answers.each_document, query.name)
    one = bodies.SpannedDocument if query.takes_spans else bodies.DocumentBody
    one_body = body_model(f"{name.title()}One", query.options, one)
    reply = reply_model(query, id=Identifier)

    @router.post(f"/{name}", name=name, description=query.summary, response_model=reply)
    async def single(pool: Served, body: one_body) -> Response:
        given: bodies.DocumentBody = body
        return await _one(pool, answer, [given.record()], _options(pool, query, given))

    add_batch_route(query, answer, bodies.SpannedBatch if query.takes_spans else bodies.Batch)


def add_batch_route(query: Query[Any], answer: answers.Answer, documents: type[bodies.Body]) -> None:
    name, reply = query.name, reply_model(query, id=Identifier)
    batch_body = body_model(f"{name.title()}Batch", query.options, documents)

    @router.post(f"/{name}/batch", name=f"{name}_batch", response_model=Results[reply])
    async def batch(pool: Served, body: batch_body) -> Response:
        given: bodies.Batch = body
        records, options = _records(pool, given.documents), _options(pool, query, given)
        return json_reply(
            await pool.run(answers.batch, answer, records, options, unbounded=_is_open(options))
        )


def add_corpus_route(query: CorpusQuery[Any]) -> None:
    """`POST /api/corpus/NAME`, with the options in the body."""
    name = query.name
    options_body = body_model(f"Corpus{name.title()}", query.options, bodies.Body)

    @router.post(
        f"/corpus/{name}", name=f"corpus_{name}", description=query.summary, response_model=reply_model(query)
    )
    async def route(pool: Served, body: options_body) -> Response:
        options = _options(pool, query, body)
        return json_reply(await pool.run(answers.from_corpus, name, options, unbounded=True))


@router.get("/info", response_model=replies.InfoReply)
async def info(pool: Served) -> Response:
    """The index's counts, inputs and features."""
    return json_reply(await pool.run(answers.info))


for _query in QUERIES.values():
    if isinstance(_query, IndexQuery):
        add_index_route(_query)
    elif isinstance(_query, DocumentQuery):
        add_document_routes(_query)
for _corpus_query in CORPUS_QUERIES.values():
    add_corpus_route(_corpus_query)

Compared = reply_model(SIMILARITY, a=Identifier, b=Identifier)
ReportBody = body_model("CorpusReport", ReportOptions, bodies.Body)
RelatedBatch = body_model("RelatedBatch", MeasureOptions, bodies.EntityPairs)
SimilarityOne = body_model("SimilarityOne", SimilarityOptions, bodies.TwoTexts)
SimilarityBatch = body_model("SimilarityBatch", SimilarityOptions, bodies.PairedBatch)
SearchOne = body_model("SearchOne", SearchOptions, bodies.SearchText)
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


@router.post("/search", description=SEARCH.summary, response_model=reply_model(SEARCH, id=Identifier))
async def search(pool: Served, body: SearchOne) -> Response:
    given: bodies.SearchText = body
    name, options = 0 if given.id is None else given.id, _options(pool, SEARCH, given)
    if given.text is not None:
        return await _one(pool, answers.search, [Record(name, given.text)], options)
    if options.only == EVERYTHING:
        raise RefusedError(422, "nothing to search for; give `text`, or a filter such as `entities`")
    return json_reply(await pool.run(answers.search_by_filter, name, options, unbounded=_is_open(options)))


add_batch_route(SEARCH, answers.search, bodies.Batch)


@router.post("/search/by-id", response_model=reply_model(SEARCH, id=Identifier))
async def search_by_id(pool: Served, body: SearchById) -> Response:
    """The stored documents nearest to one of them."""
    given: bodies.StoredDocument = body
    options = _options(pool, SEARCH, given)
    return json_reply(await pool.run(answers.search_by_id, given.id, options, unbounded=_is_open(options)))


@router.get("/corpus/info", response_model=CorpusInfo)
async def corpus_info(pool: Served) -> Response:
    """The corpus's size, and the index that analysed it."""
    _check_corpus(pool)
    return json_reply(await pool.run(answers.corpus_info))


@router.get("/corpus/show", response_model=replies.StoredText)
async def corpus_show(pool: Served, id: bodies.Name) -> Response:
    """A stored document."""
    _check_corpus(pool)
    return json_reply(await pool.run(answers.stored_text, id))


@router.post("/corpus/duplicates", response_model=replies.DuplicateGroups)
async def corpus_duplicates(pool: Served, body: bodies.DuplicateSettings) -> Response:
    """Groups of documents that are copies, or nearly so."""
    _check_corpus(pool)
    return json_reply(await pool.run(answers.duplicates, body.threshold, body.exact, unbounded=True))


@router.post("/corpus/report", response_class=HTMLResponse)
async def corpus_report(pool: Served, body: ReportBody) -> Response:
    """The overview of the corpus, as a page that needs no server."""
    _check_corpus(pool)
    page = await pool.run(answers.report, ReportOptions.of(dict(body)), unbounded=True)
    return HTMLResponse(page, headers={"Content-Disposition": 'attachment; filename="report.html"'})


def _check_corpus(pool: QueryPool) -> None:
    if pool.settings.corpus is None:
        raise RefusedError(404, NO_CORPUS)


def _is_open(options: object) -> bool:
    """Whether they hold SPARQL or a cluster, whose cost does not follow from its size."""
    return isinstance(options, SearchOptions) and (options.only.sparql, options.only.cluster) != (None, None)


def _options(pool: QueryPool, query: Query[Any], body: bodies.Body) -> Any:
    if query.needs_corpus:
        _check_corpus(pool)
    return query.options.of(dict(body) | {"model": pool.settings.model})


async def _one(pool: QueryPool, answer: answers.Answer, records: list[Record], options: Any) -> Response:
    for record in records:
        pool.settings.check_text(record.text)
    return json_reply(await pool.run(answers.one, answer, records, options, unbounded=_is_open(options)))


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
