"""The spaCy factory. Every spaCy program imports this module, so it loads only the options until used."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...options.text import KeyphraseOptions, LinkOptions

# None is an option's default, so a saved pipeline follows the defaults of the kbindex that loads it.
SETTINGS: dict[str, Any] = {
    "index": None,
    "names": [],
    "block": [],
    "ents": "keep",
    **{option.name: None for group in (LinkOptions, KeyphraseOptions) for option in group.public()},
}


def make_component(nlp: Language, name: str, **settings: Any) -> Callable[[Doc], Doc]:
    """The component that `nlp.add_pipe("kbindex", config=settings)` adds."""
    from .component import Annotator

    annotator = Annotator(name, settings)
    annotator.set_error_handler(nlp.default_error_handler)
    return annotator


# spaCy checks a config against the factory's signature.
make_component.__signature__ = Signature(  # type: ignore[attr-defined]
    [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in ("nlp", "name", *SETTINGS)]
)
Language.factory("kbindex", default_config=SETTINGS, assigns=["doc.spans"], func=make_component)
