"""A file's title, author and date, without what programs fill in when nobody has."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

from .package import Package

_LONGEST = 1000
_NO_TITLE = re.compile(
    r"""(?ix) \W* (?: (?:untitled|unbenannt|sans\ titre|sin\ t[ií]tulo)
                      (?:[ -]?(?:document|presentation|page))?
                    | no\ title | title | unknown | none | null | unspecified | anonymous
                    | (?:new\ |word\ |pdf\ )?do[ck]umento? | slide | folie | diapositiv[ae] | layout
                    | (?:powerpoint[ -])?pr[eéä]sentation(?:\ powerpoint)? | new\ page | no\ subject
                  )? [\W_]* (?:(?<=[^\W\d])[ -]?\d{1,2}\W*)?
        | microsoft\ (?:word|powerpoint|excel)\ -\ .*
        | (?:[a-z]:\\|\\\\|file:|about:).*
        | .*\.(?:docx?|dotx?|rtf|odt|pdf|pptx?|xlsx?|txt|html?
                |tex|dvi|e?ps|indd|qx[dp]|pmd|fm|cdr|tiff?|jpe?g)"""
)
_NO_AUTHOR = re.compile(
    r"""(?ix) [\W\d_]* (?: unknown(?:\ author)? | un-?named | anonymous | unspecified | none | null | author
                         | admin(?:istrat(?:or|eur|ador))? | owner | default | root | pc
                         | (?:(?:microsoft\ )?office\ |windows[ -])?(?:user|benutzer|utilisateur|usuario)
                         | python-(?:docx|pptx) | openpyxl | apache\ poi | phpword | pptxgenjs | calibre
                       )? [\W\d_]*"""
)
# The zeros of clocks, and the dates in the templates of python-docx and python-pptx and in ReportLab's.
_NO_DATE = re.compile(
    r"0|1601-01-01|1899-12-3|1904-01-01|19[78]0-01-01|1969-12-31|2000-01-01T00:00:00"
    r"|2013-12-23T23:15:00|2013-01-27T09:1[45]:"
)
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(?:(\d\d)(\d\d)(\d\d)?(Z|[+-]\d\d)?'?(\d\d)?)?")


def file_fields(titles: Iterable[str], authors: Iterable[str], dates: Iterable[str]) -> dict[str, Any]:
    """The first title and date that mean something. Several authors are a list."""
    named = list(dict.fromkeys(each for each in _tidy(authors) if not _NO_AUTHOR.fullmatch(each)))
    found = {
        "title": next((each for each in _tidy(titles) if not _NO_TITLE.fullmatch(each)), None),
        "author": named[0] if len(named) == 1 else named,
        "date": next((each for each in _tidy(dates) if _is_date(each)), None),
    }
    return {name: value for name, value in found.items() if value}


def _tidy(values: Iterable[str]) -> list[str]:
    spaced = (" ".join(value.replace("\0", "").replace("\ufeff", "").split()) for value in values)
    return [value for value in spaced if 0 < len(value) <= _LONGEST]


def _is_date(value: str) -> bool:
    return any(map(str.isdigit, value)) and not (value[4:5] == "-" and _NO_DATE.match(value))


def pdf_date(written: str) -> str:
    """Such as `D:20240309100000+01'00'` in ISO form, or nothing."""
    if found := _PDF_DATE.match(written.strip()):
        year, month, day, hour, minute, second, zone, zone_minutes = found.groups()
        iso = "-".join(filter(None, (year, month, day)))
        if hour:
            iso += f"T{hour}:{minute}:{second or '00'}"
            iso += zone or "" if zone in (None, "Z") else f"{zone}:{zone_minutes or '00'}"
        with suppress(ValueError):
            datetime.fromisoformat(iso if day else f"{year}-{month or '01'}-01")
            return iso
    return ""


def dublin_core_fields(about: Element | None) -> dict[str, Any]:
    """Office files, OpenDocument and EPUB all use these elements. The date is that of creation, if given."""

    def texts(*tags: str) -> list[str]:
        return [] if about is None else [each.text or "" for tag in tags for each in about.iter(tag)]

    # In OpenDocument, `creator` is whoever saved the file last.
    authors = texts("initial-creator") or texts("creator")
    return file_fields(texts("title"), authors, texts("created", "creation-date", "date", "modified"))


def package_fields(package: Package) -> dict[str, Any]:
    """Of an Office or OpenDocument file. Damaged properties do not cost it its text."""
    for name in (*package.linked("", "/core-properties").values(), "meta.xml"):
        with suppress(KeyError, ExpatError):
            return dublin_core_fields(package.xml(name))
    return {}
