import pytest

from kbengine import Engine

PLAIN = "Our students use C++ on Linux."
AMBIGUOUS = "Our students use C++, Java and Python on Linux."
LANGUAGES = {"Java": "Java_(programming_language)", "Python": "Python_(programming_language)"}

TABLE_II = {  # frequency, genericity, diversity, score, rank
    "C++": (1, 1, 0, 0.669, 3),
    "Computing": (2, 5, 2, 1.176, 1),
    "Computer Science": (2, 7, 2, 0.934, 2),
    "Education": (1, 2, 0, 0.452, 7),
    "Linux": (1, 1, 0, 0.669, 3),
    "Operating System": (1, 2, 0, 0.452, 7),
    "Programming Language": (1, 2, 0, 0.452, 7),
    "Root": (3, 11, 1, 0.602, 6),
    "Science": (2, 8, 0, 0.283, 11),
    "Software Engineering": (1, 3, 0, 0.347, 10),
    "Student": (1, 1, 0, 0.669, 3),
}
TABLE_IV = {  # with k = 1 and k = 2; the articles, which score 0 there, are not offered as topics
    "Computer Science": (1.57, 2.57),
    "Science": (0.66, 2.23),
    "Computing": (0.66, 1.66),
    "Root": (0.53, 1.69),
    "Programming Language": (0.5, 0.5),
    "Operating System": (0.5, 0.5),
    "Education": (0.5, 0.5),
    "Software Engineering": (0.33, 0.83),
}


def test_table_ii(figure_2):
    concepts = figure_2.topics(PLAIN, top=20, preset="paper").concepts
    rank = {c.label: 1 + sum(other.score > c.score for other in concepts) for c in concepts}
    found = {c.label: (c.frequency, c.genericity, c.diversity, c.score, rank[c.label]) for c in concepts}
    assert found == {label: pytest.approx(row, abs=0.001) for label, row in TABLE_II.items()}
    assert list(rank.values()) == sorted(rank.values())


def test_table_iii(figure_2):
    keywords = [
        (keyword.label, round(keyword.score, 3))
        for keyword in figure_2.topics(PLAIN, preset="paper").keywords
    ]
    assert keywords == [("Linux", 0.686), ("C++", 0.638), ("students", 0.574)]


@pytest.mark.parametrize("k", [1, 2])
def test_table_iv(figure_2, k):
    labels = [topic.label for topic in figure_2.topics(PLAIN, levels=k, preset="paper").topics]
    assert (labels[:2], set(labels)) == (["Computer Science", "Science"], set(TABLE_IV))
    printed = [TABLE_IV[label][k - 1] for label in labels]
    assert printed == sorted(printed, reverse=True)


def test_both_names_are_the_programming_languages(figure_1, demo_index):
    for engine in (figure_1, Engine(demo_index)):
        found = engine.topics(AMBIGUOUS, preset="paper")
        assert {sense.text: sense.entity for sense in found.senses} == LANGUAGES
        assert {keyword.entity for keyword in found.keywords} == {
            *LANGUAGES.values(),
            "C++",
            "Linux",
            "Student",
        }


def test_with_no_context_the_rivals_win(figure_1):
    assert [sense.entity for sense in figure_1.topics("Java", preset="paper").senses] == ["Java"]


def test_the_chosen_senses_are_scored_again(figure_1):
    found = figure_1.topics(AMBIGUOUS, preset="paper")
    best = found.concepts[0]
    assert (best.label, best.frequency, best.diversity) == ("Programming Language", 3, 3)
    assert not {"Islands", "Snakes"} & {node.label for node in found.graph.nodes}
    for sense in found.senses:
        assert sense.score + sum(rival.score for rival in sense.alternatives) == pytest.approx(1)
