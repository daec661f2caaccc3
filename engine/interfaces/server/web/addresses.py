"""The address of a view holds all its state, so that reload, Back and a shared link show the same."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlencode

Pair = tuple[str, str]

FILTERS = ("entity", "type", "category", "where", "cluster")
# A text is in the address itself, held by the server, one of the examples, or a stored document.
SOURCES = ("", "held", "example", "id")
_PASSING = ("page", "download")  # which a change of the view drops


def source_names(field: str) -> tuple[str, ...]:
    """The parameters that may give a form's text: `text`, `held` and so on, or `a`, `a_held` and so on."""
    return tuple(field if not kind else kind if field == "text" else f"{field}_{kind}" for kind in SOURCES)


@dataclass(frozen=True, slots=True)
class Addresses:
    """Where the visitor is. Addresses are relative, so the page works under any path of a proxy."""

    path: str
    query: tuple[Pair, ...]
    token: str | None = field(default=None, repr=False)  # which every link passes on
    has_corpus: bool = False

    def get(self, name: str, default: str = "") -> str:
        return next(iter(self.all(name)), default)

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(value for _, value in self.only(name))

    def only(self, *names: str) -> tuple[Pair, ...]:
        return tuple(pair for pair in self.query if pair[0] in names)

    @property
    def filters(self) -> tuple[Pair, ...]:
        return self.only(*FILTERS)

    def source(self, field: str = "text", under: str = "") -> tuple[Pair, ...]:
        """What gives a field's text, to pass on `under` the name of another."""
        renamed = dict(zip(source_names(field), source_names(under or field), strict=True))
        return tuple((renamed[name], value) for name, value in self.only(*renamed))

    def to(self, path: str, pairs: Iterable[Pair] = (), **more: object) -> str:
        given = [
            *pairs,
            *(
                (name, str(value))
                for name, value in {**more, "token": self.token}.items()
                if value is not None
            ),
        ]
        query = urlencode(list(dict.fromkeys(given)), errors="surrogatepass")
        return (path or "./") + ("?" + query if query else "")

    def changed(self, **values: object) -> str:
        """This view with other values. None takes a parameter away."""
        return self.to(
            self.path, (pair for pair in self.query if pair[0] not in (*values, *_PASSING)), **values
        )

    def narrowed(self, name: str, value: object) -> str:
        return self.to(self.path, (*self.without(), (name, str(value))))

    def without(self, *pairs: Pair) -> tuple[Pair, ...]:
        return tuple(pair for pair in self.query if pair not in pairs and pair[0] not in _PASSING)

    # What the shared templates link to.

    def entity(self, title: str) -> str:
        return self.to("entity", entity=title)

    def document(self, name: object, start: int | None = None, end: int | None = None) -> str:
        return self.to("entities", id=name, start=start, end=end)

    def cluster(self, number: int) -> str:
        return self.to("search", (pair for pair in self.filters if pair[0] != "cluster"), cluster=number)

    def mentioning(self, name: str) -> str:
        return self.narrowed("entity", name) if self.path == "search" else self.entity(name)

    def where(self, name: str, value: str) -> str:
        condition = f"{name}= {value}" if str(value).startswith("=") else f"{name}={value}"
        if self.path in ("search", "collection"):
            return self.narrowed("where", condition)
        return self.to("search", where=condition)
