import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbindex.names.flags import Shape
from kbindex.names.tokens import normalise, shape_of, tokenise, tokenise_many

texts = st.text(st.characters() | st.sampled_from("aB +#-.\r\n\u0301\u200d\ud800😀ﬃßİ"), max_size=30)


@pytest.mark.parametrize(
    ("name", "normalised"),
    [
        ("Mad_cow  Disease", "mad cow disease"),
        ("Creutzfeldt–Jakob", "creutzfeldt jakob"),
        ("O’Brien", "o ' brien"),
        ("Paris, Texas", "paris , texas"),
        ("STRASSE Straße", "strasse strasse"),
        ("ﬁre ＡＢ", "fire ab"),
        ("soft\u00adhyphen", "softhyphen"),
        ("C++ C# C a+b", "c++ c# c a + b"),
        ("東京", "東 京"),
        (" \r\n", ""),
    ],
)
def test_names_are_folded(name, normalised):
    assert normalise(name) == normalised


@pytest.mark.parametrize("name", ["Gödel", "São Tomé", "서울", "Việt Nam", "ガンダム", "Αθήνα"])
def test_composed_and_decomposed_forms_agree(name):
    assert normalise(unicodedata.normalize("NFC", name)) == normalise(unicodedata.normalize("NFD", name))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("us", Shape.LOWER),
        ("Mad cow", Shape.INITIAL),
        ("Mad Cow", Shape.MIXED),
        ("iPhone", Shape.MIXED),
        ("US", Shape.UPPER),
        ("U.S.", Shape.UPPER),
    ],
)
def test_shapes(name, shape):
    tokens = tokenise(name)
    assert shape_of(tokens.flags, 0, len(tokens)) == shape


@given(texts)
def test_offsets_point_at_the_token_in_the_text_as_given(text):
    tokens = tokenise(text)
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()
    pieces = [normalise(text[start:end]) for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert " ".join(pieces) == normalise(text)
    covered = {at for start, end in zip(tokens.starts, tokens.ends, strict=True) for at in range(start, end)}
    assert covered >= {at for at, character in enumerate(text) if character.isalnum()}


@given(st.lists(texts, max_size=4))
def test_many_texts_give_the_tokens_of_each(batch):
    tokens, bounds = tokenise_many(batch)
    for number, text in enumerate(batch):
        assert np.array_equal(tokens.hashes[bounds[number] : bounds[number + 1]], tokenise(text).hashes)
