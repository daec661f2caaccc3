"""The form that a word shares with its inflections.

Stems would join "university" to "universe", so these are dictionary forms. Labels are noun phrases:
where nouns change only in number, nothing else is undone, and "building" stays apart from "build".
"""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from .tokens import normalise

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy

NUMBER_ONLY = frozenset({"en", "fr", "es", "pt", "ca", "gl"})

# Plurals with a meaning of their own. In a longer label, such as "public goods", they inflect as usual.
_PLURALS_APART = {
    "en": "aids arms blues commons customs damages futures glasses goods greens humanities letters "
    "manners media mechanics minutes odds premises quarters securities shorts spectacles spirits statistics "
    "classics graphics ethics optics physics politics works",
    "de": "daten medien",
    "fr": "ciseaux échecs lunettes vacances",
}
_ENGLISH_PLURAL = re.compile(r"([^s]s|men|children|oxen|[ml]ice|geese|teeth|feet|ae|a|i|eaux)$")
_ENGLISH_VES = re.compile(r"(?:(lea|loa|shea|thie|hoo|cal|hal|el|wol|[chw]ar)|(^li|kni|wi))ves$")


@cache
def _lemmatiser() -> "DefaultStrategy":
    from simplemma.strategies import DefaultStrategy

    return DefaultStrategy(low_memory=True)


@cache
def has_lemmas(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES


def stands_apart(word: str, language: str) -> bool:
    """Whether a plural on its own means something else than its singular, as "goods" does."""
    return f" {unicodedata.normalize('NFC', word)} " in f" {_PLURALS_APART.get(language)} "


def lemma_of(word: str, language: str) -> str:
    """The dictionary form of a normalised word, itself normalised."""
    normalised, word = word, unicodedata.normalize("NFC", word)
    if len(word) < 3 or not word[0].isalpha():
        return normalised
    if language == "en":
        lemma = _english(word)
    elif language in NUMBER_ONLY:
        lemma = _romance(word, language)
    elif language == "de":
        lemma = _german(word)
    else:
        lemma = _look_up(word, language) or word
    return normalised if lemma == word else normalise(lemma)


def _look_up(word: str, language: str) -> str | None:
    return _lemmatiser().get_lemma(word, language)


def _english(word: str) -> str:
    if not _ENGLISH_PLURAL.search(word):
        return word
    if ves := _ENGLISH_VES.search(word):  # the dictionary takes "leaves" and "lives" for verbs
        return word[:-3] + ("f" if ves[1] else "fe")
    # The dictionary lacks coinages and trade names, whose plurals are regular.
    return _look_up(word, "en") or re.sub(r"(?<=x)es$|(?<=[cs]h)es$|(?<=\w\w[^sui])s$", "", word)


def _romance(word: str, language: str) -> str:
    lemma = _look_up(word, language) if word[-1] in "sx" else None
    if lemma is None or lemma.lower() == word:
        return word
    # The dictionary may give a verb or a masculine form, where only the plural ending should go.
    return word[:-1] if not word.startswith(lemma) and _look_up(word[:-1], language) else lemma


def _german(word: str) -> str:
    """Normalising has lost the capitals and the ß, which the dictionary needs."""
    for spelling in dict.fromkeys((word.replace("ss", "ß"), word)):
        lemma = _look_up(spelling, "de")
        if lemma and lemma.endswith("n"):  # perhaps a verb, so the noun comes first
            lemma = _look_up(spelling.capitalize(), "de")
        if lemma:
            return _look_up(lemma, "de") or lemma
    return word
