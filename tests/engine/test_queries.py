"""One declaration serves Python, the command line, HTTP and spaCy."""

import inspect
import json
import pickle
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from fastapi import APIRouter

from kbengine import Engine
from kbengine.interfaces.cli import main
from kbengine.interfaces.server import answers, api
from kbengine.queries import KEYPHRASES, LINK, QUERIES, TOPICS
from kbindex.errors import QueryError, StoreError

TEXT = "Encephalopathy struck cattle in Britain."


@pytest.fixture
def engine(demo_folder):
    return Engine.open(demo_folder)


@pytest.fixture
def long_words(monkeypatch):
    """The query that docs/architecture.md declares."""
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], names := {"__name__": __name__})
    monkeypatch.setitem(QUERIES, "long-words", names["LONG_WORDS"])
    return names["LONG_WORDS"]


def test_a_new_query_gets_its_command(long_words, demo_folder):
    command = ["long-words", "--text", TEXT, "--index", str(demo_folder), "--letters"]
    assert json.loads(CliRunner().invoke(main, [*command, "7", "--json"]).stdout)["words"] == [
        {"text": "Encephalopathy"},
        {"text": "Britain"},
    ]
    assert re.findall("Enceph|Britain", CliRunner().invoke(main, [*command, "9"]).stdout) == ["Enceph"]
    assert CliRunner().invoke(main, [*command, "0"]).exit_code == 2


def test_a_new_query_gets_its_routes(long_words, engine, monkeypatch):
    monkeypatch.setattr(api, "router", APIRouter())
    api.add_document_routes(long_words)
    assert [route.path for route in api.router.routes] == ["/long-words", "/long-words/batch"]
    body = api.router.routes[0].dependant.body_params[0].field_info.annotation(text=TEXT, letters=9)
    (row,) = answers.each_document("long-words", engine, [body.record()], long_words.options.of(dict(body)))
    assert [word.text for word in row["words"]] == ["Encephalopathy"]


@pytest.mark.parametrize("query", [LINK, KEYPHRASES, TOPICS], ids=lambda query: query.name)
def test_the_engines_signatures_have_each_option_with_its_default(query):
    declared = {each.name: each.default for each in query.options.public() if each.name not in query.optional}
    for method in (query.name, f"{query.name}_many"):
        parameters = inspect.signature(getattr(Engine, method)).parameters
        assert {name: parameters[name].default for name in declared} == declared


@pytest.mark.parametrize(
    ("method", "option", "value"),
    [
        ("link", "threshold", 7),
        ("link", "threshold", float("nan")),
        ("link", "linker", "x"),
        ("keyphrases", "top", 0),
        ("topics", "skip", "1"),
    ],
)
def test_python_refuses_what_the_other_interfaces_refuse(engine, method, option, value):
    for call, given in ((method, TEXT), (f"{method}_many", [TEXT])):
        with pytest.raises(QueryError, match=f"`{option}=` cannot be"):
            getattr(engine, call)(given, **{option: value})


def test_an_error_names_an_argument_in_python_and_a_flag_on_the_command_line(tmp_path):
    with pytest.raises(StoreError, match="`path=`"):
        Engine.open(tmp_path)
    printed = CliRunner().invoke(main, ["info", "--index", str(tmp_path)]).stderr
    assert "--index" in printed
    assert "path=" not in printed


def test_an_engine_and_a_corpus_are_pickled_by_path(engine, tmp_path):
    corpus = engine.corpus(tmp_path / "corpus")
    corpus.add({"a": TEXT})
    engine.keyphrases(TEXT), corpus.search(TEXT)
    saved = pickle.dumps((engine, corpus))
    assert len(saved) < 30_000
    other_engine, other_corpus = pickle.loads(saved)
    assert other_engine.link(TEXT) == engine.link(TEXT)
    assert other_corpus.search("cattle") == corpus.search("cattle")
