"""MediaWiki's namespaces, and how to tell an article by its title alone.

A colon proves nothing (StarCraft_II:_Wings_of_Liberty), so only known prefixes count. These lists
matter only where the dumps do not list their pages, or with `partial=True`.
"""

import polars as pl

from ..names.titles import CONCEPT_MARK

ARTICLE, FILE, TEMPLATE, CATEGORY = 0, 6, 10, 14

# Dumps list one name for each namespace. Links may use these too, by the wiki's language.
_CHINESE = {
    FILE: "文件 檔案 档案 图像 圖像 图片 圖片",
    TEMPLATE: "模板 样板 樣板 T",
    CATEGORY: "分类 分類 CAT",
}
_RUSSIAN = {FILE: "Файл Изображение", TEMPLATE: "Шаблон Ш", CATEGORY: "Категория К"}
_ALIASES = {
    **dict.fromkeys(["zh", "zh-yue", "zh-classical", "zh-min-nan", "gan", "wuu", "hak", "cdo"], _CHINESE),
    **dict.fromkeys(["ru", "ba", "ce", "cv", "myv", "os", "sah", "tt", "udm"], _RUSSIAN),
    "as": {CATEGORY: "CAT"},
    "de": {FILE: "Bild"},
    "es": {FILE: "Imagen"},
    "it": {FILE: "Immagine"},
    "ja": {FILE: "ファイル 画像", TEMPLATE: "テンプレート", CATEGORY: "カテゴリ"},
    "kk": {CATEGORY: "Санат Sanat"},
    "ko": {FILE: "파일 그림", CATEGORY: "분류"},
    "nl": {FILE: "Afbeelding"},
    "pl": {FILE: "Grafika"},
    "pt": {FILE: "Imagem Arquivo Ficheiro"},
    "sr": {FILE: "Датотека Datoteka Слика Slika", CATEGORY: "Категорија Kategorija"},
    "sh": {FILE: "Датотека Datoteka Слика Slika", CATEGORY: "Категорија Kategorija"},
    "uk": {FILE: "Зображення Изображение", CATEGORY: "Категория"},
}
_ON_EVERY_WIKI = {FILE: "File Image", TEMPLATE: "Template", CATEGORY: "Category"}

_NAMESPACES = """
    media special talk user wikipedia wp project file image mediawiki template help category portal draft
    timedtext module book gadget mos
    spécial discussion utilisateur wikipédia fichier modèle aide catégorie portail projet référence
    spezial diskussion benutzer datei bild vorlage hilfe kategorie
    especial discusión usuario archivo imagen plantilla ayuda categoría wikiproyecto
    speciale discussione utente immagine aiuto categoria portale progetto
    usuário ficheiro arquivo imagem predefinição ajuda
    gebruiker bestand afbeelding sjabloon categorie portaal
    wikipedysta plik grafika szablon pomoc kategoria användare fil mall kategori
    soubor šablona fitxer fájl sablon kategória tiedosto malline luokka dosya şablon berkas templat
    thể_loại tập_tin bản_mẫu kategorija datoteka predloga predložak kategorio dosiero ŝablono
    fişier fișier skabelon kategooria pilt fitxategi txantiloi súbor šablóna
    категорија датотека катэгорыя קטגוריה קובץ תבנית رده پرونده الگو श्रेणी चित्र साँचा หมวดหมู่ ไฟล์ แม่แบบ
    участник википедия файл изображение шаблон категория портал категорія
    αρχείο πρότυπο κατηγορία ملف قالب تصنيف ファイル 画像 カテゴリ 파일 틀 분류 文件 模板 分类 分類
"""
_OTHER_WIKIS = """
    w wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage
    c commons m meta mw d wikidata species wikispecies wmf foundation doi simple
    ar bg ca cs da de el en eo es et eu fa fi fr he hi hr hu id it ja ko la lt lv ms nl nn no pl pt ro ru
    sk sl sr sv th tr uk vi zh
"""


def aliases(namespace: int, language: str | None) -> list[str]:
    """The names of a namespace that a dump's header may leave out."""
    local = _ALIASES.get(language or "", {})
    return f"{_ON_EVERY_WIKI.get(namespace, '')} {local.get(namespace, '')}".split()


def is_article(titles: pl.Series) -> pl.Series:
    """Intermediate nodes (Page__2) are no articles either: no title has two underscores in a row."""
    namespace = rf"(?:{'|'.join(_NAMESPACES.split())})(?:_talk)?:"
    # Articles such as V:_The_Final_Battle have a space after the colon; links to other wikis do not.
    other_wiki = rf"(?:{'|'.join(_OTHER_WIKIS.split())}):(?:[^_]|$)"
    suspects = (titles.str.contains(":|__") & ~titles.str.starts_with(CONCEPT_MARK)).arg_true()
    others = titles.gather(suspects).str.contains(f"(?i)^:?(?:{namespace}|{other_wiki})|__")
    return pl.repeat(True, titles.len(), eager=True).scatter(suspects, ~others)
