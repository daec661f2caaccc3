"""What French phrases need beyond tags and stop words."""

import re

_JOINTS = frozenset(["de", "d'", "d’"])
_SUBJECTS = "je j' tu il elle on nous vous ils elles qui ne n' se s' me m' y"  # and what stands after them
_AUXILIARIES = "a ont avait avaient est sont était étaient fut furent sera seront été être avoir peut doit"
_ADVERBS = "puis donc alors également très plus pas"
_BEFORE_PREDICATES = frozenset(f"{_SUBJECTS} {_AUXILIARIES} {_ADVERBS}".split())
_ARTICLES = "le la les l' un une"  # "du" and "des" follow nouns too
_DETERMINERS = frozenset(f"{_ARTICLES} ce cet cette ces son sa ses leur leurs".split())
_GRAMMATICAL = re.compile(r".*'|-.*|aujourd'hui", re.IGNORECASE)  # "lorsqu'", and the "-il" of "dit-il"
_VERB_OR_ADVERB = re.compile(r".+(aient|èrent|[ei]ront|[ei]rait|issait|issent|aît|(ive|elle|ale|ique)ment)")


def joints(tokens: list[str]) -> list[int]:
    """Where "de" stands, which with no article after it makes compounds: "système d'exploitation"."""
    return [at for at, token in enumerate(tokens) if token in _JOINTS]


def not_nominal(tokens: list[str]) -> list[int]:
    """Where a word's ending or its neighbours show, with no tagger, that it is in no noun phrase."""
    plain = ["", *(token.replace("’", "'") for token in tokens), ""]
    return [
        at
        for at, (before, word, after) in enumerate(zip(plain, plain[1:], plain[2:], strict=False))
        if _GRAMMATICAL.fullmatch(word) or (word.islower() and _is_predicate(before.lower(), word, after))
    ]


def _is_predicate(before: str, word: str, after: str) -> bool:
    if before in _DETERMINERS:
        return False
    # An adjective would agree with a plural before it, so "élèves lisent" ends in a verb.
    if word.endswith("ent") and before.endswith(("s", "aux")) and before not in ("dans", "sans", "sous"):
        return True
    return before in _BEFORE_PREDICATES or after in _DETERMINERS or bool(_VERB_OR_ADVERB.fullmatch(word))
