"""Score a document's five topics by their consistency with each team's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

from ..documents import Record
from ..options.text import DEFAULT_LINKER, LINKERS
from ..queries import LINK, SUBJECTS, TOPICS
from ..results import Concept, Topic
from .metrics import consistency
from .sets import read_topics
from .trials import Request, Run, Trial, gold_uris, mean_of

TOP = 5


def trial(request: Request) -> Trial:
    labelled = read_topics(request.folder, request.split)
    uris = gold_uris(request.engine.index, (t for teams in labelled.gold for team in teams for t in team))
    # A title that the index lacks stands for itself: teams can agree on it, and no method can.
    gold = [[{uris.get(title, title) for title in team} for team in teams] for teams in labelled.gold]
    counts = [sum(map(len, teams)) for teams in labelled.gold]
    missing = [sum(title not in uris for team in teams for title in team) for teams in labelled.gold]

    def run(name: str, found: Sequence[set[str]], baseline: bool = False) -> Run:
        agreement = [
            {"consistency": fmean(consistency(topics, team) for team in teams)}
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
        own = [{"consistency": fmean(consistency(*two) for two in combinations(teams, 2))} for teams in gold]
        runs.append(Run("teams", mean_of(own), baseline=True))
    return Trial(labelled.split, labelled.subsets, counts, runs)


def _conceptual(request: Request, records: Sequence[Record]) -> dict[str, list[set[str]]]:
    """Each of the three lists. The gold is articles, so a category stands for the article of its name."""

    def articles(nodes: Sequence[Topic | Concept]) -> set[str]:
        uris = gold_uris(request.engine.index, (node.label for node in nodes))
        return {uris.get(node.label, node.uri) for node in nodes}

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
