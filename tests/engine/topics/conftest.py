import pytest

from kbengine import Engine

CATEGORIES = [("C++", "Programming Language"), ("Linux", "Operating System"), ("Student", "Education")]
BROADER = [
    ("Programming Language", "Software Engineering"),
    ("Programming Language", "Computing"),
    ("Operating System", "Computing"),
    ("Operating System", "Computer Science"),
    ("Computing", "Computer Science"),
    ("Software Engineering", "Computer Science"),
    ("Computer Science", "Science"),
    ("Science", "Root"),
    ("Education", "Root"),
]
LINKS = [("Linux", "C++"), ("Student", "Linux"), ("C++", "Student")]


@pytest.fixture(scope="session")
def figure_2(make_index):
    """The paper's graph without ambiguous terms."""
    return Engine(make_index(links=LINKS, categories=CATEGORIES, broader=BROADER))


@pytest.fixture(scope="session")
def figure_1(make_index):
    """The same with Java and Python, whose rival senses have more links."""
    languages, rivals = (
        ["Java (programming language)", "Python (programming language)"],
        ["Java", "Pythonidae"],
    )
    links = [("C++", language) for language in languages]
    links += [(page, rival) for rival in rivals for page in ("Student", "Linux", *languages)]
    index = make_index(
        links=LINKS + links,
        categories=[
            *CATEGORIES,
            *((language, "Programming Language") for language in languages),
            ("Java", "Islands"),
            ("Pythonidae", "Snakes"),
        ],
        broader=[*BROADER, ("Islands", "Root"), ("Snakes", "Biology"), ("Biology", "Science")],
        disambiguations=[("Python", languages[1]), ("Python", "Pythonidae")],
    )
    return Engine(index)
