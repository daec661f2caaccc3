"""How an option is declared and checked. The command line, HTTP and spaCy all read these declarations."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ClassVar, Self, get_args, get_origin

from kbindex.errors import QueryError

DEFAULT_TOP = 10

_ACCEPTED: dict[type, tuple[type, str]] = {
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "a string"),
}


@dataclass(frozen=True)
class Option:
    """One option. Its name, type and default come from the field that it describes."""

    help: str
    choices: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None
    python_only: bool = False
    # For the command line:
    flag: str = ""  # if it is not the name
    metavar: str | None = None
    commas: bool = False  # several values may be joined by commas
    from_file: bool = False  # a value may be a file that lists values
    # Filled in from the field:
    name: str = ""
    kind: type = str
    many: bool = False
    default: Any = None

    @property
    def required(self) -> bool:
        return self.default is MISSING

    def checked(self, value: Any) -> Any:
        """The value in its usual form. Several values become a tuple, in the order of any choices."""
        if value is None and self.default is None:
            return None
        if not self.many:
            return self._checked_one(value)
        values = tuple(map(self._checked_one, [value] if isinstance(value, str) else value))
        return tuple(choice for choice in self.choices if choice in values) if self.choices else values

    def _checked_one(self, value: Any) -> Any:
        accepted, wanted = _ACCEPTED.get(self.kind, (object, ""))
        if self.choices and value not in self.choices:
            fix = f"choose from {', '.join(self.choices)}"
        elif not isinstance(value, accepted):
            fix = f"give {wanted}"
        elif self.most is not None and not self.least <= value <= self.most:  # type: ignore[operator]
            fix = f"give {wanted} from {self.least} to {self.most}"
        elif self.least is not None and not value >= self.least:  # type: ignore[operator]
            fix = f"give {self.least} or more"
        else:
            return value
        raise QueryError(f"`{self.name}=` cannot be {value!r}; {fix}")


def option(default: Any, help: str, **details: Any) -> Any:
    """Declare a field of `Options`, with any other field of `Option`. `MISSING` makes it required."""
    return field(default=default, metadata={"option": Option(help, **details)})


@dataclass(frozen=True)
class Options:
    """Each field is an `option`, or a group: other `Options`, which the interfaces lay out flat."""

    _declared: ClassVar[dict[type, tuple[Option, ...]]] = {}

    def __post_init__(self) -> None:
        for each in self._own():
            object.__setattr__(self, each.name, each.checked(getattr(self, each.name)))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Take the values of these options, and of their groups, from a mapping. None means the default."""
        own = {each.name: given[each.name] for each in cls._own() if given.get(each.name) is not None}
        return cls(**own, **{name: given.get(name) or group.of(given) for name, group in cls._groups()})

    @classmethod
    def public(cls) -> Iterator[Option]:
        """The options that the command line and HTTP offer."""
        yield from (each for each in cls._own() if not each.python_only)
        for _, group in cls._groups():
            yield from group.public()

    def keywords(self) -> dict[str, Any]:
        """The fields, as keyword arguments."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def _groups(cls) -> list[tuple[str, type["Options"]]]:
        return [(each.name, type(each.default)) for each in fields(cls) if isinstance(each.default, Options)]

    @classmethod
    def _own(cls) -> tuple[Option, ...]:
        if cls not in cls._declared:
            cls._declared[cls] = tuple(
                replace(each.metadata["option"], name=each.name, default=each.default, **_shape(each.type))
                for each in fields(cls)
                if each.metadata
            )
        return cls._declared[cls]


def _shape(annotation: Any) -> dict[str, Any]:
    if isinstance(annotation, UnionType):
        (annotation,) = set(get_args(annotation)) - {NoneType}
    many = get_origin(annotation) is not None
    return {"kind": get_args(annotation)[0] if many else annotation, "many": many}


def top_option(things: str) -> Any:
    """How many of some things to give."""
    return option(DEFAULT_TOP, f"How many {things} to give.", least=1, metavar="N")
