"""Tell a text's language from its stop words, by spaCy's lists but without loading spaCy."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import numpy as np

from kbindex.names.tokens import FIRST_UPPER, HAS_LETTER, Tokens, tokenise
from kbindex.util.arrays import Array

# Prose has over this share of its language's stop words, and under it of any other's.
_PROSE_SHARE = 0.25
_LEAST_STOP_WORDS = 3  # distinct ones, which the index's language does not have as stop words too


def other_language(tokens: Tokens, is_term: Array, own: str) -> str | None:
    """The language of a text that is not in the index's, whose stop words are the words with no term."""
    small = tokens.flags & (HAS_LETTER | FIRST_UPPER) == HAS_LETTER  # names belong to no language
    count, native = np.count_nonzero(small), np.count_nonzero(small & ~is_term)
    if count < _LEAST_STOP_WORDS or native >= _PROSE_SHARE * count:
        return None
    languages, hashes, lists = _table()
    words, repeats = np.unique(tokens.hashes[small], return_counts=True)
    rows = hashes.searchsorted(words).clip(max=len(hashes) - 1)
    held = lists[rows] & (hashes[rows] == words)[:, None]
    unfamiliar = held[np.isin(words, tokens.hashes[is_term])]
    found = (repeats @ held) * (unfamiliar.sum(axis=0) >= _LEAST_STOP_WORDS)
    best = int(found.argmax())
    is_other = found[best] >= max(_PROSE_SHARE * count, 2 * native) and languages[best] != own
    return languages[best] if is_other else None


@cache
def stop_words() -> dict[str, list[str]]:
    """By language."""
    files = sorted(_spacy_languages().glob("*/stop_words.py"))
    languages = [file.parent.name for file in files if b"import " not in file.read_bytes()]
    return {language: sorted(stop_words_of(language)) for language in languages}


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Those of one of the languages of `stop_words`."""
    return frozenset(run_path(str(_spacy_languages() / language / "stop_words.py"))["STOP_WORDS"])


def _spacy_languages() -> Path:
    spacy = find_spec("spacy")
    assert spacy and spacy.origin
    return Path(spacy.origin).with_name("lang")


@cache
def stop_hashes(language: str) -> Array:
    """The hashes of a language's stop words as tokens."""
    tokens = tokenise(" ".join(stop_words()[language]))
    return np.unique(tokens.hashes[tokens.flags & HAS_LETTER > 0])


@cache
def _table() -> tuple[list[str], Array, Array]:
    """The languages, all their stop words' hashes, and for each of those a row of the lists that have it."""
    languages = list(stop_words())
    hashes = np.unique(np.concatenate([stop_hashes(language) for language in languages]))
    lists = np.zeros((len(hashes), len(languages)), np.bool_)
    for column, language in enumerate(languages):
        lists[hashes.searchsorted(stop_hashes(language)), column] = True
    return languages, hashes, lists
