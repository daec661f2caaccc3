"""The words of templates that stand in a sentence, such as {{lang|fr|bonjour}} and {{convert|5|km}}."""

import re
from collections.abc import Callable
from functools import cache

import polars as pl

from .wikitext_titles import decoded

Wording = Callable[[list[str]], str]  # from a template's unnamed arguments, of which there is at least one

_INNERMOST = re.compile(r"\{\{([^{}]*)\}\}")
_ARGUMENT = re.compile(r"\|((?:[^|\[]+|\[\[[^\[\]]*\]\]|\[)*)")
_NAMED = re.compile(r"([\w\s-]+)=(.*)", re.DOTALL)
_STANDS_FOR_A_NUMBER = {"text": "9", "texte": "9"}  # the words, which come last


def in_braces(depth: int) -> str:
    """A pattern for balanced braces. With a limit on their depth, one pass finds them."""
    return rf"\{{(?:[^{{}}]|{in_braces(depth - 1)})*\}}" if depth else r"\{[^{}]*\}"


def _first(arguments: list[str]) -> str:
    return arguments[0]


def _after_language(arguments: list[str]) -> str:
    return arguments[-1] if len(arguments) > 1 else ""


def _glossed(arguments: list[str]) -> str:
    first, *others = list(filter(None, arguments[:3])) or [""]
    return f"{first} ({', '.join(others)})" if others else first


def _measure(arguments: list[str]) -> str:
    """Numbers, each with its unit or the word that makes a range. What to convert them to is left out."""
    end = 2
    while end + 1 < len(arguments) and re.match(r"[-−+]?[\d.]", arguments[end]):
        end += 2
    return " ".join(arguments[:end]).replace("(-)", "")


def _ship(prefix: str) -> Wording:
    return lambda arguments: f"{prefix} {arguments[0]}"


# Patterns for names, in lower case. Wikis take these over from the English one.
_ON_MANY_WIKIS: dict[str, Wording] = {
    "lang|langx|transl|transliteration|script": _after_language,
    "lang-[a-z-]+|nowrap|nobr|nobreak|small|smaller|big|sc|smallcaps|em|strong|abbr|tooltip|mvar": _first,
    "ill|interlanguage link|interlanguage link multi|link-[a-z]{2}": _first,
    "nihongo[23]?|nihongo foot": _glossed,
    "convert|cvt": _measure,
    "frac|sfrac": lambda parts: " ".join([*parts[:-2], "/".join(["1", *parts][-2:])]),
    "circa": lambda arguments: f"c. {arguments[0]}",
    "snd|spnd|spaced ndash|spaced en dash": lambda _: " – ",
    "ndash": lambda _: "–",
    "mdash": lambda _: "—",
    "'": lambda _: "&#39;",
    "'s": lambda _: "&#39;s",
    **{prefix.lower(): _ship(prefix) for prefix in ("USS", "HMS", "HMAS", "SMS", "RMS")},
}
_BY_LANGUAGE: dict[str | None, dict[str, Wording]] = {
    "en": {"val": _first, "chem": "".join, "ship": lambda arguments: " ".join(arguments[:2])},
    "de": {"(?-i:[a-z]{2}S)": _first},
    "es": {"esd|versalita": _first, "unidad": " ".join},
    "fr": {
        "langue|citation étrangère": _after_language,
        "citation|guil|incise|lien|grec ancien|abréviation|abréviation discrète|petites capitales": _first,
        "japonais": _glossed,
        "-?s-?|siècle": lambda arguments: f"{arguments[0]}{''.join(arguments[1:2]) or 'e'} siècle",
        "s mini-?": lambda arguments: "".join(arguments[:2]),
        "unité|unité/2|nombre|nau": " ".join,
        "date|date-|date sport": lambda arguments: " ".join(arguments[:3]),
    },
    "ja": {"仮リンク": _first},
    "ru": {"нп[1-5]|не переведено [1-5]": _first},
}
# These show their own name, in finer type.
_AS_NAMED: dict[str | None, str] = {
    "fr": "(?-i:(?:[0-9]+|[IVX]+)(?:e|er|re)(?: siècle)?|[IVX]{2,}|er?|re|Mgr|Mme|Dr)"
}


def with_words(wikitext: pl.Series, language: str | None) -> pl.Series:
    """Put their words in the place of the templates that are known to show some."""
    names = "|".join(filter(None, [*_wordings(language), _AS_NAMED.get(language)])).replace(" ", "[ _]")
    rest = rf"(?:[^{{}}]|{in_braces(5)})*"
    template = rf"\{{\{{ *(?:(?i:{names})\s*(?:\|{rest})?|(?i:formatnum):{rest})\}}\}}"

    def words(text: str) -> str:
        count = 1
        while count:
            text, count = _INNERMOST.subn(lambda found: _shown(found[1], language), text)
        return text

    return decoded(wikitext, template, words)


def _wordings(language: str | None) -> dict[str, Wording]:
    return _ON_MANY_WIKIS | _BY_LANGUAGE.get(language or "en", {})


@cache
def _names(language: str | None) -> tuple[re.Pattern[str], list[Wording]]:
    """A pattern with a group for each wording."""
    wordings = _wordings(language)
    return re.compile("|".join(f"({names})" for names in wordings), re.IGNORECASE), list(wordings.values())


def _shown(call: str, language: str | None) -> str:
    name = call.partition("|")[0].replace("_", " ").strip()
    if name.lower().startswith("formatnum:"):
        return name.partition(":")[2]
    if language in _AS_NAMED and re.fullmatch(_AS_NAMED[language], name):
        return name
    names, wordings = _names(language)
    known = names.fullmatch(name)
    return wordings[known.lastindex - 1](_arguments(call)).strip("\n") if known and known.lastindex else ""


def _arguments(call: str) -> list[str]:
    """The unnamed and the numbered ones, in order."""
    numbered, unnamed = {}, 0
    for argument in _ARGUMENT.findall(call):
        if not (named := _NAMED.match(argument)):
            unnamed += 1
            numbered[unnamed] = argument
        elif re.fullmatch("[1-9]", key := _STANDS_FOR_A_NUMBER.get(named[1].strip(), named[1].strip())):
            numbered[int(key)] = named[2]
    return [numbered[number].strip() for number in sorted(numbered)] or [""]
