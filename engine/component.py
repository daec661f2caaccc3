"""The spaCy factory. Every spaCy program imports this module, so it imports nothing of ours until used."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc


@Language.factory(
    "kbindex",
    default_config={
        "index": None,
        "names": [],
        "block": [],
        "linker": None,
        "threshold": None,
        "types": [],
        "exclude_types": [],
        "method": None,
        "top": 10,
        "ents": "keep",
    },
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    index: str | None,
    names: list[str],
    block: list[str],
    linker: str | None,
    threshold: float | None,
    types: list[str],
    exclude_types: list[str],
    method: str | None,
    top: int,
    ents: str,
) -> Callable[[Doc], Doc]:
    from .annotator import Annotator

    annotator = Annotator(
        name, index, names, block, linker, threshold, types, exclude_types, method, top, ents
    )
    annotator.set_error_handler(nlp.default_error_handler)
    return annotator
