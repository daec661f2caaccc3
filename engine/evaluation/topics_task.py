"""Score a document's five topics by their consistency with each team's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

from ..corpus import Record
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

    runs = []
    for method in request.methods:
        agreement = [
            {"consistency": fmean(consistency(topics, team) for team in teams)}
            for topics, teams in zip(_topics(request, method, labelled.records), gold, strict=True)
        ]
        runs.append(Run(f"most mentioned ({method})", mean_of(agreement), missing=missing))
    if all(len(teams) > 1 for teams in gold):
        own = [{"consistency": fmean(consistency(*two) for two in combinations(teams, 2))} for teams in gold]
        runs.append(Run("teams", mean_of(own), baseline=True))
    return Trial(labelled.split, labelled.subsets, counts, runs)


def _topics(request: Request, linker: str, records: Sequence[Record]) -> Iterator[set[str]]:
    """The URIs of each document's most mentioned entities; ties go to the earliest."""
    for mentions in request.results(
        request.engine.link_many(records, linker=linker, workers=request.workers)
    ):
        counts = Counter(mention.uri for mention in mentions if mention.uri)
        yield {uri for uri, _ in counts.most_common(TOP)}
