"""How wikis mark disambiguation pages and hidden categories.

The magic words are mostly left to templates, so the usual templates of the large wikis count too.
Words are set apart by spaces, and `_` stands for a space within one.
"""

import polars as pl

_ON_MANY_WIKIS = "disambig disambiguation"
# By language, since one wiki's mark can be another's footnote.
_DISAMBIGUATION_TEMPLATES = {
    "ar": "توضيح", "ca": "desambiguació", "cs": "rozcestník", "da": "flertydig", "de": "begriffsklärung",
    "es": "desambiguación", "fa": "ابهام\u200cزدایی", "fi": "täsmennyssivu", "he": "פירושונים",
    "it": "disambigua", "ja": "aimai 曖昧さ回避", "ko": "동음이의", "nl": "dp dpintro", "no": "peker",
    "pl": "ujednoznacznienie", "pt": "desambiguação desambig", "ro": "dezambiguizare", "tr": "anlam_ayrımı",
    "ru": "неоднозначность многозначность", "sv": "förgrening gren", "uk": "неоднозначність",
    "vi": "trang_định_hướng", "zh": "消歧义 消歧義", "hu": "egyért",
    "fr": "homonymie patronymie toponymie homonymie_(?:de|d'|édifice)[^{}|]*",
    "en": """disamb dab geodis hndis numberdis mil-unit-dis disambiguation_cleanup
        (?:human_name|place_name|number|letter.number_combination|school|airport|hospital)_disambiguation
        (?:road|station|genus|species_latin_name|mathematical|call_sign|chinese_title)_disambiguation""",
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


def is_disambiguation(language: str | None) -> pl.Expr:
    """From the columns `page` and `wikitext`."""
    templates = f"{_ON_MANY_WIKIS} {_DISAMBIGUATION_TEMPLATES.get(language or 'en', '')}"
    qualified = pl.col("page").str.contains(rf"(?i)_\((?:{'|'.join(_QUALIFIERS.split())})\)$")
    return qualified | pl.col("wikitext").str.contains(f"__DISAMBIG__|{_uses(templates)}")


def is_hidden_category() -> pl.Expr:
    """From the column `wikitext`."""
    return pl.col("wikitext").str.contains(rf"__HIDDENCAT__|{_uses(_HIDING_TEMPLATES)}|\|\s*hidden\s*=\s*yes")
