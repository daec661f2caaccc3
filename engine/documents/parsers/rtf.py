"""Rich Text: the body, then its notes and text boxes.

striprtf decodes the text, but it knows no formatting and drops notes. So the source is rewritten first.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..records import Records
from .prose import DOWN, LINE, PARAGRAPH, UP, prose
from .request import ParseRequest, document, whole_file

_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_ESCAPES = {byte: f"\\'{byte:02x}" for byte in range(128, 256)} | {10: "", 13: ""}
_CODE, _END_CODE = "\ufdd2", "\ufdd3"  # around a field's instruction
_FIELD = re.compile(f"{_CODE}([^{_CODE}{_END_CODE}]*){_END_CODE}")
_RUBY_BASE = re.compile(r"\s*EQ .*\\s\\up ?\d+\([^)]*\)[,;](.*)\)\s*", re.DOTALL)
_UNREAD = {"listtext", "nonshppict", "pict", "objdata", "datastore", "themedata", "shprslt"}
_MARGIN = re.compile("(header|footer)[flr]?")
_REWRITTEN = {"field": "", "cell": r"\par ", "nestcell": r"\par "}  # or links would show their address
_PRINTED = re.compile("u|tab|line|bullet|e[mn](dash|space)|[lr](dbl)?quote")


@dataclass
class _Group:
    out: list[str]
    unread: bool = False
    hidden: bool = False
    deleted: bool = False
    raised: bool = False
    closing: str = "}"


def read_rtf(path: Path, request: ParseRequest) -> Records:
    from striprtf.striprtf import rtf_to_text

    source = whole_file(path).decode("latin-1").lstrip()
    if not source.startswith("{\\rtf"):
        raise ValueError("it does not begin as Rich Text does")
    text = rtf_to_text(_rewritten(source))  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF counts in UTF-16
    while _FIELD.search(text):  # fields nest
        text = _FIELD.sub(lambda code: ruby[1] if (ruby := _RUBY_BASE.fullmatch(code[1])) else "", text)
    text = text.replace("\n", PARAGRAPH).replace("\r", PARAGRAPH).replace("\u2011", "-")
    yield document(request, prose(text))


def _rewritten(source: str) -> str:
    body: list[str] = []
    notes: list[str] = []
    groups, at = [_Group(body)], 0
    while token := _TOKEN.match(source, at):
        at, group = token.end(), groups[-1]
        if token[0] == "{":
            groups.append(replace(group, closing="}"))
            group.out.append("{")
        elif token[0] == "}":
            groups.pop()
            if len(groups) == 1:
                return "".join([*body, *notes, "}"])
            _close(group, groups[-1])
        elif token[1] == "bin":
            at += max(int(token[2] or 0), 0)
        elif token[1] and not _PRINTED.fullmatch(token[1]):
            _obey(token, group, notes)
        elif token[0] == "\\*" or not (group.unread or group.hidden or group.deleted):
            plain = token[0] if token[0][0] == "\\" else token[0].translate(_ESCAPES)
            word = f"\\{token[1]}{token[2] or ''} "
            group.out.append(_escaped(LINE) if token[1] == "line" else word if token[1] else plain)
    raise ValueError("it is cut short")


def _close(group: _Group, outer: _Group) -> None:
    outer.out.append(group.closing)
    if group.out is not outer.out:
        group.out.append(_escaped(DOWN) * group.raised + "}")
    elif group.raised != outer.raised:
        outer.out.append(_escaped(DOWN if group.raised else UP))


def _obey(token: re.Match[str], group: _Group, notes: list[str]) -> None:
    word, on, was_raised = token[1], token[2] != "0", group.raised
    if word in ("footnote", "shptxt", "dptxbxtext") and not group.unread:
        notes.append(r"{\par ")
        group.out, group.raised = notes, False
        return
    if word == "fldinst":
        if group.out[-1] == "\\*":
            group.out.pop()
        group.out.append(_escaped(_CODE))
        group.closing = _escaped(_END_CODE) + "}"
        return
    if word in _UNREAD or _MARGIN.fullmatch(word):
        group.unread = True
    elif word == "plain":
        group.hidden = group.deleted = group.raised = False
    elif word == "v":
        group.hidden = on
    elif word == "deleted":
        group.deleted = on
    elif word in ("super", "up", "sub", "nosupersub"):
        group.raised = on and word in ("super", "up") and (word == "super" or int(token[2] or 6) > 4)
    group.out.append(_REWRITTEN.get(word, f"\\{word}{token[2] or ''} "))
    if group.raised != was_raised:
        group.out.append(_escaped(UP if group.raised else DOWN))


def _escaped(character: str) -> str:
    return f"{{\\uc0\\u{ord(character)} }}"
