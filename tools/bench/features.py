"""Every feature, with its inputs, its goal, and its calls in Python, on the command line and over HTTP."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

import kbindex
from kbengine import Engine, extract_keyphrases_many, read_documents

from . import files, jobs, peers, sources
from .jobs import Job, Maker
from .measure import Feature, Goal, budget
from .processes import Request, form, get, post
from .sites import BLANK, CATEGORIES, LARGE, NO_INDEX, TAGGER

SHORT: dict[str, Maker] = {"short texts": jobs.short_texts}
TEXTS: dict[str, Maker] = {**SHORT, "long text": jobs.long_text}
PAIRS: dict[str, Maker] = {"short texts": jobs.short_pairs, "long texts": jobs.long_pair}
LINKERS = ("context", "lookup", "tagme", "le-tagme")
KEYPHRASE_METHODS = "salience wikirank tfidf textrank singlerank topicrank kcore wkcore pretopology".split()  # noqa: SIM905
SIMILARITY_METHODS = ("blend", "kgm", "esa", "kgm+esa", "topics")
WITH_CATEGORIES = (TAGGER, BLANK, CATEGORIES)
KEYPHRASE_GOAL = Goal(peers.PYTEXTRANK, 4, rate=17_000)
QUICK_START = 0.4  # for commands that load neither spaCy nor Numba
NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"


def _flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]


def _named(*parts: object) -> str:
    return " ".join(map(str, parts))


def build(name: str, make: Maker, sizes: tuple[int, ...], goal: Goal, pipeline: str = "blank:en") -> Feature:
    return Feature(
        f"build from {name}",
        {"": make},
        sizes,
        goal,
        python=lambda job: kbindex.build(job.path, job.fresh(), pipeline=pipeline, encoder="none"),
        command=lambda job: [
            "build",
            job.path,
            "--index",
            job.fresh(),
            "--pipeline",
            pipeline,
            "--encoder",
            "none",
        ],
        on=[NO_INDEX],
    )


def analysis(verb: str, goal: Goal, size: int = 10, **options: Any) -> Feature:
    """A command that takes each text by itself."""
    return Feature(
        _named(verb, *options.values()),
        TEXTS,
        (size, 10 * size),
        goal,
        python=lambda job: getattr(job.engine, f"{verb}_many")(job.items, **options),
        command=lambda job: [verb, job.path, *_flags(options)],
        http=lambda job: [post(f"/api/{verb}/batch", documents=job.items, **options)],
    )


def similarity(method: str, explain: bool = False) -> Feature:
    def request(job: Job) -> Request:
        documents = [{"id": record.id, "text": record.text} for record in job.records]
        pairs = [{"a": a, "b": b} for a, b in job.pairs]
        return post("/api/similarity/batch", documents=documents, pairs=pairs, method=method, explain=explain)

    flags = ["--method", method, *["--explain"] * explain]
    return Feature(
        f"similarity {method}" + " explained" * explain,
        PAIRS,
        (10, 100),
        Goal(peers.MINILM),
        python=lambda job: job.engine.similarity_many(
            job.records, pairs=job.pairs, method=method, explain=explain
        ),
        command=lambda job: ["similarity", job.path, "--pairs", job.pairs_path, *flags],
        http=lambda job: [request(job)],
        on=WITH_CATEGORIES if method == "topics" else (TAGGER, BLANK, LARGE),
        main=method == "blend" and not explain,
        variant=method == "kgm+esa" or (method == "kgm" and explain),
        walks_hubs="kgm" in method,
    )


def related(measure: str, make: Maker, goal: Goal) -> Feature:
    return Feature(
        f"related {measure}",
        {"pairs": make},
        (30, 300),
        goal,
        python=lambda job: job.engine.related_many(job.pairs, measure=measure),
        command=lambda job: ["related", "--pairs", job.pairs_path, "--measure", measure],
        http=lambda job: [
            post("/api/related/batch", pairs=[{"a": a, "b": b} for a, b in job.pairs], measure=measure)
        ],
        on=(TAGGER, LARGE),
        start_up=1,
        main=measure == "neighbourhood",
    )


def of_one_entity(name: str, verb: str, parameter: str, goal: Goal) -> Feature:
    return Feature(
        name,
        {"": jobs.entities},
        (1,),
        goal,
        python=lambda job: getattr(job.engine, name)(job.items[0]),
        command=lambda job: [verb, job.items[0]],
        http=lambda job: [get(f"/api/{name}", **{parameter: job.items[0]})],
        on=(TAGGER, LARGE),
        start_up=QUICK_START,
        main=True,
        rounds=5,
    )


def reading(suffix: str, shape: str, make: Maker, size: int) -> Feature:
    return Feature(
        f"read {suffix}",
        {shape: make},
        (size, 10 * size),
        Goal(peers.READERS[suffix]),
        python=lambda job: iter(read_documents(job.path)),
        command=lambda job: ["text", job.path],
        on=[NO_INDEX],
        start_up=QUICK_START,
    )


def evaluation(task: str, make: Maker, goal: Goal) -> Feature:
    return Feature(
        f"eval {task}",
        {"": make},
        (10, 100),
        goal,
        python=lambda job: job.engine.eval(task, job.path),
        command=lambda job: ["eval", task, job.path],
        on=[TAGGER],
    )


def search(name: str, words: int) -> Feature:
    return Feature(
        "search",
        {name: jobs.queries(words)},
        (5, 50),
        Goal(peers.BM25S, None, rate=20),
        python=lambda job: job.engine.corpus(job.site.corpus).search_many(job.items),
        command=lambda job: ["search", job.path, "--corpus", job.site.corpus],
        http=lambda job: [post("/api/search", text=text) for text in job.items],
        on=(BLANK, LARGE),
    )


def _nif(text: str) -> Request:
    turtle = f"<urn:text> a <{NIF}Context>; <{NIF}isString> {json.dumps(text, ensure_ascii=False)} ."
    return Request("/nif", turtle, {"Content-Type": "text/turtle"})


def compatible(route: str) -> Feature:
    """One request for each text, beside one call for each in Python."""
    verb = "topics" if "annif" in route else "link"
    return Feature(
        f"route {route}",
        TEXTS,
        (5, 50),
        budget(5000 if verb == "topics" else 25_000),
        python=lambda job: [getattr(job.engine, verb)(text) for text in job.items],
        http=lambda job: [_nif(text) if route == "/nif" else form(route, text=text) for text in job.items],
        on=[TAGGER],
    )


@cache
def _with_component(index: Path) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("kbindex", config={"index": str(index)})
    return nlp


CORPUS_ADD = Feature(
    "corpus add",
    TEXTS,
    (100, 1000),
    Goal(peers.MINILM, 8, rate=25_000),
    python=lambda job: job.engine.corpus(job.fresh()).add(job.records),
    command=lambda job: ["corpus", "add", job.path, "--corpus", job.fresh()],
)


def _indexes() -> Iterator[Feature]:
    yield build("DBpedia", sources.dbpedia, (1000, 10_000), budget(150_000))
    yield build("XML", sources.xml, (100, 1000), Goal(peers.WIKIPEDIA2VEC))
    yield build("SQL", sources.sql("ids"), (200_000, 2_000_000), budget(500_000))
    yield build("SKOS", sources.skos, (2000, 20_000), budget(5000))
    yield build("a table", sources.table, (2000, 20_000), budget(5000))
    # The libraries are these commands' floor, so matching them is the goal.
    whole = Feature("", {"": jobs.whole_index}, (1,), Goal(), on=[TAGGER], start_up=QUICK_START)
    yield replace(
        whole,
        name="verify",
        goal=Goal(peers.SHA256, 1),
        python=lambda job: kbindex.verify(job.path),
        command=lambda job: ["verify"],
    )
    yield replace(
        whole,
        name="pack",
        goal=Goal(peers.TAR, 1),
        python=lambda job: kbindex.pack(job.fresh(), job.path),
        command=lambda job: ["pack", job.fresh()],
    )
    yield replace(
        whole,
        name="unpack",
        shapes={"": jobs.packed_index},
        goal=Goal(peers.UNTAR, 1),
        python=lambda job: kbindex.unpack(job.path, job.fresh()),
        command=lambda job: ["unpack", job.path, "--index", job.fresh()],
    )


def _entities() -> Iterator[Feature]:
    yield Feature(
        "open and info",
        {"": jobs.one_call},
        (1,),
        budget(seconds=0.05),
        python=lambda job: Engine.open(job.site.folder).info(),
        command=lambda job: ["info"],
        http=lambda job: [get("/api/info")],
        on=(TAGGER, LARGE),
        start_up=QUICK_START,
        main=True,
    )
    yield of_one_entity("entity", "entity", "name", budget(seconds=0.002))
    yield of_one_entity("nearest", "related", "a", budget(seconds=0.05))
    yield related("neighbourhood", jobs.entity_pairs, budget(1000, beside=peers.SETS))
    yield related("milne-witten", jobs.entity_pairs, Goal(peers.SETS))
    yield related("wpath", jobs.class_pairs, budget(10_000))
    yield Feature(
        "sparql",
        {"": jobs.sparql_rows},
        (1000, 10_000),
        Goal(peers.OXIGRAPH, 1),
        python=lambda job: job.engine.sparql(job.items[0]),
        command=lambda job: ["sparql", job.items[0]],
        http=lambda job: [form("/sparql", "application/sparql-results+json", query=job.items[0])],
        on=(TAGGER, LARGE),
        start_up=QUICK_START,
        warming=lambda site, _: jobs.sparql_rows(site, 20_000),  # or only the larger size would read the disk
    )


def _texts() -> Iterator[Feature]:
    # With the tagger, the keyphrases' target is near spaCy's own speed, so it serves whatever tags.
    yield replace(analysis("lookup", budget(17_000, beside=peers.NGRAMS)), main=True)
    for linker in LINKERS:
        link = analysis("link", budget(25_000 if linker == "context" else 17_000), linker=linker)
        yield replace(
            link,
            main=linker == "context",
            variant=linker in ("lookup", "le-tagme"),
            walks_hubs="tagme" in linker,
        )
    for method in KEYPHRASE_METHODS:
        goal = Goal(peers.YAKE) if method == "salience" else KEYPHRASE_GOAL
        keyphrases = analysis("keyphrases", goal, method=method)
        main, variant = method == "salience", method not in ("salience", "wikirank")
        yield replace(keyphrases, main=main, variant=variant, walks_hubs=method == "wikirank")
    yield Feature(
        "keyphrases with no index",
        TEXTS,
        (10, 100),
        Goal(peers.YAKE),
        python=lambda job: extract_keyphrases_many(job.items, "singlerank", pipeline="blank:en"),
        command=lambda job: ["keyphrases", job.path, "--method", "singlerank", "--pipeline", "blank:en"],
        on=[NO_INDEX],
    )
    yield replace(analysis("topics", budget(5000)), on=WITH_CATEGORIES, main=True)
    yield replace(analysis("graph", Goal(peers.PYTEXTRANK)), walks_hubs=True)
    yield from map(similarity, SIMILARITY_METHODS)
    yield from (similarity(method, explain=True) for method in ("blend", "kgm"))
    yield Feature(
        "spaCy component",
        TEXTS,
        (10, 100),
        Goal(peers.PYTEXTRANK),
        python=lambda job: _with_component(job.site.folder).pipe(job.items),
    )
    routes = "/rest/annotate /rest/spot /rest/candidates /tagme/tag /tagme/spot /nif /annif/suggest"
    yield from map(compatible, routes.split())
    for suffix in ("pdf", "docx", "html"):
        yield reading(suffix, "many files", files.many_files(suffix), 20)
        yield reading(suffix, "long file", files.one_file(suffix), 2000)  # to outweigh the start
    for suffix in ("csv", "xlsx", "parquet"):
        yield reading(suffix, "table", files.one_file(suffix), 2000)
    for task in ("similarity", "linking", "keyphrases", "topics", "retrieval"):
        yield evaluation(task, jobs.labelled_set, budget(5000))
    yield evaluation("relatedness", jobs.rated_entities, budget(200))


def _corpora() -> Iterator[Feature]:
    yield CORPUS_ADD
    yield Feature(
        "corpus duplicates",
        {"": jobs.corpus_with_copies},
        (600, 6000),  # over 500, under which all pairs are scored
        Goal(peers.DATASKETCH),
        python=lambda job: job.engine.corpus(job.path).duplicates(),
        command=lambda job: ["corpus", "duplicates", "--corpus", job.path],
        on=[BLANK],
    )
    yield Feature(
        "corpus matrix",
        {"": jobs.corpus_of_pairs},
        (100, 1000),
        Goal(rate=100_000),
        python=lambda job: job.engine.corpus(job.path).matrix(job.fresh(".npy")),
        command=lambda job: ["corpus", "matrix", "--corpus", job.path, "--out", job.fresh(".npy")],
        on=(BLANK, LARGE),
        all_pairs=True,
    )
    yield search("a text", 80)
    yield search("eight words", 8)


FEATURES = [*_indexes(), *_entities(), *_texts(), *_corpora()]
