from contextlib import nullcontext

import pytest

from kbengine.documents import read_documents, sources
from kbengine.documents.isolation import ParserProcess


@pytest.fixture(scope="session")
def parser():
    """One for all files, as for those of a folder, since starting another takes longer than a test."""
    with ParserProcess() as parser:
        yield parser


@pytest.fixture
def read(tmp_path, monkeypatch, parser):
    """Save a file, and give what is read from it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sources, "ParserProcess", lambda: nullcontext(parser))

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(name, **options))

    return read
