"""The manual's examples run and print what it shows, and its links lead somewhere.

Each page starts in a new folder that holds `dumps/sample` and its index `kb`. A `text` block straight after
an example is the output of its last command, in which `...` stands for anything.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import click
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from support import SAMPLE

from kbengine.interfaces.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVER = "localhost:2222"
NOT_RUN = re.compile(r"<!-- not run: .+ -->")
COMMAND = re.compile(r".*<<'EOF'\n(?s:.*?)\nEOF|(?:.*\\\n)*.+")
DECIMAL = r"(\d+\.\d+)"
# An error status must fail an example.
CURL = 'curl() { command curl --fail --silent --show-error --noproxy "*" "$@"; }\n'

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Example:
    language: str
    code: str
    runs: bool
    output: str | None


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def spans_of(page):
    return [span for token in tokens_of(page) for span in token.children or ()]


def examples_of(page):
    tokens = tokens_of(page)
    for before, block, after in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        if block.type == "fence" and block.info != "text":
            output = after.content if after and after.info == "text" else None
            yield Example(block.info, block.content, not NOT_RUN.match(before.content), output)


def words_of(command):
    """Operators such as `&&` and `>` are words of their own."""
    lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)


def is_operator(word):
    return bool(re.fullmatch(r"[();<>|&]+", word))


def run(command, request):
    """Give what a command prints. A plain call of kbindex stays in this process, which is much quicker."""
    if command.startswith("kbindex ") and not any(map(is_operator, words := words_of(command))):
        result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
        assert result.exit_code == 0, f"{command}\n{result.output}"
        return result.stdout
    if command.startswith("curl "):
        assert command.startswith(f"curl {SERVER}/"), "an example may ask only the tests' own server"
        if not shutil.which("curl"):
            pytest.skip("no curl")
        command = CURL + command.replace(SERVER, request.getfixturevalue("server"))
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", command], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def shows(shown, printed):
    """Spacing and rules may differ, and a decimal by one in its last place, as vectors vary by machine."""
    shown, printed = (" ".join(re.sub("─+", "─", text).split()) for text in (shown, printed))
    parts = (map(re.escape, re.split(DECIMAL, part.strip())[::2]) for part in shown.split("..."))
    match = re.fullmatch(".*?".join(map(DECIMAL.join, parts)), printed)
    return bool(match) and all(
        abs(float(ours) - float(real)) < 1.5 * 10 ** -len(ours.split(".")[1])
        for ours, real in zip(re.findall(DECIMAL, shown), match.groups(), strict=True)
    )


def parse(arguments):
    """Raise if kbindex would not take these, but run nothing."""
    command = main
    while isinstance(command, click.Group):
        name, *arguments = arguments
        command = command.get_command(click.Context(command), name)
        assert command, f"there is no command {name}"
    command.make_context(name, arguments)


@cache
def anchors_of(page):
    tokens = tokens_of(page)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link and picture."""
    for span in spans_of(page):
        if (url := span.attrGet("href") or span.attrGet("src")) and not (parts := urlsplit(url)).scheme:
            yield (page.parent / parts.path).resolve() if parts.path else page, parts.fragment


@pytest.fixture
def checkout(tmp_path, monkeypatch, demo_folder):
    shutil.copytree(SAMPLE, tmp_path / "dumps" / "sample")
    shutil.copytree(demo_folder, tmp_path / "kb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KBINDEX", raising=False)
    monkeypatch.setenv("KBINDEX_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(each.runs for each in examples_of(page))], ids=lambda p: p.name
)
def test_examples_run_and_print_what_is_shown(page, checkout, request, capsys):
    names = {}
    for example in filter(lambda example: example.runs, examples_of(page)):
        if example.language == "python":
            capsys.readouterr()
            exec(compile(example.code, page.name, "exec"), names)
            printed = capsys.readouterr().out
        else:
            assert example.language == "sh", "a block is sh, python or text"
            *_, printed = [run(command, request) for command in COMMAND.findall(example.code)]
        assert example.output is None or shows(example.output, printed), f"{example.code}\n{printed}"


def test_commands_that_cannot_run_here_parse():
    skipped = [example for page in PAGES for example in examples_of(page) if not example.runs]
    assert {example.language for example in skipped} == {"sh"}
    commands = [part for example in skipped for part in COMMAND.findall(example.code.replace("&&", "\n"))]
    calls = [words for words in map(words_of, commands) if words and Path(words[0]).name == "kbindex"]
    assert calls
    for _, *arguments in calls:
        parse(arguments)


def test_wrong_output_and_wrong_options_are_noticed():
    assert shows("Elbe 0.50\n...\nend", "Elbe    0.51 Rhine 0.2 end")
    assert not shows("Elbe 0.50", "Elbe 0.52")
    assert not shows("Elbe 0.50", "Elbe 0.50 Rhine")
    with pytest.raises(click.NoSuchOption):
        parse(["corpus", "add", "--corpus", "news", "--colour"])


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


@each_page
def test_source_files_that_are_named_exist(page):
    paths = re.findall(r"(?<![\w/.])(?:engine|kbindex|tests|tools)/[\w/-]+\.\w+", page.read_text("utf-8"))
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert {page.resolve() for page in others} <= {file for file, _ in links_of(readme)}
