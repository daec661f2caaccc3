"""Damage to a compressed file is an error, unless the content is untouched."""

import bz2
import gzip
import random
import re

import pytest

from kbindex.errors import DumpError
from kbindex.readers.records import ReadOptions
from kbindex.readers.streams import blocks

PARTS = [b"first\n" * 50, b"second\n" * 9, b"last\n"]

pytestmark = pytest.mark.parametrize("threads", [1, 2])
each_format = pytest.mark.parametrize("compress", [bz2.compress, gzip.compress], ids=["bzip2", "gzip"])


@pytest.fixture
def read(tmp_path, threads):
    def read(content):
        (tmp_path / "dump").write_bytes(content)
        try:
            return b"".join(blocks(tmp_path / "dump", ReadOptions(chunk_bytes=1 << 16), threads))
        except DumpError:
            return None

    return read


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]


@each_format
def test_every_stream_is_read_even_among_empty_ones(read, compress):
    parts = [PARTS[0], b"", *PARTS[1:], b"", b""]
    assert read(b"".join(map(compress, parts))) == b"".join(PARTS)
    assert read(compress(b"")) == b""


@each_format
def test_a_flipped_bit_in_any_stream(read, compress):
    whole = b"".join(map(compress, PARTS))
    outcomes = {read(flipped(whole, at)) for at in range(3, len(whole))}
    assert outcomes - {b"".join(PARTS)} == {None}


@each_format
def test_a_last_stream_that_is_cut_or_zeroed(read, compress):
    first, last = compress(PARTS[0]), compress(PARTS[2])
    assert {read(first + last[:size]) for size in range(1, len(last))} == {None}
    assert read(first + bytes(len(last))) is None


def test_a_bzip2_block_that_lost_its_mark_is_not_skipped(read):
    whole = bz2.compress(random.Random(0).randbytes(250_000), 1)
    bits = f"{int.from_bytes(whole):0{8 * len(whole)}b}"
    marks = [mark.start() // 8 + 2 for mark in re.finditer(f"{0x314159265359:048b}", bits)]
    assert [read(flipped(whole, at) + whole) for at in marks] == [None] * 3
