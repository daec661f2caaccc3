"""The tabs of the web page: what each asks for, its examples, and its answer. Workers run this."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import orjson

from kbindex.errors import CorpusError, KbindexError, QueryError

from ...engine import Engine
from ...options.similarity import DEFAULT_METHOD, METHODS, GraphSettings
from ...render.html import page
from ..comparison import Comparison
from ..sample import sample_folder
from .answers import ServedEngine, open_corpus

Values = dict[str, str]
Examples = list[tuple[str, Values]]  # each with its label
Results = tuple[object, ...]

_NAMES = "First text", "Second text"
_PAIRS = (
    ("Animal diseases", "mad-cow", "farm-outbreak"),
    ("Two floods", "elbe-flood", "yangtze-flood"),
    ("Space", "hubble", "mars-probe"),
    ("Unrelated", "mad-cow", "hubble"),
)
_TEXTS = (("Mad cow disease", "mad-cow"), ("Mars probe", "mars-probe"), ("Elbe flood", "elbe-flood"))
_QUERIES = ("Astronauts land on the Moon", "A river floods a city", "Disease among cattle")
_ENTITIES = 4


@dataclass(frozen=True, slots=True)
class Visit:
    path: str
    values: Values
    carried: Values  # what each link and form must pass on: the token


@dataclass(frozen=True, slots=True)
class Tab:
    path: str
    title: str
    action: str
    fields: Values  # names and labels
    view: str
    answer: Callable[[Engine, Values, Visit], Results]
    examples: Callable[[Engine], Examples]
    takes_text: bool = True
    methods: tuple[str, ...] = ()


def answer(engine: Engine, visit: Visit) -> tuple[int, str]:
    """The status and the page. With nothing asked, it shows the tab's first example."""
    tab = TABS[visit.path]
    known = engine.examples if isinstance(engine, ServedEngine) else {}
    if tab.path not in known:
        known[tab.path] = tab.examples(engine)
    examples, values = known[tab.path], visit.values
    if examples and not values.keys() & tab.fields:
        values = examples[0][1] | values
    try:
        for name, label in tab.fields.items():
            if not values.get(name, "").strip():
                raise QueryError(f"“{label}” is empty; fill it in, or choose an example")
        results = tab.answer(engine, values, visit)
    except CorpusError:  # the server asks again if the corpus has just been reindexed
        raise
    except KbindexError as error:
        return 400, render(visit, values, examples, error=str(error))
    return 200, render(visit, values, examples, results)


def render(visit: Visit, values: Values, examples: Examples, results: Results = (), error: str = "") -> str:
    tab = TABS[visit.path]
    return page(
        title=tab.title,
        tab=tab,
        tabs=TABS.values(),
        carried=visit.carried,
        values=values,
        examples=examples,
        results=results,
        error=error,
    )


def _sample() -> Values:
    lines = (sample_folder() / "texts.jsonl").read_bytes().splitlines()
    return {row["id"]: row["text"] for row in map(orjson.loads, lines)}


def _pairs(engine: Engine) -> Examples:
    return [(label, {"a": _sample()[a], "b": _sample()[b]}) for label, a, b in _PAIRS]


def _texts(engine: Engine) -> Examples:
    return [(label, {"text": _sample()[name]}) for label, name in _TEXTS]


def _queries(engine: Engine) -> Examples:
    return [(query, {"text": query}) for query in _QUERIES]


def _most_linked(engine: Engine) -> Examples:
    """These come from the index, since it may hold any vocabulary."""
    inlinks = engine.index.indegree[np.arange(len(engine.index))]
    most_linked = np.argsort(inlinks, kind="stable")[::-1][:_ENTITIES]
    titles = (engine.index.title(entity).replace("_", " ") for entity in most_linked.tolist())
    return [(title, {"entity": title}) for title in titles]


def _compare(engine: Engine, values: Values, visit: Visit) -> Results:
    method = values.get("method", DEFAULT_METHOD)
    return (Comparison.of(engine, _NAMES, (values["a"], values["b"]), method, GraphSettings()),)


def _link(engine: Engine, values: Values, visit: Visit) -> Results:
    return engine.link(values["text"]), values["text"], visit.carried


def _keyphrases(engine: Engine, values: Values, visit: Visit) -> Results:
    text = values["text"]
    return engine.keyphrases(text), text, engine.graph(text), visit.carried


def _topics(engine: Engine, values: Values, visit: Visit) -> Results:
    return (engine.topics(values["text"]),)


def _neighbours(engine: Engine, values: Values, visit: Visit) -> Results:
    return engine.entity(values["entity"]), engine.nearest(values["entity"]), visit.carried


def _search(engine: Engine, values: Values, visit: Visit) -> Results:
    corpus = open_corpus(engine)
    hits = corpus.search(values["text"], explain=True)
    return hits, [corpus.show(hit.id).text for hit in hits]


_TEXT, _BOTH = {"text": "Text"}, dict(zip("ab", _NAMES, strict=True))
TABS = {
    tab.path: tab
    for tab in (
        Tab("", "Similarity", "Compare", _BOTH, "comparison", _compare, _pairs, methods=METHODS),
        Tab("entities", "Entities", "Find entities", _TEXT, "mentions", _link, _texts),
        Tab(
            "keyphrases", "Keyphrases", "Find keyphrases", _TEXT, "keyphrases_and_graph", _keyphrases, _texts
        ),
        Tab("topics", "Topics", "Find topics", _TEXT, "topics", _topics, _texts),
        Tab(
            "neighbours",
            "Neighbours",
            "Show",
            {"entity": "Entity"},
            "neighbours",
            _neighbours,
            _most_linked,
            False,
        ),
        Tab("search", "Search", "Search", {"text": "Query"}, "hits", _search, _queries),
    )
}
