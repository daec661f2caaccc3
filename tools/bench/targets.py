"""The project's targets for speed and memory, each on the input and through the interface that it names."""

from collections.abc import Iterator
from dataclasses import replace

from kbindex.readers.records import ReadOptions
from kbindex.readers.survey import survey

from . import jobs, peers, sources
from .features import CORPUS_ADD, KEYPHRASE_METHODS, SHORT, analysis, build, similarity
from .measure import Feature, Goal
from .processes import post
from .sites import BLANK, CATEGORIES, ENCODER, LARGE, TAGGER


def _whole_process(name: str, feature: Feature, *on: str) -> Feature:
    return replace(feature, name=f"target: {name}", python=None, http=None, on=on or feature.on)


def _builds() -> Iterator[Feature]:
    sample = build("", sources.sample, (1,), Goal(peers.PLAIN_BUILD, 2.4), "en_core_web_sm")
    yield replace(_whole_process("build the sample", sample), warming=sources.demo)
    french = build("", sources.french, (1,), Goal(peers.WIKIPEDIA2VEC, 4), "blank:fr")
    yield replace(_whole_process("build French XML", french), warming=sources.xml)
    yield Feature(
        "target: read wikitext",
        {"": sources.wikitext},
        (1,),
        Goal(rate=20),
        python=lambda job: [list(dump.read(ReadOptions())) for dump in survey([job.path]).sources],
        on=french.on,
        warming=sources.xml,
    )
    full = build("", sources.dbpedia, (), Goal(seconds=20 * 60), "en_core_web_sm")
    yield replace(
        _whole_process("build a full release", full),
        full_sizes=(10_000, 100_000, 1_000_000),
        warming=sources.demo,
        most_mb={"resident": 8 * 10**9 >> 20},
    )


def _queries() -> Iterator[Feature]:
    yield Feature(
        "target: relate two hubs",
        {"": jobs.hubs},
        (1,),
        Goal(seconds=0.4),
        command=lambda job: ["related", *job.items],
        on=(TAGGER, LARGE),
        rounds=5,
    )
    yield Feature(
        "target: LP50 with kgm",
        {"": jobs.lp50},
        (1,),
        Goal(seconds=5),
        command=lambda job: ["similarity", job.path, "--method", "kgm"],
        on=[TAGGER],
        warming=jobs.short_texts,
    )
    queries = [replace(analysis(verb, Goal()), shapes=SHORT) for verb in ("lookup", "link", "keyphrases")]
    for query in (*queries, replace(similarity("blend"), shapes={"short texts": jobs.short_pairs})):
        process = _whole_process(f"memory of {query.name}", query, LARGE)
        yield replace(process, sizes=(50,), goal=Goal(), most_mb={"private": 500})
    yield Feature(
        "target: topics",
        {"": jobs.thousand_words},
        (1,),
        Goal(seconds=0.2),
        python=lambda job: job.engine.topics(job.items[0]),
        on=[CATEGORIES],
        rounds=21,
    )
    for peer, lead in ((peers.MINILM, 3), (peers.MPNET, 15)):
        name = f"target: similarity beside {peer.name}"
        yield replace(
            similarity("blend"), name=name, goal=Goal(peer, lead), on=[ENCODER], command=None, http=None
        )
    for label, rate in ((TAGGER, 60_000), (LARGE, 30_000)):
        yield replace(
            analysis("link", Goal(rate=rate)), name="target: link", on=[label], command=None, http=None
        )
    wikirank = analysis("keyphrases", Goal(), method="wikirank")
    at_full_size = (analysis("graph", Goal()), 10_000), (similarity("kgm"), 10_000), (wikirank, 10_000)
    for feature, rate in (*at_full_size, (similarity("blend"), 30_000)):
        name = f"target: {feature.name}"
        yield replace(feature, name=name, goal=Goal(rate=rate), on=[LARGE], command=None, http=None)
    for method in KEYPHRASE_METHODS:
        keyphrases = analysis("keyphrases", Goal(), method=method)
        yield replace(
            _whole_process(f"memory of {keyphrases.name}", keyphrases, TAGGER),
            shapes={"long text": jobs.long_text},
            sizes=(2500,) if method == "salience" else (),
            full_sizes=() if method == "salience" else (2500,),
            warming=jobs.short_texts,
            most_mb={"resident": 2 * 10**9 >> 20},
        )
    yield Feature(
        "target: link over HTTP",
        {"": jobs.short_texts},
        (1,),
        Goal(seconds=0.015),
        http=lambda job: [post("/api/link", text=job.items[0])],
        on=(TAGGER, LARGE),
        rounds=201,
    )


def _bulk() -> Iterator[Feature]:
    for feature, label, goal in (
        (CORPUS_ADD, TAGGER, Goal(rate=25_000)),
        (CORPUS_ADD, BLANK, Goal(rate=150_000)),
        (analysis("lookup", Goal()), BLANK, Goal(rate=200_000)),
    ):
        process = _whole_process(feature.name, feature, label)
        yield replace(process, shapes=SHORT, sizes=(1000, 10_000), full_sizes=(100_000,), goal=goal)


# The keyphrase methods' speed and the pairs of `corpus matrix` are features, with targets as their goals.
TARGETS = [*_builds(), *_queries(), *_bulk()]
