"""Links and running text from wikitext, a whole column of pages at a time. Templates are not expanded."""

import html

import polars as pl

from ..namespaces import CATEGORY, FILE
from .wikitext_titles import ENTITY, OTHER_LANGUAGE, Site, decoded


def _in_braces(depth: int) -> str:
    """A pattern for balanced braces. With a limit on their depth, one pass finds them."""
    return rf"\{{(?:[^{{}}]|{_in_braces(depth - 1)})*\}}" if depth else r"\{[^{}]*\}"


LINK = r"\[\[[^\[\]]+\]\]\p{Ll}*"  # with its trail, as in [[cat]]s

_COMMENT = r"(?s:<!--.*?(?:-->|\z))"
_UNPARSED = "nowiki pre math chem source syntaxhighlight score includeonly templatedata"
_ASIDES = "ref gallery imagemap timeline mapframe table"
_MARK = "\0"  # which XML cannot hold
_TEMPLATE_OR_TABLE = rf"\{{(?:{_in_braces(14)}|\|)(?:[^{{}}]|{_in_braces(14)})*\}}"
# Dumps leave out the aliases of the file namespace, so a file is also known by its ending.
_ANY_FILE = r"[^\[\]|:]+:[^\[\]|]+\.(?i:jpe?g|png|svg|gif|tiff?|og[gv]|webm)\s*\|"
_CAPTION = r"(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*"
_BREAK = r"(?i)</?(?:br|p|div|li|blockquote)(?:[\s/][^<>]*)?>"
_STYLE = r"</?[a-zA-Z][^<>]*>|''+"
_LINK_MARKUP = r"\[\[(?:[^\[\]|]*\||:)?|\]\]"
_WEB_LINK = r"\[https?://[^\s\]<]*(?:<[^\s\[\]]*)?([^\[\]\n]*)\]|https?://[^\s<]*"


def parsed_part(wikitext: pl.Series) -> pl.Series:
    """Without comments, and the elements within which brackets make no link."""
    return _without_elements(wikitext, _UNPARSED, _COMMENT)


def redirect_targets(wikitext: pl.Series) -> pl.Series:
    """For exports that other tools wrote, which may not mark their redirects."""
    return wikitext.str.extract(r"(?i)^\s*#REDIRECT\w*[\s:]*\[\[([^\[\]|]+)")


def links(pages: pl.DataFrame) -> pl.DataFrame:
    """`page`, `target` as it is written, and the `text` shown, for each link in a column `wikitext`."""
    found = pages.select("page", link=pl.col("wikitext").str.extract_all(LINK)).explode("link").drop_nulls()
    inside, trail = found["link"].str.strip_prefix("[[").str.splitn("]]", 2).struct.unnest()
    target, label = inside.str.splitn("|", 2).struct.unnest()
    shown = label.fill_null(target.str.strip_chars_start(" :")) + trail
    return found.select("page", target=target, text=shown)


def anchor_texts(shown: pl.Series) -> pl.Series:
    """What readers see of each link; null if that is nothing, or comes from a template."""
    texts = _without_style(shown.str.replace_all(_BREAK, " "))
    texts = texts.str.replace_all(r"\s\s+|[\s&&[^ ]]", " ").str.strip_chars()
    return texts.set(texts.str.contains(r"\{\{|^$"), None)


def running_text(wikitext: pl.Series, site: Site) -> pl.Series:
    """Paragraphs, headings and list items, with an empty line between them."""
    not_in_line = rf"\[\[ *(?:{site.prefix(FILE, CATEGORY)}|{OTHER_LANGUAGE}|{_ANY_FILE}){_CAPTION}\]\]"
    text = (
        _without_elements(wikitext, _ASIDES)
        .str.replace_all(_TEMPLATE_OR_TABLE, " ")
        .str.replace_all(not_in_line, "")
        .str.replace_all(rf"{_LINK_MARKUP}|__\p{{Lu}}[\p{{Lu}}_]*__", "")
        .str.replace_all(_WEB_LINK, "$1")
        .str.replace_all(r"(?m)==+ *$", "\n")
        .str.replace_all(r"(?:^|\n)(?:[*#:;]+|==+) *", "\n\n")
        .str.replace_all(_BREAK, "\n\n")
    )
    return _without_style(text).str.strip_chars()


def _without_elements(texts: pl.Series, names: str, *also: str) -> pl.Series:
    """Drop the elements of these names, and what `also` matches. A tag that is never closed is only text.

    To search on from each such tag would take quadratic time. So the first takes the rest of its page,
    and the few pages that thus lose their end are done again with those tags disguised.
    """
    elements = (rf"(?is:<{name}(?:\s[^<>]*[^<>/]|\s)?>.*?(?:</{name}\s*>|\z))" for name in names.split())
    pattern = "|".join((*also, *elements))
    kept = (texts + _MARK).str.replace_all(pattern, "")
    cut_short = (~kept.str.ends_with(_MARK)).arg_true()
    kept = kept.str.strip_suffix(_MARK)
    if cut_short.is_empty():
        return kept
    again = texts.gather(cut_short)
    for name in names.split():
        tail = again.str.replace(rf"(?is)^.*</{name}\s*>", "")
        again = again.str.strip_suffix(tail) + tail.str.replace_all(f"(?i)<({name})", f"<{_MARK}$1")
    return kept.scatter(cut_short, again.str.replace_all(pattern, "").str.replace_all(_MARK, ""))


def _without_style(texts: pl.Series) -> pl.Series:
    return decoded(texts.str.replace_all(_STYLE, ""), ENTITY, html.unescape)
