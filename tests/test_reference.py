"""The reference page is current, and each public function has an example that runs."""

import doctest
import inspect
import json
import re
import runpy
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import SAMPLE

import kbengine
import kbindex
from kbengine import results
from kbengine.interfaces.cli import main

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "reference.py"))
FUNCTIONS = dict(TOOL["public_functions"]())
CLASSES = {
    name: found
    for module in (kbengine, results)
    for name in module.__all__
    if inspect.isclass(found := getattr(module, name)) and name not in ("Engine", "Corpus")
}
EXAMPLES = [
    test
    for name, found in (FUNCTIONS | CLASSES).items()
    for test in doctest.DocTestFinder().find(found, name)
    if test.examples
]


def test_the_reference_is_current():
    assert TOOL["PAGE"].read_text("utf-8") == TOOL["reference"](), "run `python -m tools.reference`"


def test_every_public_function_has_an_example():
    assert FUNCTIONS.keys() - {test.name for test in EXAMPLES} == set()


@pytest.fixture(scope="module")
def library(tmp_path_factory, demo_folder):
    folder = tmp_path_factory.mktemp("examples") / "library"
    kbengine.Engine.open(demo_folder).corpus(folder).add(kbengine.read_documents(SAMPLE / "texts.jsonl"))
    return folder


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("verify", []),
        ("entity", ["Elbe"]),
        ("link", ["--text", "Elbe"]),
        ("similarity", ["--text", "Elbe", "--text", "Dresden", "--explain"]),
        ("search", ["--text", "Elbe", "--corpus", "library"]),
        ("corpus info", ["--corpus", "library"]),
        ("corpus entities", ["--corpus", "library"]),
    ],
)
def test_a_command_prints_the_json_that_is_described(command, arguments, demo_folder, library, monkeypatch):
    monkeypatch.chdir(library.parent)
    printed = CliRunner().invoke(main, [*command.split(), *arguments, "--index", str(demo_folder), "--json"])
    shape = TOOL["json_of"](command)
    described = set(re.findall(r"(?<!any )`(\w+)`", shape))
    for name in re.findall(r"the fields of (\w+)", shape):
        described |= {each.name for each in fields(TOOL["RESULTS"][name])}
    assert json.loads(printed.stdout.splitlines()[0]).keys() == described


@pytest.mark.parametrize("test", EXAMPLES, ids=lambda test: test.name)
def test_the_example_runs(test, demo_folder, library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source, name in ((SAMPLE, "dumps/sample"), (demo_folder, "kb"), (library, "library")):
        shutil.copytree(source, name)
    Path("labelled").mkdir()
    Path("labelled/pairs.tsv").write_text("a\tb\tscore\nElbe\tDresden\t3\nElbe\tYangtze\t2\nElbe\tPrion\t1\n")
    engine = kbengine.Engine.open("kb")
    test.globs = {name: getattr(kbengine, name) for name in kbengine.__all__}
    test.globs |= {"kbindex": kbindex, "engine": engine, "corpus": engine.corpus("library")}
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0
