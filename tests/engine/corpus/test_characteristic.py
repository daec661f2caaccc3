"""What the list of a corpus's entities joins, and what it puts first."""

import pytest

from kbengine import Engine
from kbengine.corpus.occurrences import recording
from kbengine.results.overview import plain_name

PACT = "Northern_Union_Fair_Trade_Accord"


@pytest.fixture
def corpus(make_index, tmp_path):
    concepts = ["Country", "Spokesman", "Cholera"]
    pages = [f"Page_{at}" for at in range(100)]
    index = make_index(
        labels=[PACT, *concepts, *pages],
        links=[*((pages[0], to) for to in (PACT, *concepts)), *((page, pages[0]) for page in pages[1:])],
        anchors=[(PACT, "Nufta", 9), *((title, title.lower(), 9) for title in concepts)],
        abstracts=[(page, "It is a country.") for page in pages],
    )
    return Engine(index).corpus(tmp_path / "corpus")


def stored(corpus, monkeypatch, *documents):
    """Store documents as if the linker had found these forms in them."""
    forms = iter(documents)
    monkeypatch.setattr(recording, "_linked", lambda *_: next(forms))
    monkeypatch.setattr(recording, "_unknown", lambda *_: [])
    corpus.add([{"id": at, "text": f"text {at}"} for at in range(len(documents))], workers=1)
    return corpus.entities()


def test_everyday_words_and_job_titles_come_last(corpus, monkeypatch):
    def forms(*titles):
        return [
            recording.Form(corpus.index.identify(title), 0, title.lower(), title.lower()) for title in titles
        ]

    common = forms("Country", "Spokesman")
    found = stored(corpus, monkeypatch, *[common + forms("Cholera")] * 4, common)
    assert found[0].entity == "Cholera" and found[0].documents < found[1].documents


def test_initials_printed_as_a_word_join_their_entity(corpus, monkeypatch):
    title = PACT.replace("_", " ")
    assert recording._spells_initials("Nufta", title) and not recording._spells_initials("Union", title)
    linked = recording.Form(
        corpus.index.identify(PACT), recording.NAME | recording.SPELT_INITIALS, "Nufta", title
    )
    left = recording.Form(recording.NO_ENTITY, recording.NAME | recording.FAMILIAR, "Nufta", "Nufta")
    (found,) = stored(corpus, monkeypatch, [linked], [left], [left])
    assert (found.entity, found.documents) == (PACT, 3)


def test_a_name_that_the_index_knows_otherwise_is_shown_plainly(corpus, monkeypatch):
    (found,) = stored(
        corpus,
        monkeypatch,
        [recording.Form(recording.NO_ENTITY, recording.NAME | recording.FAMILIAR, "Nufta", "Nufta")],
    )
    assert (found.name, plain_name(found)) == ("Nufta (unlinked)", "Nufta")
