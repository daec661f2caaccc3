"""The page that a link in wikitext names, by MediaWiki's rules for titles."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

import polars as pl

from ..namespaces import ARTICLE, CATEGORY, FILE, TEMPLATE, aliases, is_article

ENTITY = r"&#?[0-9A-Za-z]{1,32};"
# Dumps do not list the other wikis. Editors write their codes in lower case, and titles with a capital.
OTHER_LANGUAGE = r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):"

_DOTTED_I = ("tr", "az", "kaa")  # the languages in which the capital of i is İ
_DIRECTION_MARKS = r"[\u200e\u200f\u202a-\u202e]"
_SPACES = r"[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+"
_FORBIDDEN = r"[<>\[\]{}|\x00-\x1f\x7f\ufffd]|%[0-9A-Fa-f]{2}|&\w+;|~~~|(?:^|/)\.\.?(?:/|$)"
_NEVER_CAPITALISED = r"[\p{Georgian}ⅰ-ⅿⓐ-ⓩ]"
_LONGEST_TITLE = 255  # bytes


@dataclass(frozen=True, slots=True)
class Site:
    """What a dump's `siteinfo` says."""

    language: str | None
    namespaces: dict[int, str]  # local names
    case_sensitive: frozenset[int]  # namespaces whose titles keep a small first letter
    # By namespace, what finds a page whose title is in another script than the link.
    variants: Mapping[int, Callable[[pl.Series], pl.Series]] = field(default_factory=dict)

    def prefix(self, *namespaces: int) -> str:
        """A pattern for the names of some namespaces, with the colon."""
        names = [
            n for key in namespaces for n in (self.namespaces.get(key), *aliases(key, self.language)) if n
        ]
        spellings = ("[ _]+".join(map(re.escape, name.split())) for name in names)
        return f"(?i:{'|'.join(spellings)})[ _]*:"

    def articles(self, targets: pl.Series) -> pl.Series:
        """The article that each link target names; null for anything else."""
        names = _tidied(targets).str.strip_prefix(":").str.strip_chars_start("_")
        elsewhere = names.str.contains(
            f"^(?:{self.prefix(FILE, CATEGORY, *self.namespaces)}|{OTHER_LANGUAGE})"
        )
        return self._titles(names.set(elsewhere | ~is_article(names), None), ARTICLE)

    def categories(self, targets: pl.Series) -> pl.Series:
        """The category that each link target puts its page in; null for anything else."""
        names = _tidied(targets).str.extract(f"^{self.prefix(CATEGORY)}_?(.*)")
        return self._titles(names, CATEGORY)

    def templates(self, names: pl.Series) -> pl.Series:
        """The template that each name calls, with or without its prefix."""
        return self._titles(_tidied(names).str.replace(f"^{self.prefix(TEMPLATE)}_?", ""), TEMPLATE)

    def _titles(self, names: pl.Series, namespace: int) -> pl.Series:
        size = names.str.len_bytes()
        titles = names.set(names.str.contains(_FORBIDDEN) | (size == 0) | (size > _LONGEST_TITLE), None)
        if namespace not in self.case_sensitive:
            titles = _capitalised(titles.str.replace("^i", "İ") if self.language in _DOTTED_I else titles)
        return self.variants[namespace](titles) if namespace in self.variants else titles


def decoded(texts: pl.Series, escape: str, decode: Callable[[str], str]) -> pl.Series:
    """Replace the escapes that match a pattern. Python sees each distinct one only once."""
    found = texts.str.extract_all(escape).explode().drop_nulls().unique()
    if found.is_empty():
        return texts
    longest_first = sorted(found, key=len, reverse=True)
    return texts.str.replace_many(longest_first, list(map(decode, longest_first)), leftmost=True)


def _tidied(targets: pl.Series) -> pl.Series:
    # Most targets are plain words, in which only the spaces change.
    tidied = targets.str.replace_all(" ", "_", literal=True)
    unusual = tidied.str.contains(r"[^!-~]|[%&#]|__|^_|_$").arg_true()
    return tidied if unusual.is_empty() else tidied.scatter(unusual, _normalised(targets.gather(unusual)))


def _normalised(targets: pl.Series) -> pl.Series:
    names = decoded(decoded(targets, "(?:%[0-9A-Fa-f]{2})+", unquote), ENTITY, html.unescape)
    names = names.str.normalize("NFC").str.replace_all(f"(?s)#.*|{_DIRECTION_MARKS}", "")
    return names.str.replace_all(_SPACES, "_").str.strip_chars("_")


def _capitalised(titles: pl.Series) -> pl.Series:
    first = titles.str.head(1)
    capital = first.str.to_uppercase()
    kept = (capital.str.len_chars() > 1) | first.str.contains(_NEVER_CAPITALISED)  # ß does not become SS
    return first.zip_with(kept, capital) + titles.str.slice(1)
