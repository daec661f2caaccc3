import pytest

from kbengine import Engine
from kbengine.linking.names.formulas import find_formulas
from kbindex.names.tokens import tokenise


@pytest.fixture(scope="module")
def sample(sample_folder):
    with Engine.open(sample_folder) as engine:
        yield engine


@pytest.mark.parametrize(
    ("text", "days", "no_names", "correspondents"),
    [
        ("Sun, 16 May and Wed. Sept. 5", "Sun Wed", "", ""),
        ("Open Mon-Fri, and Sat 9 am", "Mon Fri Sat", "", ""),
        ("The Sun, 16 May, sat on a Sun 3", "", "", ""),
        ("2 nmol in a 400-MW plant", "", "nmol MW", ""),
        ("3 TV sets, 12 GM cars and 4 MPs. In 2012 GB won", "", "", ""),
        ("See /opt/Paris and/or France/Spain/Italy", "", "/ opt / Paris", ""),
        ("Dear Florence,\r\nIt came.\r\n\r\nBest regards,\r\nKent\r\n", "", "Best regards", "Florence Kent"),
        ("It came. Cheers, Kent", "", "Cheers", "Kent"),
        ("Sincerely,\nBarack Obama", "", "Sincerely", ""),
        ("Cheers is a sitcom. Thanks to Kent, we saw it. Thanks, Kent is near.", "", "", ""),
    ],
)
def test_formulas(text, days, no_names, correspondents):
    tokens = tokenise(text)
    words = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    found = [
        " ".join(words[at] for at in mask.nonzero()[0]) for mask in find_formulas([text], [0], tokens.starts)
    ]
    assert found == [days, no_names, correspondents]


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("On Sun, 16 May 2021 he wrote from Spain.", ["Spain"]),
        ("It took 2 nmol at 50 Hz in Japan.\n\nCheers, Kent", ["Japan"]),
        ("Open C:\\Users\\Berlin\\a.txt in Poland.", ["Poland"]),
        ("The iPhone 15 Pro sold well in India.", ["India"]),
        ("Android 14 Beta came to Peru.", ["Peru"]),
        ("Sainsbury's left Scotland.", ["Sainsbury's", "Scotland"]),
    ],
)
def test_only_these_are_linked(sample, text, entities):
    assert [mention.entity for mention in sample.link(text)] == entities


def test_a_letter_is_signed_by_an_unknown_person(sample):
    [mention] = sample.link("It came.\n\nBest regards,\nVictoria", unknown=True)
    assert (mention.text, mention.entity, mention.types) == ("Victoria", None, ("Person",))
