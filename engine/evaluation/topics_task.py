"""Score a document's five topics by their consistency with each team's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from statistics import fmean

from kbindex import Index

from ..documents import Record
from ..options.text import DEFAULT_LINKER, LINKERS
from ..queries import LINK, SUBJECTS, TOPICS
from ..results import Concept, Topic
from .metrics import consistency
from .sets import read_topics
from .trials import Request, Run, Trial, mean_of

TOP = 5

Choice = tuple[str, ...]  # the URIs that one assigned topic may mean


def trial(request: Request) -> Trial:
    labelled = read_topics(request.folder, request.split)
    uris = cache(partial(_uris_of, request.engine.index))
    # A title that the index lacks stands for itself: teams can agree on it, and no method can.
    gold = [[{uris(title) or (title,) for title in team} for team in teams] for teams in labelled.gold]
    counts = [sum(map(len, teams)) for teams in labelled.gold]
    missing = [sum(not uris(title) for team in teams for title in team) for teams in labelled.gold]

    def run(name: str, found: Sequence[set[str]], baseline: bool = False) -> Run:
        agreement = [
            {"consistency": fmean(_agreement({(uri,) for uri in topics}, team) for team in teams)}
            for topics, teams in zip(found, gold, strict=True)
        ]
        return Run(name, mean_of(agreement), baseline, missing)

    linkers = [method for method in request.methods if method in LINKERS]
    runs = []
    if "subjects" in request.methods:
        suggested = request.run(SUBJECTS, labelled.records, top=TOP)
        runs.append(run("subjects", [{subject.uri for subject in subjects} for subjects in suggested]))
    if "conceptual" in request.methods:
        runs += [run(name, found) for name, found in _conceptual(request, labelled.records).items()]
    for linker in linkers or [DEFAULT_LINKER]:
        found = list(map(set, most_mentioned(request, linker, labelled.records)))
        runs.append(run(f"most mentioned ({linker})", found, baseline=not linkers))
    if all(len(teams) > 1 for teams in gold):
        own = [{"consistency": fmean(_agreement(*two) for two in combinations(teams, 2))} for teams in gold]
        runs.append(Run("teams", mean_of(own), baseline=True))
    return Trial(labelled.split, labelled.subsets, counts, runs)


def _uris_of(index: Index, title: str) -> Choice:
    """The entity of a title, all the concepts that share it as their label, or none."""
    return tuple(sorted(map(index.uri, index.identify_all(title))))


def _agreement(a: set[Choice], b: set[Choice]) -> float:
    """Rolling's consistency, where a shared label agrees with any one of its concepts."""
    unmatched, read = sorted(b - a), a & b
    for ours in sorted(a - b):
        read.add(theirs := next((each for each in unmatched if set(each) & set(ours)), ours))
        unmatched = [each for each in unmatched if each != theirs]
    return consistency(read, b)


def _conceptual(request: Request, records: Sequence[Record]) -> dict[str, list[set[str]]]:
    """Each of the three lists. The gold is articles, so a category stands for the article of its name."""

    def articles(nodes: Sequence[Topic | Concept]) -> set[str]:
        named = (_uris_of(request.engine.index, node.label) for node in nodes)
        return {uris[0] if len(uris) == 1 else node.uri for node, uris in zip(nodes, named, strict=True)}

    indexed = list(request.run(TOPICS, records, top=TOP, preset="paper"))
    return {
        "conceptual keywords": [{keyword.uri for keyword in found.keywords} for found in indexed],
        "conceptual concepts": [articles(found.concepts) for found in indexed],
        "conceptual topics": [articles(found.topics) for found in indexed],
    }


def most_mentioned(request: Request, linker: str, records: Sequence[Record]) -> Iterator[list[str]]:
    """The URIs of each document's most mentioned entities; ties go to the earliest."""
    for mentions in request.run(LINK, records, linker=linker):
        counts = Counter(mention.uri for mention in mentions if mention.uri)
        yield [uri for uri, _ in counts.most_common(TOP)]
