"""The features that survey a collection, write tables and give vectors. `scale` times large corpora."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kbengine import SearchFilter, read_documents

from . import jobs
from .features import SHORT, TEXTS, analysis
from .jobs import Job
from .measure import Feature, budget
from .processes import post
from .sites import ENCODER, TAGGER, Site

_BOTH = (TAGGER, ENCODER)


def _dated_corpus(site: Site, size: int) -> Job:
    """A corpus with fields, and the file that it was added from."""
    rows = [
        {
            "id": number,
            "text": text,
            "date": f"{2000 + number % 25}-{1 + number % 12:02}-01",
            "source": number % 7,
        }
        for number, text in enumerate(site.cut(size))
    ]
    source, folder = jobs.write_lines(site.bench.fresh(".jsonl"), rows), site.bench.fresh()
    site.engine.corpus(folder).add(read_documents(source), workers=None)
    return Job(site, size, "documents", folder)


def _served_corpus(site: Site, _: int) -> Job:
    return Job(site, len(site.stored_texts), "documents", site.corpus, [site.entities.draw(site.rng)])


def _catalogue(site: Site, size: int) -> Job:
    """Its subjects are arbitrary, as only the time counts."""
    job = jobs.short_texts(site, size)
    subjects = [site.engine.entity(site.entities.draw(site.rng)).uri for _ in range(20)]
    rows = ({"text": text, "subjects": site.rng.sample(subjects, 2)} for text in job.items)
    return replace(job, path=jobs.write_lines(job.fresh(".jsonl"), rows))


def _survey(name: str, rate: float, out: Callable[[Job], list[object]] = lambda job: []) -> Iterator[Feature]:
    """Python and the command get a new corpus each time. The server remembers, so it gets a new filter."""
    yield Feature(
        f"corpus {name}",
        {"": _dated_corpus},
        (200, 2000),
        budget(rate),
        python=lambda job: getattr(job.engine.corpus(job.path), name)(*out(job)[1:]),
        command=lambda job: ["corpus", name, "--corpus", job.path, *out(job)],
        on=[TAGGER],
        start_up=3,
    )
    if name != "update":
        yield Feature(
            f"corpus {name} with a new filter",
            {"": _served_corpus},
            (1,),
            budget(rate),
            http=lambda job: [post(f"/api/corpus/{name}", entities=job.items)],
            on=[TAGGER],
        )


def _features() -> Iterator[Feature]:
    yield replace(analysis("subjects", budget(5000)), on=_BOTH, main=True)
    yield replace(analysis("link", budget(25_000), unknown=True), name="link with unknown names", on=[TAGGER])
    yield Feature(
        "train-subjects",
        {"": _catalogue},
        (50, 500),
        budget(2000),
        python=lambda job: job.engine.train_subjects(
            read_documents(job.path, subjects=True), model=job.fresh()
        ),
        command=lambda job: ["train-subjects", job.path, "--model", job.fresh()],
        on=[TAGGER],
    )
    yield Feature(
        "vectors",
        TEXTS,
        (10, 100),
        budget(17_000),
        python=lambda job: job.engine.vectors(job.items),
        on=[TAGGER],
    )
    for suffix in (".csv", ".xlsx", ".parquet"):
        yield Feature(
            f"link to {suffix}",
            SHORT,
            (100, 1000),
            budget(10_000),
            command=lambda job, suffix=suffix: ["link", job.path, "--out", job.fresh(suffix)],
            on=[TAGGER],
        )
    yield Feature(
        "search by a filter alone",
        {"": _served_corpus},
        (1,),
        budget(seconds=0.03),
        python=lambda job: job.engine.corpus(job.path).search(only=SearchFilter(entities=job.items)),
        command=lambda job: ["search", "--corpus", job.path, "--entity", job.items[0]],
        http=lambda job: [post("/api/search", entities=job.items)],
        on=[TAGGER],
    )
    for name, rate in (("fields", 20_000), ("entities", 10_000), ("clusters", 500), ("update", 20_000)):
        yield from _survey(name, rate)
    yield from _survey("report", 400, lambda job: ["--out", job.fresh(".html")])


OVERVIEW = list(_features())
