"""What is refused before a SPARQL query runs: a size that would crash Oxigraph, updates, and SERVICE."""

import re

from pyoxigraph import Store

from ..errors import QueryError

MAX_DEPTH = 250
MAX_TOKENS = 20_000

_GAP = r"(?:\s|#[^\r\n]*+)"
_STRING = "|".join(
    rf"{q * 3}(?:[^{q}\\]|\\.|{q}(?!{q}{q}))*+{q * 3}|{q}(?:[^{q}\\\r\n]|\\.)*+{q}" for q in "\"'"
)
_IN_IRI = r'[^\x00-\x20<>"{}|^`]'
_NAME = r"\w*+:(?:(?:[\w%]|\\.)(?:[\w%.-]|\\.)*+)?"
_CONSTANT = rf"(?:{_STRING}|<{_IN_IRI}*+>|{_NAME}|[+-]?[\w.]++)"
_ITEM = rf"{_GAP}*+{_CONSTANT}(?:@[\w-]++|\^\^{_CONSTANT})?{_GAP}*+"
# Oxigraph reads these with a loop, so they may be of any length.
_FLAT = (
    rf"values(?:{_GAP}|[?$]\w++|[()])*+\{{(?:{_GAP}|{_ITEM}|\((?:{_ITEM})*+\))*+\}}"
    rf"|in{_GAP}*+\({_ITEM}(?:,{_ITEM})*+\)"
    rf"|(?:prefix{_GAP}*+[\w.-]{{0,200}}:|base){_GAP}*+<{_IN_IRI}*+>"
)
_TOKEN = re.compile(
    rf"{_GAP}*+(?:{_FLAT}|{_STRING}|<\w++://{_IN_IRI}*+>"
    # Without its //, an IRI may be code between two comparisons, so each of its words and symbols counts.
    # If that code could begin a string or a comment, so does each in the rest of the query.
    rf"|(?P<unsure><(?:(?!['#]){_IN_IRI})*+(?:>|['#]{_IN_IRI}*+>.*))"
    rf"|(?P<opening><<(?!{_IN_IRI}*+>)|[(\[{{])|(?P<closing>>>|[)\]}}])|{_NAME}|[?$]?\w++|\\?.|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_UPDATE = re.compile(
    r"(?:\s|#.*|(?:prefix|base)[^<>]*<[^<>]*>)*+(?:add|clear|copy|create|delete|drop|insert|load|move|with)\b",
    re.IGNORECASE,
)


def _keyword(word: str) -> str:
    """A pattern for a word in which any letter may be written as a code point escape."""
    return "".join(rf"(?:{c}|\\u0*(?:{ord(c):x}|{ord(c.upper()):x}))" for c in word)


_INSIDE_SERVICE = re.compile(rf"{_keyword('serv')}(?={_keyword('ice')})", re.IGNORECASE)
_SERVICE = re.compile(rf"{_keyword('service')}(?:(?:\s|#.*)*+{_keyword('silent')})?", re.IGNORECASE)


def check_size(text: str) -> None:
    """Refuse a query that could overflow the stack, which would end the process.

    Oxigraph recurses into brackets, and also along any chain of operators, patterns or clauses.
    """
    depth = tokens = 0
    for token in _TOKEN.finditer(text):
        depth += bool(token["opening"]) - bool(token["closing"])
        tokens += len(re.findall(r"\w+|\S", token["unsure"])) if token["unsure"] else 1
        if depth > MAX_DEPTH:
            raise QueryError(f"the query nests brackets more than {MAX_DEPTH} deep; flatten or split it")
        if tokens > MAX_TOKENS:
            raise QueryError(
                f"the query has more than {MAX_TOKENS:,} terms and operators; "
                "split it, or put its lists in VALUES, which may be of any length"
            )


def check_syntax(text: str, declared: dict[str, str]) -> None:
    """Refuse all but a well-formed query without SERVICE.

    Oxigraph follows SERVICE to any address, and cannot parse a query without starting on it. So it is
    given a copy with an extra letter inside every "service". That letter is harmless in a variable, name,
    IRI, string or comment, and breaks the keyword. It is one that the query does not hold, so that no
    prefix declared on purpose can make the broken keyword into a name.
    """
    lowered = text.lower()
    unused = (
        chr(code) for code in range(0x4E00, 0xA000) if chr(code) not in text and f"{code:x}" not in lowered
    )
    letter = next(unused, "\0")  # NUL parses in no name, so having no letter left errs towards refusing
    fault = _syntax_error(_INSIDE_SERVICE.sub(rf"\g<0>{letter}", text), declared)
    if fault is None:
        return
    if _UPDATE.match(text):
        raise QueryError("an index is read-only, so SPARQL updates are refused; use SELECT, ASK or CONSTRUCT")
    if _syntax_error(_SERVICE.sub("GRAPH", text), declared) is None:  # the two have the same grammar
        raise QueryError("SERVICE is refused, as kbindex never uses the network; remove that clause")
    # What the parser says it expected is long, and mostly wrong.
    place = re.match(r"error at (\d+):(\d+)", fault)
    near = f" near line {place[1]}, column {place[2]}" if place else ""
    raise QueryError(
        f"the query is not valid SPARQL{near}; check its syntax, and that its prefixes are declared"
    )


def _syntax_error(text: str, declared: dict[str, str]) -> str | None:
    try:
        Store().query(text, prefixes=declared)
    except (SyntaxError, UnicodeError) as error:
        return str(error)
    except RuntimeError:  # it parsed; the real run reports what else is wrong
        pass
    return None
