import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kbengine.interfaces.cli import main


@pytest.fixture
def sample():
    return Path(__file__).parents[4] / "dumps" / "sample"


@pytest.fixture
def texts(sample):
    return sample / "texts.jsonl"


@pytest.fixture
def run(demo_folder):
    """Run a command on the demo's index, and check its exit status."""

    def run(*arguments, status=0, **environment):
        environment = {"KBINDEX": str(demo_folder), **environment}
        result = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def rows(run):
    """The same, giving the JSON Lines that it prints."""

    def rows(*arguments, **options):
        return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]

    return rows
