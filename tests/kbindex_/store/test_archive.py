"""`verify`, `pack` and `unpack`, and indexes as they arrive on another machine."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile

import pytest
import zstandard
from support import in_mount_namespace

import kbindex
from kbindex.errors import BuildError, StoreError
from kbindex.store import archive
from kbindex.store.publish import staging
from kbindex.store.sparql import query


@pytest.fixture
def kb(tmp_path, demo_folder):
    return shutil.copytree(demo_folder, tmp_path / "kb")


@pytest.fixture(scope="module")
def packed(tmp_path_factory, demo_folder):
    path = tmp_path_factory.mktemp("packed") / "kb.pack"
    kbindex.pack(path, demo_folder)
    return path


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def without_graph(manifest):
    """Each `unpack` makes the graph's files anew."""
    return manifest.fingerprint, {name: file for name, file in manifest.files.items() if "graph/" not in name}


def flipped(content, at):
    changed = bytearray(content)
    changed[at] ^= 1
    return bytes(changed)


def edit_manifest(kb, **fields):
    path = kb / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields, indent=1) + "\n")


def test_an_unpacked_index_answers_and_stays_whole(packed, kb, tmp_path, demo_index):
    for target in (tmp_path / "new", kb):
        kbindex.unpack(packed, target)
        index = kbindex.Index.open(target)
        assert index.title(index.resolve("BSE")) == "Bovine_spongiform_encephalopathy"
        assert query(index, "ASK { dbr:Elbe a dbo:River }")["boolean"]
        assert without_graph(kbindex.verify(target)) == without_graph(demo_index.manifest)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kb", "new"]


def test_verify_names_what_is_wrong(kb, tmp_path):
    pagerank = next(kb.rglob("pagerank.*"))
    pagerank.write_bytes(flipped(pagerank.read_bytes(), 9))
    for check in (kbindex.verify, lambda index: kbindex.pack(tmp_path / "kb.pack", index)):
        with pytest.raises(StoreError, match=r"pagerank.*damaged"):
            check(kb)
    pagerank.with_name("stray").touch()
    with pytest.raises(StoreError, match="stray: no part"):
        kbindex.verify(kb)
    edit_manifest(kb, language="fr")
    with pytest.raises(StoreError, match="its own checksum"):
        kbindex.verify(kb)


def test_pack_overwrites_only_a_pack(kb, packed, tmp_path):
    kbindex.pack(shutil.copy(packed, tmp_path), kb)
    assert (tmp_path / "kb.pack").read_bytes() == packed.read_bytes()
    with pytest.raises(StoreError, match="left alone"):
        kbindex.pack(kb / "manifest.json", kb)


def test_a_damaged_pack_changes_nothing(kb, packed, tmp_path):
    whole, before = packed.read_bytes(), tree(kb)
    for content in (
        b"",
        whole[:-1],
        whole[:5000],
        whole + b"\n",
        *(flipped(whole, at) for at in (0, 999, -1)),
    ):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(StoreError, match=r"damaged|not a packed"):
            kbindex.unpack(tmp_path / "bad", kb)
    assert tree(kb) == before


def test_unpack_keeps_out_of_a_running_build(kb, packed):
    with staging(kb), pytest.raises(BuildError, match="another build"):
        kbindex.unpack(packed, kb)


FAULTS = {
    "absolute": {"name": "{root}/escaped"},
    "upward": {"name": "../../../escaped"},
    "symbolic link": {"type": tarfile.SYMTYPE, "linkname": "../../../escaped", "content": b""},
    "hard link": {"type": tarfile.LNKTYPE, "linkname": "manifest.json", "content": b""},
    "device": {"type": tarfile.CHRTYPE, "content": b""},
    "pipe": {"type": tarfile.FIFOTYPE, "content": b""},
    "more bytes": {"content": bytes(1 << 20)},
    "other bytes": {"content": b"different"},
    "long header": {"pax_headers": {"comment": "x" * (8 << 20)}},
    "unlisted": {"listed": False},
    "absolute file": {"file": "{root}/escaped"},
    "upward file": {"file": "../../escaped"},
    "upward data": {"manifest": {"data": "../escaped"}},
    "upward fingerprint": {"manifest": {"fingerprint": "0/../../escaped"}},
    "unknown format": {"manifest": {"format_version": 99}},
    "too large": {"manifest": {"files": {"huge": {"size": 1 << 60, "sha256": ""}}}},
}


def handmade(path, demo_folder, file="file", content=b"some text", listed=True, manifest=(), **header):
    """A well-sealed pack of one file."""
    fields = json.loads((demo_folder / "manifest.json").read_text())
    stated = b"some text" if content else b""
    file, digest = file.format(root=path.parent), hashlib.sha256(stated).hexdigest()
    fields["files"] = {file: {"size": len(stated), "sha256": digest}} if listed else {}
    fields.update(manifest)
    member = tarfile.TarInfo(header.pop("name", f"{fields['data']}/{file}").format(root=path.parent))
    for name, value in header.items():
        setattr(member, name, value)
    with zstandard.open(path, "wb") as stream, tarfile.open(fileobj=stream, mode="w|") as tar:
        for info, data in (
            (tarfile.TarInfo("manifest.json"), json.dumps(fields).encode()),
            (member, content),
        ):
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    archive.seal(path)
    return path


def test_a_handmade_pack_without_a_fault_is_taken(kb, tmp_path, demo_folder):
    assert list(kbindex.unpack(handmade(tmp_path / "made", demo_folder), kb).files) == ["file"]


@pytest.mark.parametrize("fault", FAULTS)
def test_an_unsound_pack_writes_nothing(kb, tmp_path, demo_folder, fault):
    path = handmade(tmp_path / "made", demo_folder, **FAULTS[fault])
    before = tree(tmp_path)
    with pytest.raises(StoreError, match=r"refused, as|not a kbindex manifest|version 99|are free"):
        kbindex.unpack(path, kb)
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 99}, "format version 99 is unknown"),
        ({"data": "/"}, "not a data folder"),
        *(
            ({"files": {name: {"size": 0, "sha256": ""}}}, "not a path inside")
            for name in ("/a", "a/../../b", "..\\a", "C:a", "")
        ),
    ],
)
def test_manifests_that_are_refused(kb, fields, message):
    edit_manifest(kb, **fields)
    with pytest.raises(StoreError, match=message):
        kbindex.Index.open(kb)


READ_ONLY = """
import os, kbindex
from kbindex.store.sparql import query
assert os.statvfs("kb").f_flag & os.ST_RDONLY
index = kbindex.Index.open("kb")
assert len(index.inlinks(index.resolve("mad cow disease")))
assert query(index, "ASK { dbr:Elbe a dbo:River }")["boolean"]
kbindex.pack("kb.pack", "kb")
"""


def test_an_index_on_a_read_only_mount_works(kb, tmp_path):
    command = in_mount_namespace("mount --bind kb kb && mount -o remount,bind,ro kb", tmp_path)
    subprocess.run([*command, sys.executable, "-c", READ_ONLY], cwd=tmp_path, check=True)
    assert (tmp_path / "kb.pack").exists()


def test_a_manifest_nested_too_deep_to_parse_is_no_manifest(tmp_path):
    (tmp_path / "manifest.json").write_text("[" * 100_000)
    with pytest.raises(StoreError, match="not a kbindex manifest"):
        kbindex.Index.open(tmp_path)


def test_a_missing_index_is_named_by_the_functions_own_argument(tmp_path):
    with pytest.raises(StoreError, match="`index=`"):
        kbindex.verify(tmp_path)
    with pytest.raises(StoreError, match="`path=`"):
        kbindex.Index.open(tmp_path)
