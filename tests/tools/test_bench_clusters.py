from importlib import import_module
from pathlib import Path


def test_purity_leaves_outliers_out(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    purity = import_module("tools.bench.clusters").purity
    assert purity([1, 1, 1, 2, -1], ["a", "a", "b", "b", "a"]) == 3 / 4
