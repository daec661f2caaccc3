"""Tables take address space in proportion to their data."""

import subprocess
import sys

import pytest
from support import SAMPLE

from kbindex.store.tables import open_table, write_table

LIMITED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))
import kbindex, kbengine
kbindex.build(sys.argv[1], "kb", pipeline="blank:en")
engine = kbengine.Engine.open("kb")
assert engine.link("Dresden lies on the Elbe.")
assert engine.sparql("ASK { dbr:Elbe a dbo:River }")["boolean"]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_the_sample_builds_and_answers_in_limited_address_space(tmp_path):
    subprocess.run([sys.executable, "-c", LIMITED, SAMPLE], cwd=tmp_path, check=True)


def test_a_table_grows_with_its_records_and_loses_none(tmp_path):
    records = {n.to_bytes(4, "big"): bytes([n % 251]) * (n % 97 + 1) for n in range(150_000)}
    records[b"\xff" * 4] = bytes(20 << 20)
    with write_table(tmp_path / "table") as table:
        table.append(iter(records.items()))
    assert list(open_table(tmp_path / "table").copies(list(records))) == list(records.values())
