"""Ways to make a loaded spaCy pipeline faster that change none of its tokens and tags.

Those for the vocabulary and the tokeniser matter most to a blank pipeline, where each saves about a sixth
of the time of keyphrase extraction.
"""

from collections.abc import Callable
from typing import Any

from spacy import util
from spacy.attrs import intify_attr  # type: ignore[import-not-found]
from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from thinc.api import Model, NumpyOps

from .lexemes import ATTRIBUTES


def take_shortcuts(nlp: Language) -> None:
    """The pipeline is then fit only for `Pipeline`."""
    _multiply_with_numpy(nlp)
    _describe_words_briefly(nlp)
    _leave_plain_words_whole(nlp)


def _multiply_with_numpy(nlp: Language) -> None:
    """Tagging is mostly matrix products, and with NumPy's BLAS it takes half as long as with spaCy's BLIS."""
    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if isinstance(model := getattr(component, "model", None), Model):
            for layer in model.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = ops


def _describe_words_briefly(nlp: Any) -> None:
    """spaCy works out many attributes of each new word. Leave it those that `flags_of` or a model reads."""
    read = {"LANG", *ATTRIBUTES, getattr(nlp.vocab.vectors, "attr", "ORTH")}
    for name, component in nlp.pipeline:
        if name not in ("tok2vec", "tagger"):  # any other may read any attribute
            return
        for layer in component.model.walk():
            read.update(layer.attrs.get("columns", ()))
    kept, getters = set(map(intify_attr, read)), nlp.vocab.lex_attr_getters
    nlp.vocab.lex_attr_getters = {attribute: getters[attribute] for attribute in kept & getters.keys()}


def _leave_plain_words_whole(nlp: Any) -> None:
    """None of spaCy's own English affixes is all letters, so most new words need no search for them."""
    old, usual = nlp.tokenizer, nlp.Defaults
    if nlp.lang != "en" or type(old) is not Tokenizer:
        return
    searches = {
        old.prefix_search: util.compile_prefix_regex(usual.prefixes),
        old.suffix_search: util.compile_suffix_regex(usual.suffixes),
        old.infix_finditer: util.compile_infix_regex(usual.infixes),
    }
    if [getattr(search, "__self__", None) for search in searches] == list(searches.values()):
        nlp.tokenizer = Tokenizer(
            nlp.vocab,
            old.rules,
            _unless_plain(old.prefix_search, None),
            _unless_plain(old.suffix_search, None),
            _unless_plain(old.infix_finditer, ()),
            old.token_match,
            old.url_match,
            old.faster_heuristics,
        )


def _unless_plain(search: Callable[[str], object], nothing: object) -> Callable[[str], object]:
    return lambda word: nothing if word.isascii() and word.isalpha() else search(word)
