"""Imports point one way, down the list in docs/architecture.md."""

import ast
import re
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import networkx
import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"engine": "kbengine", "kbindex": "kbindex"}


def documented_layers():
    listing = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("```")[1]
    layers, package = [], None
    for indent, name in re.findall(r"(?m)^( *)(\w+)(?:/|\.py) ", listing):
        if not indent:
            package = PACKAGES.get(name)
        elif package:
            layers.append(f"{package}.{name}")
    return layers


def imports_of(path, package):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def modules():
    for folder, name in PACKAGES.items():
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = (name, *path.relative_to(ROOT / folder).with_suffix("").parts)
            yield path, ".".join(parts[:2]), ".".join(parts[:-1])


@pytest.fixture(scope="module")
def edges():
    return {
        (layer, ".".join(imported.split(".")[:2]))
        for path, layer, package in modules()
        for imported in imports_of(path, package)
    }


def test_no_import_points_up(edges):
    rank = {layer: at for at, layer in enumerate(documented_layers())}
    assert {layer for _, layer, _ in modules() if not layer.endswith("__init__")} == set(rank)
    assert {(a, b) for a, b in edges if a in rank and b in rank and rank[b] < rank[a]} == set()


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those made only for types, count too."""
    paths = {
        f"{package}.{path.stem}".removesuffix(".__init__"): (path, package) for path, _, package in modules()
    }
    graph = networkx.DiGraph()
    for module, (path, package) in paths.items():
        for imported in imports_of(path, package):
            target = imported if imported in paths else imported.rpartition(".")[0]
            if target in paths and target != module:
                graph.add_edge(module, target)
    assert graph.has_edge("kbengine.engine", "kbengine.queries")
    assert [group for group in networkx.strongly_connected_components(graph) if len(group) > 1] == []


def test_only_fetch_imports_a_network_client(edges):
    clients = re.compile(r"(requests|urllib3|rattler|httpx|urllib\.request|http\.client)\b")
    assert {layer for layer, imported in edges if clients.match(imported)} == {"kbindex.fetch"}


def test_no_two_public_classes_share_a_name():
    names = Counter(
        name
        for path, _, _ in modules()
        for name in re.findall(r"(?m)^class ([A-Z]\w+)", path.read_text("utf-8"))
    )
    assert [name for name, count in names.items() if count > 1] == []
