from pathlib import Path

import pytest

from kbindex.errors import DumpError
from kbindex.ingest.preflight import require_all_shards


def test_a_missing_shard_of_a_content_export_is_noticed():
    shards = [
        Path(f"enwiki-2026-01-01-p{ids}.xml.bz2") for ids in ("10p41242", "44000p151573", "151580p311329")
    ]
    require_all_shards(shards)
    with pytest.raises(DumpError, match="41,243 to 151,579, is missing"):
        require_all_shards(shards[::2])
