"""Page titles and their IRIs. A title is kept decoded, with underscores for spaces."""

import re
import unicodedata
from urllib.parse import unquote

ONTOLOGY = "http://dbpedia.org/ontology/"
ESCAPED_IN_IRIS = r'[\x00-\x1f\x7f-\x9f"#%<>?\[\\\]^`{|}]'

_CATEGORY = {
    "ar": "تصنيف", "ca": "Categoria", "cs": "Kategorie", "de": "Kategorie", "el": "Κατηγορία",
    "es": "Categoría", "eu": "Kategoria", "fr": "Catégorie", "hu": "Kategória", "id": "Kategori",
    "it": "Categoria", "ko": "분류", "nl": "Categorie", "pl": "Kategoria", "pt": "Categoria",
    "ru": "Категория", "sv": "Kategori", "tr": "Kategori", "uk": "Категорія",
}  # fmt: skip
_ESCAPED = re.compile(ESCAPED_IN_IRIS)
_PAGE_URL = re.compile(
    r"<?(?:(?:https?://)?(?:[\w-]+\.)*(?:dbpedia\.org/(?:resource|page)|wikipedia\.org/wiki)/|dbr:)([^#>]+).*"
)


def resource_prefix(language: str) -> str:
    """What the IRIs of a DBpedia language chapter begin with."""
    return "http://dbpedia.org/resource/" if language == "en" else f"http://{language}.dbpedia.org/resource/"


def category_prefix(language: str) -> str:
    """What the IRIs of a chapter's categories begin with."""
    return f"{resource_prefix(language)}{_CATEGORY.get(language, 'Category')}:"


def escape(title: str) -> str:
    """A title as it stands at the end of its IRI."""
    return _ESCAPED.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), title)


def title_of(name: str) -> str:
    """The title meant by a name as people give it: with spaces, percent-encoded, or as a URL."""
    name = name.strip()
    url = _PAGE_URL.fullmatch(name)
    title = unicodedata.normalize("NFC", unquote(url[1] if url else name))
    return re.sub(r"[\s_]+", "_", title).strip("_")
