import pytest

from kbengine import Engine
from kbengine.results.similarity import Explanation, Match, Similarity

FIRST = "On Sunday officials said that mad cow disease had been found in 12 cattle in Britain."
SECOND = "Farmers said on Friday and on Sunday that mad cow disease was killing 12 of their cattle."


@pytest.fixture(scope="module", params=["demo_folder", "encoded_folder"])
def explanation(request):
    return Engine.open(request.getfixturevalue(request.param)).similarity(FIRST, SECOND).explanation


def test_the_first_reason_is_the_whole_shared_name(explanation):
    first = explanation.reasons[0]
    assert (first.a, first.b) == ("mad cow disease", "mad cow disease")
    assert first.contribution > max(match.contribution for match in explanation.matches if match.a)


def test_each_pair_comes_once(explanation):
    pairs = [(reason.a, reason.b) for reason in explanation.reasons]
    assert len(set(pairs)) == len(pairs)
    assert ("cattle", "cattle") in pairs and ("cow", "cow") not in pairs


def test_weekdays_reporting_verbs_and_figures_are_not_named(explanation):
    named = {phrase for match in explanation.matches for phrase in (match.a, match.b)}
    assert not named & {"Sunday", "Friday", "said", "12"}


def test_faint_and_unplaced_matches_are_no_reasons():
    def match(word, start, contribution, part="words"):
        place = ((start, start + len(word)),) if word else ()
        return Match(word, word, "", contribution, part, place, place)

    matches = (
        match("Elbe", 0, 0.2),
        match("Elbe", 0, 0.1, "theme"),
        match("bank", 9, 0.001),
        match("", 0, 0.4),
    )
    (reason,) = Explanation((), matches).reasons
    assert (reason.a, reason.contribution) == ("Elbe", pytest.approx(0.3))


@pytest.mark.parametrize(
    ("score", "reading"), [(0, "unrelated"), (0.5, "on a related subject"), (1, "the same or nearly so")]
)
def test_a_score_has_a_reading(score, reading):
    assert Similarity(score, "blend", "", None).reading == reading
