"""A dump's bytes, decompressed and checked to the end."""

import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise, takewhile
from operator import itemgetter
from pathlib import Path
from typing import Any

import indexed_bzip2
from isal import igzip, isal_zlib

from ..errors import DumpError
from ..util.threads import THREADS
from .records import ReadOptions

LONGEST_LINE = 256 << 20
HEAD_BYTES = 256 << 10

_DAMAGE: tuple[Any, ...] = (EOFError, RuntimeError, ValueError, igzip.BadGzipFile, isal_zlib.error)
_END_MARK_BITS = 80
_EMPTY_STREAMS = rb"(?:BZh[1-9]\x17rE8P\x90\0{4})*"
_BEFORE_A_BLOCK, _AFTER_THE_LAST = re.compile(_EMPTY_STREAMS + rb"BZh[1-9]"), re.compile(_EMPTY_STREAMS)


def compression(path: Path) -> str | None:
    with path.open("rb") as file:
        magic = file.read(3)
    return "bzip2" if magic == b"BZh" else "gzip" if magic.startswith(b"\x1f\x8b") else None


def _tail(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - size, 0))
        return file.read()


def _damaged(path: Path, cause: object) -> DumpError:
    cause = " ".join(str(cause).split())
    return DumpError(f"{path}: cut short or damaged ({cause}); download or copy it again")


def _bzip2_blocks(path: Path, size: int, threads: int) -> Iterator[tuple[bytes, int]]:
    with indexed_bzip2.open(str(path), parallelization=threads) as file:
        while block := file.read(size):
            yield block, file.tell_compressed() // 8
        _require_no_gaps(path, file.block_offsets())


def _require_no_gaps(path: Path, offsets: dict[int, int]) -> None:
    """indexed_bzip2 passes over a stream whose beginning is damaged, and raises nothing.

    `offsets` go from bits in the file to bytes of content: one for each block, one for each stream's
    end mark, which has no content, and a last one for where the reading ended.
    """
    gaps, start = [], 0
    for (bit, content), (_, following) in pairwise(sorted(offsets.items())):
        if start >= 0:
            gaps.append((start, bit // 8, _BEFORE_A_BLOCK))
        start = (bit + _END_MARK_BITS + 7) // 8 if content == following else -1
    gaps.append((max(start, 0), path.stat().st_size, _AFTER_THE_LAST))
    with path.open("rb") as file:
        for start, end, allowed in gaps:
            file.seek(start)
            if not 0 <= end - start <= HEAD_BYTES or not allowed.fullmatch(file.read(end - start)):
                raise EOFError(f"no bzip2 stream at byte {start}")


def _blocks(path: Path, size: int, threads: int) -> Iterator[tuple[bytes, int]]:
    """Blocks of content, each with how far into the file it reaches."""
    kind = compression(path)
    if kind == "bzip2":
        yield from _bzip2_blocks(path, size, threads)
        return
    # A download that reserved its space and then stopped ends in zeros, which gzip takes for padding.
    if kind == "gzip" and not any(_tail(path, 16)):
        raise EOFError("it ends in zeros")
    with path.open("rb") as raw:
        file = igzip.GzipFile(fileobj=raw) if kind else raw  # type: ignore[no-untyped-call]

        def read() -> tuple[bytes, int]:
            return file.read(size), raw.tell()

        if not kind or threads == 1:
            yield from takewhile(itemgetter(0), iter(read, None))
            return
        with ThreadPoolExecutor(1) as pool:  # the next block is unpacked while this one is worked on
            ahead = pool.submit(read)
            while (block := ahead.result())[0]:
                ahead = pool.submit(read)
                yield block


def blocks(path: Path, options: ReadOptions, threads: int = THREADS) -> Generator[bytes]:
    """A plain, gzip or bzip2 file's content, told apart by its first bytes."""
    done = 0
    try:
        for block, position in _blocks(path, options.chunk_bytes, threads):
            options.advance(position - done)
            done = position
            yield block
    except _DAMAGE as error:
        raise _damaged(path, error) from error
    except OSError as error:
        raise DumpError(f"{path}: cannot be read ({error.strerror}); check the file and its disk") from error


def head(path: Path) -> bytes:
    """The beginning of a file's content, by which it is recognised."""
    with closing(blocks(path, ReadOptions(chunk_bytes=HEAD_BYTES), threads=1)) as content:
        return next(content, b"")


def chunks(path: Path, options: ReadOptions, separator: bytes = b"\n") -> Iterator[bytes]:
    """Content in pieces that end with the separator. Only the last piece can lack it."""
    return pieces(path, blocks(path, options), separator)


def pieces(path: Path, content: Iterator[bytes], separator: bytes) -> Iterator[bytes]:
    """A file's blocks, cut anew after a separator."""
    rest = b""
    for block in content:
        if separator not in block:  # it may have begun in the block before
            block, rest = rest + block, b""
        cut = block.rfind(separator)
        if cut < 0:
            rest += block
            if len(rest) > LONGEST_LINE:
                raise _damaged(path, f"a record of over {LONGEST_LINE >> 20} MB")
            continue
        cut += len(separator)
        yield b"".join((rest, memoryview(block)[:cut]))
        rest = block[cut:]
    if rest:
        yield rest
