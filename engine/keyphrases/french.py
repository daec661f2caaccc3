"""What French phrases need beyond tags and stop words."""

import re
from itertools import pairwise

_JOINTS = frozenset(["de", "d'", "d’"])
_SUBJECTS = "je j' tu il elle on nous vous ils elles qui"
_CLITICS = "ne n' se s' me m' y"
_AUXILIARIES = (
    "a ont avait avaient est sont était étaient fut furent sera seront été être avoir peut peuvent doit"
)
_BEFORE_PREDICATES = frozenset(f"{_SUBJECTS} {_CLITICS} {_AUXILIARIES}".split())
_ELIDED = re.compile(r".*'|-.*")  # "lorsqu'", and the "-il" of "dit-il"
_CONJUGATED = re.compile(
    r".+(aient|èrent|[ei]ront|[ei]rait|issait|issent)|.{3,}(ivement|ellement|alement|quement)"
)


def joints(tokens: list[str]) -> list[int]:
    """Where "de" stands, which with no article after it makes compounds: "système d'exploitation"."""
    return [at for at, token in enumerate(tokens) if token in _JOINTS]


def not_nominal(tokens: list[str]) -> list[int]:
    """Where a word's ending, or the word before it, shows with no tagger that it is in no noun phrase."""
    plain = ["", *(token.replace("’", "'") for token in tokens)]
    return [
        at
        for at, (before, word) in enumerate(pairwise(plain))
        if _ELIDED.fullmatch(word) or (word.islower() and _is_predicate(before.lower(), word))
    ]


def _is_predicate(before: str, word: str) -> bool:
    # An adjective would agree with a plural before it, so "élèves lisent" ends in a verb.
    after_plural = (
        word.endswith("ent") and before.endswith(("s", "aux")) and before not in ("dans", "sans", "sous")
    )
    return after_plural or before in _BEFORE_PREDICATES or bool(_CONJUGATED.fullmatch(word))
