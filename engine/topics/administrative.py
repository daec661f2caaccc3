"""Categories that serve a wiki's editors, told by their names, since DBpedia does not mark hidden ones."""

import re

# Each is matched against a name with an underscore added at either end, from the start of a word.
_ANY_LANGUAGE = r"""
    (Wikipedia|Wikipédia|Википедия|Portal|Portail|Portale|Projet|Template|Modèle|Vorlage|Help|Aide|User):
    Wiki[Pp]roje[ck]t Wikidata CS1_ ^Commons_ ^Webarchive_
"""
_BY_LANGUAGE = {
    "en": r"""
        ^(All_)?([Aa]rticles|[Pp]ages|[Rr]edirects|Templates)_(?!of_) ^Wikipedia(ns)?_(?!$) ^All_.*_articles_
        ^(Vital|Good|Featured|Spoken)_articles_ ^Featured_lists_ ^Use_(\w+_dates|\w+_English)_
        ^(Contents|Main_topic_classifications|Main_topic_articles|Fundamental_categories)_$
        (stubs|templates|redirects|[Dd]isambiguation_pages|task_force_articles|good_articles)_$
        ^[Cc]ategories_(by|named|for|requiring)_ \w+-(Class|importance)_.*articles_ ^Coordinates_(not_)?on_
        (articles|pages)_(with|without|needing|lacking|containing|using|that|missing|to_be)_
        ^(Short_description|Article_Feedback|Unreferenced)_
        (Hidden|[Tt]racking|Container|[Ee]ponymous|Stub|Parent|maintenance)_categories_$
        ^(Living|Possibly_living)_people_$ ^\d+s?(_BC)?_(births|deaths)_$ of_(birth|death)_(missing|unknown)_
    """,
    "fr": r"""
        ^(Article|Page|Palette)_(?!de_(presse|sport|la_|l')) ^Bon_article_ ^Catégorie_(cachée|racine|par)_
        [Éé]bauche_ ^Homonymie_ ^(Accueil|Espace_encyclopédique)_$ ^(Naissance|Décès)_(en|à|au|aux|dans)_
        ^Date_de_(naissance|décès)_
    """,
    "de": r"""
        ^(!Hauptkategorie|Sachsystematik|Begriffsklärung|Mann|Frau)_$ ^(Geboren|Gestorben)_ als_Thema_$
    """,
    "es": r"""
        ^(Artículos|Páginas|Plantillas|Wikiproyecto)[_:] ^(Hombres|Mujeres|Personas_vivas|Categorías)_$
        ^(Nacidos|Fallecidos)_en_
    """,
    "it": r"^(Voci|Pagine|Stub|Template|BioBot|Errori|Nati|Morti)_ ^(Persone_viventi|Enciclopedia)_$",
    "pt": r"^! ^(Predefinições|Esboços|Desambiguação)_ ^(Nascidos|Mortos)_em_ ^Pessoas_vivas_$",
    "ltg": r"^(Pamatkategorejis|Kategorejis|Vikipedeja)_",
    "nl": r"^(Alles|Doorverwijspagina)_$ ^Wikipedia_",
    "pl": r"^(Artykuły|Strony|Szablony|Zalążki|Urodzeni|Zmarli)_",
    "ru": r"^(Статьи|Страницы|Шаблоны|Незавершённые_статьи|Родившиеся|Умершие|Персоналии_по_алфавиту)_",
}


def administrative(language: str) -> re.Pattern[str]:
    """What to search `_Name_` for. Small wikis copy English names along with templates."""
    patterns = f"{_ANY_LANGUAGE} {_BY_LANGUAGE.get(language, _BY_LANGUAGE['en'])}".split()
    opening = "|".join(pattern[1:] for pattern in patterns if pattern.startswith("^"))
    anywhere = "|".join(pattern for pattern in patterns if not pattern.startswith("^"))
    return re.compile(f"_(?:(?<=^_)(?:{opening})|{anywhere})")
