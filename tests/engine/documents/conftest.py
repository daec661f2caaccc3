import pytest

from kbengine.documents import read_documents


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Save a file, and give what is read from it."""
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(name, **options))

    return read
