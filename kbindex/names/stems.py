"""Snowball stems."""

import Stemmer


def stems_of(words: list[str], language: str) -> list[str]:
    """The stems of lower-case words, or the words themselves if Snowball lacks the language."""
    try:
        stemmer = Stemmer.Stemmer(language, 0)  # cheap to make, and threads must not share one
    except KeyError:
        return words
    stems: list[str] = stemmer.stemWords(words)
    return stems
