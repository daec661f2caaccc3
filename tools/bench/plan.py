"""The rows of a run, in order, and the running of them."""

import re
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from . import checks, load, needs, subjects, wikidata
from .features import FEATURES
from .measure import Trial
from .overview import OVERVIEW
from .rows import Row
from .sites import BLANK, CATEGORIES, ENCODER, LARGE, NO_INDEX, TAGGER, Bench, MissingError, Site
from .targets import TARGETS

Check = Callable[[Site], Iterator[Row]]

# The name, the function, the indexes, and whether only --full runs it.
CHECKS: list[tuple[str, Check, tuple[str, ...], bool]] = [
    ("target: links from bzip2", checks.link_lines, (NO_INDEX,), False),
    ("target: SQL pagelinks with ids", partial(checks.sql_rows, "ids"), (NO_INDEX,), False),
    ("target: SQL pagelinks with titles", partial(checks.sql_rows, "titles"), (NO_INDEX,), False),
    ("target: Wikidata from gzip", wikidata.from_gzip, (NO_INDEX,), False),
    ("target: open", checks.first_open, (TAGGER, LARGE), False),
    ("target: odd shapes", checks.odd_shapes, (TAGGER,), False),
    ("target: kgm matching", checks.kgm_matching, (TAGGER,), False),
    ("target: server start", load.start, (TAGGER, LARGE), False),
    ("128 clients briefly", partial(load.crowd, 6), (TAGGER,), False),
    ("target: 128 clients for a minute", partial(load.crowd, 60), (TAGGER,), True),
    ("target: ten minutes of new words", partial(load.new_words, 600), (TAGGER,), True),
    ("target: search latency", checks.search_latency, (BLANK,), True),
    ("target: search recall", checks.search_recall, (BLANK,), True),
    ("target: vector search", checks.vector_search, (NO_INDEX,), True),
    ("duplicates recall", checks.duplicates_recall, (BLANK,), True),
    *((f"needs of {source}", partial(needs.needs, source), (NO_INDEX,), True) for source in needs.SOURCES),
    *(
        (f"subjects of {name}", partial(subjects.beside_annif, name), (NO_INDEX,), True)
        for name in subjects.SETS
    ),
]


@dataclass(frozen=True)
class Step:
    """What `--only` picks. Steps of one group share their inputs."""

    name: str
    group: str
    rows: Callable[[], Iterator[Row]]
    slow: bool = False


def _checked(name: str, check: Check, site: Site) -> Iterator[Row]:
    for row in check(site):
        yield replace(row, name=f"{name} / {row.name}".removesuffix(" / "))


def steps(site: Site) -> Iterator[Step]:
    for feature in (*FEATURES, *OVERVIEW, *TARGETS):
        for shape in feature.shapes if site.label in feature.on else ():
            trial = Trial(feature, site, shape)
            for interface in feature.interfaces(site.label, shape, site.bench.full):
                name = f"{trial.name} / {interface}"
                yield Step(name, trial.name, partial(trial.rows, interface), slow=not feature.sizes)
    for name, check, labels, slow in CHECKS:
        if site.label in labels:
            name = site.named(name)
            yield Step(name, name, partial(_checked, name, check, site), slow)


def _attempt(step: Step, bench: Bench) -> list[Row]:
    if step.slow and not bench.full:
        return [Row(step.name, basis="needs --full")]
    try:
        return list(step.rows())
    except MissingError as error:
        return [Row(step.name, basis=str(error))]
    except Exception as error:  # one broken feature must not cost the other rows
        traceback.print_exc()
        return [Row(step.name, basis=f"{type(error).__name__}: {error}", failed=True)]


def run_all(bench: Bench, only: re.Pattern[str]) -> Iterator[Row]:
    for label in (TAGGER, ENCODER, BLANK, LARGE, CATEGORIES, NO_INDEX):
        site = Site(bench, label)
        chosen = (step for step in steps(site) if only.search(step.name))
        for group, members in groupby(chosen, lambda step: step.group):
            site.begin(group)
            for step in members:
                yield from _attempt(step, bench)
            bench.sweep()
        site.running.close()
