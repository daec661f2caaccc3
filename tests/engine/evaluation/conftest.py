import json

import pytest

from kbengine import Engine


@pytest.fixture(scope="session")
def engine(demo_index):
    return Engine(demo_index)


@pytest.fixture
def write_set(tmp_path):
    """A list of objects becomes JSON Lines, and a string a table whose cells are parted by spaces."""

    def write(**files):
        for name, content in files.items():
            if isinstance(content, str):
                (tmp_path / f"{name}.tsv").write_text(content.replace(" ", "\t"))
            else:
                (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in content))
        return tmp_path

    return write
