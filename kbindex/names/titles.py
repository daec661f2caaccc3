"""Page titles and their IRIs. A title is kept decoded, with underscores for spaces."""

import re
import unicodedata
from urllib.parse import unquote

ONTOLOGY = "http://dbpedia.org/ontology/"
ESCAPED_IN_IRIS = r'[\x00-\x1f\x7f-\x9f"#%<>?\[\\\]^`{|}]'
CONCEPT_MARK = "<"  # users' own concepts are keyed `<uri>`; no title holds it, and such keys sort together

_CATEGORY = {
    "ar": "تصنيف", "ca": "Categoria", "cs": "Kategorie", "de": "Kategorie", "el": "Κατηγορία",
    "es": "Categoría", "eu": "Kategoria", "fr": "Catégorie", "hu": "Kategória", "id": "Kategori",
    "it": "Categoria", "ko": "분류", "ltg": "Kategoreja", "nl": "Categorie", "pl": "Kategoria",
    "pt": "Categoria", "ru": "Категория", "sv": "Kategori", "tr": "Kategori", "uk": "Категорія",
}  # fmt: skip
_ESCAPED = re.compile(ESCAPED_IN_IRIS)
_URI = re.compile(r"<?((?:[a-z][a-z0-9+.-]*://|urn:|tag:|info:|doi:)[^<>]+)>?|<(\w+:[^<>]+)>", re.IGNORECASE)
_NOT_IN_URIS = re.compile(r'[\x00-\x20"{}|\\^`]')
_EDITION = re.compile(r"https?://(?:www\.|([\w-]+)\.(?:m\.)?)?(?:dbpedia|wikipedia)\.org/")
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


def without_qualifier(title: str) -> str:
    """Mercury for Mercury_(planet)."""
    return title.partition("_(")[0]


def as_uri(text: str) -> str | None:
    """The URI that a text is, with or without angle brackets."""
    uri = _URI.fullmatch(text.strip())
    return uri and _NOT_IN_URIS.sub(lambda match: f"%{ord(match[0]):02X}", uri[1] or uri[2])


def concept_key(uri: str) -> str:
    """What stands for a user's own concept among the titles."""
    return f"{CONCEPT_MARK}{uri}>"


def page_title(uri: str, language: str) -> str | None:
    """The title in a DBpedia or Wikipedia URL of the given language."""
    edition = _EDITION.match(uri)
    return title_of(uri) if edition and (edition[1] or "en") == language and _PAGE_URL.match(uri) else None


def in_language(tag: str, language: str) -> bool:
    """Untagged text suits every language, and every tag suits `xx`."""
    return not tag or language in ("xx", tag.lower(), tag.lower().partition("-")[0])
