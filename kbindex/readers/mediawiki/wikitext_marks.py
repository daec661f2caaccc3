"""How wikis mark disambiguation pages and hidden categories.

The magic words are mostly left to templates, which a dump may lack, so the usual templates of the
large wikis count too.
Words are set apart by spaces, and `_` stands for a space within one.
"""

import polars as pl

from .wikitext import transcluded_part
from .wikitext_templates import in_braces
from .wikitext_titles import Site

_MAGIC_WORD = "__DISAMBIG__"
_CALL = r"\{\{[^{}|<#]+"
# What a template does only for some value of an argument, it does not do on every page.
_PART = rf"(?:[^{{}}|]|{in_braces(9)})*"
_ARGUMENT_TEST = r"\s*(?:\{\{lc:\s*)?\{\{\{[^{}]*\}\}\}(?:\}\})?\s*\|"
_BRANCHES = {"if": _PART, "ifeq": rf"{_PART}\|{_PART}", "switch": rf"{_PART}(?:\|{_PART})*"}
_CONDITIONAL = "|".join(rf"\{{\{{\s*#{test}:{_ARGUMENT_TEST}{branch}" for test, branch in _BRANCHES.items())

_ON_MANY_WIKIS = "disambig disambiguation"
# By language, since one wiki's mark can be another's footnote.
_DISAMBIGUATION_TEMPLATES = {
    "ar": "توضيح", "ca": "desambiguació", "cs": "rozcestník", "da": "flertydig", "de": "begriffsklärung",
    "es": "desambiguación", "fa": "ابهام\u200cزدایی", "fi": "täsmennyssivu", "he": "פירושונים",
    "it": "disambigua", "ja": "aimai 曖昧さ回避", "ko": "동음이의", "nl": "dp dpintro", "no": "peker",
    "pl": "ujednoznacznienie", "pt": "desambiguação desambig", "ro": "dezambiguizare", "tr": "anlam_ayrımı",
    "ru": "неоднозначность многозначность", "sv": "förgrening gren", "uk": "неоднозначність",
    "vi": "trang_định_hướng", "zh": "消歧义 消歧義", "hu": "egyért",
    # "Films homonymes" marks such a page, but "Voir homonymes" only points to one.
    "fr": """(?:homonymie|patronymie|paronymie)(?:_[^{}|]*)? toponymie patronyme(?:_\\w+)? isomérie sigle
        sigle_\\d_(?:lettres?|caractères) internationalisation bandeau_standard_pour_page_d.homonymie
        \\w+[sx](?:_\\w+)?_homonymes""",
    "en": """disamb dab geodis hndis numberdis mil-unit-dis (?:disambiguation|disambig|hndis|geodis).cleanup
        (?:human_name|place_name|number|letter.number_combination|school|airport|hospital)_disambiguation
        (?:road|station|genus|species_latin_name|mathematical|call_sign|chinese_title)_disambiguation
        (?:biology|caselaw|music|synagogue|taxonomy|taxonomic_authority|military_unit)_disambiguation
        (?:species_latin_name_abbreviation|opus_number|phonetics)_disambiguation""",
}  # fmt: skip
_QUALIFIERS = """
    disambiguation homonymie begriffsklärung desambiguación desambiguação desambiguació disambigua
    doorverwijspagina ujednoznacznienie olika_betydelser flertydig andre_betydninger täsmennyssivu rozcestník
    egyértelműsítő_lap dezambiguizare anlam_ayrımı disambiguasi định_hướng значения значення αποσαφήνιση
    פירושונים توضيح 曖昧さ回避 동음이의 消歧义 消歧義
"""
_HIDING_TEMPLATES = """
    hidden_category hiddencat tracking_category monthly_clean.?up_category catégorie_cachée
    categoría_oculta categoria_oculta categoria_nascosta скрытая_категория
"""


def _uses(templates: str) -> str:
    names = "|".join(templates.split()).replace("_", "[ _]")
    return rf"\{{\{{\s*(?i:(?:template:)?(?:{names}))\s*[|}}]"


def _calls(pages: pl.DataFrame, site: Site) -> pl.DataFrame:
    """`page` and `used`, for each template in a column `wikitext`."""
    calls = pages.select("page", used=pl.col("wikitext").str.extract_all(_CALL)).explode("used").drop_nulls()
    return calls.with_columns(site.templates(calls["used"].str.slice(2).str.strip_chars())).drop_nulls()


def transclusions(templates: pl.DataFrame, site: Site) -> pl.DataFrame:
    """Each template's `page`, and what it has `used`: a template, its redirect's target or the magic word."""
    text = transcluded_part(templates["wikitext"]).str.replace_all(_CONDITIONAL, "")
    pages = templates.with_columns(text, page=site.templates(templates["page"]))
    magic = pages.filter(text.str.contains(_MAGIC_WORD)).select("page", used=pl.lit(_MAGIC_WORD))
    redirects = pages.select("page", used=site.templates(pages["redirect"]))
    return pl.concat([magic, redirects, _calls(pages, site)]).drop_nulls().unique()


def disambiguation_templates(uses: pl.DataFrame) -> list[str]:
    """Those that come to the magic word, through any number of others."""
    found: set[str] = set()
    latest = {_MAGIC_WORD}
    while latest := set(uses.filter(pl.col("used").is_in(list(latest)))["page"]) - found:
        found |= latest
    return sorted(found)


def is_disambiguation(pages: pl.DataFrame, site: Site, own_templates: list[str]) -> pl.Series:
    """From the columns `page` and `wikitext`."""
    templates = f"{_ON_MANY_WIKIS} {_DISAMBIGUATION_TEMPLATES.get(site.language or 'en', '')}"
    qualified = pl.col("page").str.contains(rf"(?i)_\((?:{'|'.join(_QUALIFIERS.split())})\)$")
    marked = qualified | pl.col("wikitext").str.contains(f"{_MAGIC_WORD}|{_uses(templates)}")
    if own_templates:
        users = _calls(pages, site).filter(pl.col("used").is_in(own_templates))["page"]
        marked |= pl.col("page").is_in(users.to_list())
    return pages.select(marked).to_series()


def is_hidden_category() -> pl.Expr:
    """From the column `wikitext`."""
    return pl.col("wikitext").str.contains(rf"__HIDDENCAT__|{_uses(_HIDING_TEMPLATES)}|\|\s*hidden\s*=\s*yes")
