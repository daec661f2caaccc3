import numpy as np
import pytest

from kbengine.keyphrases.phrases import find_phrases, match_phrases
from kbengine.keyphrases.pretopology import TERMS
from kbengine.keyphrases.units import Units
from kbengine.text.lexemes import tag_named
from kbengine.text.pipeline import Pipeline
from kbengine.text.words import Words

BLANK = Pipeline("blank:fr")
TAGGED = (
    "Les/DET grandes/ADJ bibliothèques/NOUN universitaires/ADJ françaises/ADJ gèrent/VERB une/DET base/NOUN "
    "de/ADP données/NOUN relationnelle/ADJ et/CCONJ le/DET fonds/NOUN de/ADP la/DET ville/NOUN"
)


def words_of(tagged, language):
    tokens, tags = zip(*(item.split("/") for item in tagged.split()), strict=True)
    lengths = np.array([len(token) for token in tokens])
    ends, zeros = (lengths + 1).cumsum() - 1, np.zeros(len(tokens), int)
    tags = np.array([tag_named(tag) for tag in tags])
    return Words(" ".join(tokens), ends - lengths, ends, tags, zeros > 0, zeros, True, language)


def test_adjectives_follow_the_noun_and_de_makes_compounds():
    assert [phrase.text for phrase in find_phrases(words_of(TAGGED, "fr"))] == [
        "grandes bibliothèques universitaires françaises",
        "base de données relationnelle",
        "fonds",
        "ville",
    ]


def test_pretopologys_terms_are_pairs_in_either_order():
    words = words_of(TAGGED.replace("grandes/ADJ", ""), "fr")
    found = [phrase.text for phrase in match_phrases(Units.of(words), TERMS)]
    assert found == ["bibliothèques universitaires", "base de données", "fonds", "ville"]


def test_german_adjectives_come_first():
    words = words_of("große/ADJ Häuser/NOUN leer/ADJ", "de")
    assert [phrase.text for phrase in find_phrases(words)] == ["große Häuser"]


@pytest.mark.parametrize("apostrophe", "'’")
def test_elisions_are_left_out_but_join_compounds(apostrophe):
    text = "L'histoire d'un système d'exploitation, lorsqu'il s'impose jusqu'à l'université."
    found = find_phrases(next(BLANK.tag([text.replace("'", apostrophe)])))
    assert [phrase.text for phrase in found] == [
        "histoire",
        f"système d{apostrophe}exploitation",
        "université",
    ]


def test_a_word_before_an_article_is_a_verb_and_one_after_it_is_not():
    found = find_phrases(next(BLANK.tag(["Une foule prend la Bastille et le signalement."])))
    assert [phrase.text for phrase in found] == ["foule", "Bastille", "signalement"]


def test_plain_verbs_end_phrases_without_a_tagger():
    text = "Les étudiants consultent le catalogue qui décrit les livres. Le président a signé les accords."
    found = [phrase.text for phrase in find_phrases(next(BLANK.tag([text])))]
    assert found == ["étudiants", "catalogue", "livres", "président", "accords"]
