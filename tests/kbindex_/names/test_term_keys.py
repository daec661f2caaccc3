import math
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbindex.names.stems import stems_of
from kbindex.names.terms import TermKeys, gather_terms, stop_tokens
from kbindex.names.tokens import tokenise

WORDS = st.sampled_from(["Run", "running", "the", "café", "cafe\u0301", "C++", "1½", ",", "東京", "\u0301"])
FORGETFUL = TermKeys("en", ["the"], cache_bits=2)


def keys(text, language="en", stop_words=()):
    return TermKeys(language, stop_tokens(stop_words), 8)(tokenise(text)).tolist()


@given(st.lists(WORDS | st.text(max_size=5)).map(" ".join))
def test_keys_stand_for_stems_whatever_the_cache_holds(text):
    tokens = tokenise(text)
    words = tokens.normalised().split(" ")[1:-1]
    stems = stems_of([unicodedata.normalize("NFC", word) for word in words], "en")
    stems = [s if w[0].isalnum() and w != "the" else None for w, s in zip(words, stems, strict=True)]
    found = FORGETFUL(tokens).tolist()
    assert found == keys(text, stop_words=["the"])
    assert [key == 0 for key in found] == [stem is None for stem in stems]
    assert len(set(found)) == len(set(stems)) == len(set(zip(found, stems, strict=True)))


def test_accented_endings_are_stemmed_and_unknown_languages_are_not():
    assert len(set(keys("chantées chanté CHANTE\u0301E", "fr"))) == 1
    assert len(set(keys("cats cat Cat", "xx"))) == 2


def test_stop_words_are_matched_as_tokens():
    assert keys("Où Anna’s", stop_words=["où", "'s", "Anna Maria"]) == [0, *keys("anna"), 0, 0]


def test_a_key_is_part_of_the_format():
    assert keys("Orbits") == [13237318759162711851]


@pytest.mark.parametrize("size", [0, 1, 2, 5000])
def test_gathered_terms_equal_a_dict(size):
    rng = np.random.default_rng(size)
    pool = rng.integers(1, 2**64, size + 50, np.uint64)
    known, frequency = np.sort(pool[:size]), rng.integers(1, 100, size, np.uint32)
    tokens = rng.choice(np.append(pool, np.zeros(20, np.uint64)), 3000)
    terms = gather_terms(tokens, known, frequency, 99)
    rows = {key: row for row, key in enumerate(known.tolist())}
    assert terms.keys.tolist() == sorted(set(tokens.tolist()) - {0})
    assert terms.counts.tolist() == [(tokens == key).sum() for key in terms.keys]
    assert terms.ids.tolist() == [rows.get(key, -1) for key in terms.keys.tolist()]
    rarity = [math.log(100 / (frequency[row] + 1 if row >= 0 else 1), 100) for row in terms.ids]
    assert terms.rarity == pytest.approx(rarity, abs=1e-6)
    assert (np.where(terms.of_token < 0, 0, terms.keys[terms.of_token]) == tokens).all()


def test_a_stack_of_accents_is_not_composed_in_quadratic_time(monkeypatch):
    tokens, composed = tokenise("Zürich a" + "\u0301\u0316" * 1000), []
    monkeypatch.setattr("unicodedata.normalize", lambda form, word: composed.append(len(word)) or word)
    assert TermKeys("en", [])(tokens).all()
    assert max(composed) < 10
