import json

import pytest
from click.testing import CliRunner

from kbengine import Engine
from kbengine.interfaces.cli import main
from kbengine.options.text import LINKERS
from kbindex.errors import QueryError

ZORBEX = "http://example.org/zorbex"
NAMES = f"name,entity,aliases\nLamp Town,Paris,\nZorbex Ltd,{ZORBEX},ZX\n"
TEXT = "Zorbex Ltd moved to Lamp Town in France."


@pytest.fixture
def opened(demo_folder, tmp_path):
    def open_with(**tables):
        for name, content in tables.items():
            (tmp_path / f"{name}.csv").write_text(content)
        return Engine.open(demo_folder, **{name: tmp_path / f"{name}.csv" for name in tables})

    return open_with


def entities(mentions):
    return [mention.entity for mention in mentions]


@pytest.mark.parametrize("linker", LINKERS)
def test_extra_names_reach_every_linker(opened, linker):
    engine = opened(names=NAMES)
    links = engine.link(TEXT, linker=linker)
    assert entities(links) == ["Zorbex_Ltd", "Paris", "France"]
    assert links[0].uri == ZORBEX
    assert entities(engine.link("ZX zx", linker=linker, spans=[(0, 2), (3, 5)])) == ["Zorbex_Ltd", None]


def test_a_new_entity_answers_every_query(opened):
    engine = opened(names=NAMES)
    zorbex = engine.entity(ZORBEX)
    assert (zorbex.inlinks, zorbex.outlinks, zorbex.pagerank, zorbex.types) == (0, 0, 0, ())
    assert (engine.related("ZX", "Paris").score, engine.nearest("ZX")) == (0, ())
    assert ZORBEX in {linked.uri for node in engine.graph(TEXT).nodes for linked in node.entities}
    assert engine.similarity("Zorbex Ltd", "ZX").score > opened().similarity("Zorbex Ltd", "ZX").score


def test_an_extra_name_beats_the_dumps(opened):
    engine = opened(names=f"name,uri\nParis,{ZORBEX}\n")
    assert engine.link("Paris is in France.")[0].uri == engine.lookup("Paris")[0].uri == ZORBEX


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("name\nlamp town\n", ["Zorbex_Ltd", "France", "Paris"]),
        (f"uri\n{ZORBEX}\n", ["Paris", "France", "Paris"]),
        ("name,entity\n,France\nLamp Town,Paris\nZorbex Ltd,Paris\n", ["Zorbex_Ltd", "Paris"]),
    ],
)
def test_blocks(opened, linker, block, expected):
    assert entities(opened(names=NAMES, block=block).link(f"{TEXT} Paris!", linker=linker)) == expected


def test_an_overlay_leaves_other_names_as_they_were(opened):
    text = "Java and Python are popular in Paris, the capital of France."
    assert opened(names=NAMES, block="name\nxyzzy\n").link(text) == opened().link(text) != ()


def test_the_fingerprint_follows_the_content(opened):
    tables = [{}, {"names": NAMES}, {"block": "name\nParis\n"}, {"block": "entity\nParis\n"}]
    prints = [opened(**given).similarity("a", "b").index for given in tables]
    assert len(set(prints)) == 4
    assert opened(names=NAMES.replace(",", ";")).similarity("a", "b").index == prints[1]


def test_workers_have_the_overlay(opened):
    engine = opened(names=NAMES, block="entity\nFrance\n")
    outcomes = list(engine.link_many([TEXT + " " * 40_000] * 2, workers=2))
    assert [entities(outcome.result) for outcome in outcomes] == [["Zorbex_Ltd", "Paris"]] * 2


def test_a_misspelt_entity_is_refused(opened):
    with pytest.raises(QueryError, match=r"names.csv: line 2: 'Pariss' is not an entity.*Paris"):
        opened(names="name,entity\nLamp Town,Pariss\n")


def test_the_command_line(demo_folder, tmp_path):
    (tmp_path / "n.csv").write_text(NAMES)
    (tmp_path / "b.csv").write_text("name\nFrance\n")
    options = ["--index", demo_folder, "--names", tmp_path / "n.csv", "--block", tmp_path / "b.csv"]
    result = CliRunner().invoke(main, ["lookup", "--json", "--text", TEXT, *map(str, options)])
    assert [found["entity"] for found in json.loads(result.stdout)["mentions"]] == ["Zorbex_Ltd", "Paris"]
