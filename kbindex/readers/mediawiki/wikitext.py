"""Links and running text from wikitext, a whole column of pages at a time. Few templates are expanded."""

import html

import polars as pl

from ..namespaces import CATEGORY, FILE
from .wikitext_templates import in_braces, with_words
from .wikitext_titles import ENTITY, OTHER_LANGUAGE, Site, decoded
from .wikitext_variants import without_conversion_rules

LINK = r"\[\[[^\[\]]+\]\]\p{Ll}*"  # with its trail, as in [[cat]]s

_COMMENT = r"(?s:<!--.*?(?:-->|\z))"
_UNPARSED = "nowiki pre math chem source syntaxhighlight score includeonly templatedata"
_ASIDES = "ref gallery imagemap timeline mapframe table"
_MARK = "\0"  # which XML cannot hold
_TEMPLATE_OR_TABLE = rf"\{{(?:{in_braces(50)}|\|)(?:[^{{}}]|{in_braces(50)})*\}}"
# What is left of a table that a template opens or closes. A cell may run on over several lines.
_TABLE_ROWS = r"\n(?: *!.*\n)*(?: *\|\}|(?:[ :]*\{| *)\|.*(?:\n[^\s=|].*)*)"
# Dumps leave out the aliases of the file namespace, so a file is also known by its ending.
_ANY_FILE = r"[^\[\]|:]+:[^\[\]|]+\.(?i:jpe?g|png|svg|gif|tiff?|og[gv]|webm)\s*\|"
_CAPTION = r"(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*"
_BREAK = r"(?i)</?(?:br|p|div|li|blockquote)(?:[\s/][^<>]*)?>"
_STYLE = r"</?[a-zA-Z][^<>]*>|''+"
_LINK_MARKUP = r"\[\[(?:[^\[\]|]*\||:)?|\]\]"
_WEB_LINK = r"\[https?://[^\s\]<]*(?:<[^\s\[\]]*)?([^\[\]\n]*)\]|https?://[^\s<]*"


def parsed_part(wikitext: pl.Series, site: Site) -> pl.Series:
    """Without comments, and the elements within which brackets make no link."""
    return without_conversion_rules(_without_elements(wikitext, _UNPARSED, _COMMENT), site.language)


def transcluded_part(wikitext: pl.Series) -> pl.Series:
    """What a template's page puts on the pages that use it."""
    only = wikitext.str.extract_all("(?s)<onlyinclude>.*?(?:</onlyinclude>|\\z)").list.join("")
    shown = _without_elements(only.zip_with(only != "", wikitext), "nowiki pre", _COMMENT)
    return shown.str.replace_all(r"(?is)<noinclude>.*?(?:</noinclude>|\z)", "")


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


def anchor_texts(shown: pl.Series, site: Site) -> pl.Series:
    """What readers see of each link; null if that is nothing, or comes from an unknown template."""
    texts = _without_style(with_words(shown, site.language).str.replace_all(_BREAK, " "))
    texts = texts.str.replace_all(r"\s\s+|[\s&&[^ ]]", " ").str.strip_chars()
    return texts.set(texts.str.contains(r"\{\{|^$"), None)


def running_text(wikitext: pl.Series, site: Site) -> pl.Series:
    """Paragraphs, headings and list items, with an empty line between them."""
    # A link with a label, such as [[doi:10.1/2|a study]], is none to the page in another language.
    other_language = rf"{OTHER_LANGUAGE}[^\[\]|]*"
    not_in_line = rf"\[\[ *(?:(?:{site.prefix(FILE, CATEGORY)}|{_ANY_FILE}){_CAPTION}|{other_language})\]\]"
    text = (
        with_words(_without_elements(wikitext, _ASIDES), site.language)
        .str.replace_all(_TEMPLATE_OR_TABLE, " ")
        .str.replace_all(_TABLE_ROWS, "\n")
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
