"""An index as one file: a Zstandard-compressed tar, manifest first, that ends with its own SHA-256."""

import hashlib
import io
import os
import shutil
import struct
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import IO

import zstandard
from rich.filesize import decimal

from ..errors import StoreError
from ..util.files import free_space, replace_durably, sha256, sync
from ..util.threads import THREADS
from .anonymous import anonymous
from .graph import export_triples, import_triples
from .index import GRAPH, IndexPath, index_folder
from .manifest import MANIFEST, Manifest
from .publish import checksums, publish, staging
from .verify import lease_verified

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_SEAL = struct.pack("<II", 0x184D2A50, 40) + b"kbindex\0"  # begins a frame that other readers skip
_SEAL_BYTES = len(_SEAL) + 32
_BLOCK = 1 << 20
_LARGEST_MANIFEST = 64 << 20
_TRIPLES = "graph.nt.zst"  # the last member, unless the manifest lists the store's own files
_STORE_GROWTH = 10  # about how many bytes of store come of a byte of compressed triples


def pack(file: str | os.PathLike[str], index: IndexPath = None) -> Manifest:
    """Verify an index and write it to one file.

    Args:
        file: The file to write. Only an earlier pack is ever overwritten.
        index: The index's folder. By default `$KBINDEX`, else `./kb`.

    Returns:
        The index's manifest.

    Example:
        >>> kbindex.pack("sample.kbpack", "kb").language
        'en'
    """
    path = Path(file)
    manifest, lease = lease_verified(index_folder(index))
    if path.exists() and not (path.is_file() and _stated_digest(path)):
        raise StoreError(f"{path}: exists and is not a packed index, so it is left alone; give another name")
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    triples = part.with_suffix(".triples")
    try:
        export_triples(lease.data / GRAPH, triples)
        with part.open("wb") as raw:
            _write_tar(raw, lease.data, manifest, triples)
        seal(part)
        replace_durably(part, path)
    except OSError as error:
        raise StoreError(
            f"{path}: cannot be written ({error.strerror or error}); check its folder and the free space"
        ) from error
    finally:
        for scratch in filter(Path.exists, (part, triples)):
            scratch.unlink()
    return manifest


def _write_tar(raw: IO[bytes], data: Path, manifest: Manifest, triples: Path) -> None:
    manifest, rewritten = anonymous(manifest, data)
    members: dict[str, bytes | Path] = {
        MANIFEST: manifest.to_json().encode(),
        **{f"{manifest.data}/{name}": rewritten.get(name, data / name) for name in manifest.files},
        _TRIPLES: triples,
    }
    compressor = zstandard.ZstdCompressor(level=1, threads=THREADS)
    with (
        compressor.stream_writer(raw, closefd=False) as stream,
        tarfile.TarFile(fileobj=stream, mode="w", copybufsize=_BLOCK) as tar,
    ):
        for name, source in members.items():
            member = tarfile.TarInfo(name)  # with no owner or time
            member.size = len(source) if isinstance(source, bytes) else source.stat().st_size
            with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as content:
                tar.addfile(member, content)


def seal(path: Path) -> None:
    """End a file with the SHA-256 of all that it holds."""
    digest = _digest(path, path.stat().st_size)
    with path.open("ab") as file:
        file.write(_SEAL + digest)


def _digest(path: Path, length: int) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, length, _BLOCK):
            digest.update(file.read(min(_BLOCK, length - start)))
    return digest.digest()


def _stated_digest(path: Path) -> bytes | None:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _SEAL_BYTES, 0))
        end = file.read()
    return end[len(_SEAL) :] if end.startswith(_SEAL) else None


def unpack(file: str | os.PathLike[str], index: IndexPath = None) -> Manifest:
    """Turn a pack into an index. One that is already there stays until the new one is verified.

    Args:
        file: A file that `pack` wrote.
        index: The index's folder. By default `$KBINDEX`, else `./kb`.

    Returns:
        The manifest of the unpacked index.

    Example:
        >>> packed = kbindex.pack("sample.kbpack", "kb")
        >>> kbindex.unpack("sample.kbpack", "kb-copy").fingerprint == packed.fingerprint
        True
    """
    path, target = Path(file), index_folder(index).resolve()
    _require_sealed(path)
    with staging(target) as work:
        data = work / "unpacked"
        shutil.rmtree(data, ignore_errors=True)
        try:
            return publish(data, _extract(path, data), target)
        except (tarfile.TarError, zstandard.ZstdError, ValueError, SyntaxError, RecursionError) as error:
            raise _unsound(path, error) from error
        except OSError as error:
            cause = error.strerror or "the copy to its disk failed"  # shutil gathers errors in a list
            raise StoreError(
                f"{target}: cannot be written ({cause}); check its permissions and the free space"
            ) from error
        finally:
            shutil.rmtree(data, ignore_errors=True)


def _require_sealed(path: Path) -> None:
    if not path.is_file():
        raise StoreError(f"{path}: no such file; give the one that `kbindex pack` wrote")
    if _stated_digest(path) != _digest(path, path.stat().st_size - _SEAL_BYTES):
        with path.open("rb") as file:
            if file.read(4) == _ZSTANDARD:
                raise StoreError(f"{path}: cut short or damaged; copy it again")
        raise StoreError(f"{path}: not a packed index; give the file that `kbindex pack` wrote")


def _unsound(path: Path, cause: object) -> StoreError:
    return StoreError(f"{path}: refused, as {cause}; make it again with `kbindex pack`")


class _Rationed(io.RawIOBase):
    """`tarfile` reads headers of any stated length into memory, so it is given only what is due."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.allow(0)

    def allow(self, size: int) -> None:
        self._left = size + 2 * _BLOCK

    def read(self, size: int = -1) -> bytes:
        self._left -= size
        if self._left < 0:
            raise tarfile.ReadError("it has an overlong header")
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)  # the stream can only seek forwards

    def tell(self) -> int:
        return self._stream.tell()


def _extract(path: Path, data: Path) -> Manifest:
    """Names on disk come from the checked manifest. The tar supplies bytes, and nothing else."""
    digests = {}
    with (
        zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True) as stream,
        ThreadPoolExecutor(THREADS) as pool,  # finishes each file while the next is unpacked
    ):
        rationed = _Rationed(stream)
        with tarfile.TarFile(fileobj=rationed) as tar:  # the mode for streams copies each byte twice more

            def content(member: tarfile.TarInfo | None, name: str, sizes: range) -> IO[bytes]:
                if member is None or member.name != name:
                    raise _unsound(path, f"it holds {member.name if member else 'nothing'!r} for {name}")
                plain = member.isfile() and not member.issparse() and member.size in sizes
                if not plain or (file := tar.extractfile(member)) is None:
                    raise _unsound(path, f"{name} is not a plain file of the stated size")
                rationed.allow(member.size)
                return file

            manifest = Manifest.parse(content(tar.next(), MANIFEST, range(_LARGEST_MANIFEST)).read(), path)
            _require_room(path, manifest.size, data)
            data.mkdir()
            for name, stored in manifest.files.items():
                source = content(tar.next(), f"{manifest.data}/{name}", range(stored.size, stored.size + 1))
                (data / name).parent.mkdir(parents=True, exist_ok=True)
                with (data / name).open("xb") as copy:
                    shutil.copyfileobj(source, copy)
                digests[name] = pool.submit(_synced_digest, data / name)
            extra = tar.next()
            carries_triples = False
            if extra and extra.name == _TRIPLES and not (data / GRAPH).exists():
                _require_room(path, _STORE_GROWTH * extra.size, data)
                with (data / _TRIPLES).open("xb") as copy:
                    shutil.copyfileobj(content(extra, _TRIPLES, range(extra.size + 1)), copy)
                carries_triples, extra = True, tar.next()
            if extra:
                raise _unsound(path, f"its manifest does not list {extra.name!r}")
    for name, digest in digests.items():
        if digest.result() != manifest.files[name].sha256:
            raise _unsound(path, f"{name} does not match its checksum")
    return _with_graph(manifest, data) if carries_triples else manifest


def _with_graph(manifest: Manifest, data: Path) -> Manifest:
    """Turn the triples into a store. The fingerprint does not depend on its files."""
    import_triples(data / _TRIPLES, data / GRAPH)
    (data / _TRIPLES).unlink()
    graph = {f"{GRAPH}/{name}": stored for name, stored in checksums(data / GRAPH).items()}
    return replace(manifest, files=manifest.files | graph)


def _require_room(path: Path, size: int, data: Path) -> None:
    if size > (free := free_space(data)):
        raise StoreError(
            f"{path}: needs {decimal(size)}, and only {decimal(free)} are free; "
            "free some space, or choose another `index=`"
        )


def _synced_digest(path: Path) -> str:
    sync(path)
    return sha256(path)
