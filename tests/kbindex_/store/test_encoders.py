import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file
from stand_in_encoder import DIMENSIONS, write_encoder
from support import SAMPLE

import kbindex
from kbengine import Engine
from kbindex.errors import EncoderError, FetchError
from kbindex.fetch import fetch_encoder
from kbindex.store.encoders import choose_encoder, files_in
from kbindex.store.sentence_encoder import Encoder

LINKS = SAMPLE / "page_links_en.ttl"


def test_synonyms_are_near_and_each_vector_is_its_texts_own(stand_in_encoder):
    encoder, texts = Encoder(stand_in_encoder), ["A doctor.", "A physician.", "The river.", ""]
    vectors = encoder.encode(texts)
    assert vectors[0] @ vectors[1] > 0.99 > 0.5 > vectors[0] @ vectors[2]
    assert all(
        np.array_equal(encoder.encode([text])[0], vector) for text, vector in zip(texts, vectors, strict=True)
    )


def test_a_text_past_the_models_length_is_read_to_its_end(stand_in_encoder):
    long, doctor = Encoder(stand_in_encoder).encode(["a " * 300 + "doctor " * 60, "doctor"])
    assert long @ doctor > 0.5


def test_the_models_own_pooling_and_dense_layer_are_used(tmp_path):
    folder = write_encoder(tmp_path / "first", pooling="cls_token")
    first, alone = Encoder(folder).encode(["doctor river", "doctor"])
    assert first @ alone == pytest.approx(1)
    (folder / "2_Dense").mkdir()
    (folder / "2_Dense/config.json").write_text(
        json.dumps({"activation_function": "torch.nn.modules.linear.Identity"})
    )
    save_file(
        {"linear.weight": np.eye(8, DIMENSIONS, dtype=np.float32)}, folder / "2_Dense/model.safetensors"
    )
    assert Encoder(folder).encode(["doctor"])[0] == pytest.approx(alone[:8] / np.linalg.norm(alone[:8]))


def test_a_pack_carries_the_encoder_and_its_licence_and_no_stray_file(stand_in_encoder, tmp_path):
    folder = shutil.copytree(stand_in_encoder, tmp_path / "mine")
    (folder / "notes.txt").write_text("private")
    kbindex.build(LINKS, tmp_path / "kb", pipeline="blank:en", encoder=folder)
    shutil.rmtree(folder)
    kbindex.pack(tmp_path / "kb.pack", tmp_path / "kb")
    assert not any("notes" in name for name in kbindex.unpack(tmp_path / "kb.pack", tmp_path / "copy").files)
    engine = Engine.open(tmp_path / "copy")
    assert (engine.info().encoder, engine.info().licences["mine"]) == ("mine", "mit")
    assert engine.index.encoder.encode(["river"]).shape == (1, DIMENSIONS)


def test_only_an_english_build_takes_the_fetched_encoder_unasked(stand_in_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("KBINDEX_HOME", str(tmp_path))
    assert choose_encoder(None, "en") is None
    folder = shutil.copytree(stand_in_encoder, tmp_path / "encoders/all-MiniLM-L6-v2")
    assert [choose_encoder(*asked) for asked in ((None, "en"), (None, "fr"), ("none", "en"))] == [
        folder,
        None,
        None,
    ]


@pytest.mark.parametrize("broken", ["onnx/model.onnx", "tokenizer.json"])
def test_a_damaged_or_missing_file_stops_the_build_at_once(stand_in_encoder, tmp_path, broken):
    folder = shutil.copytree(stand_in_encoder, tmp_path / "mine")
    for damage in (lambda file: file.write_text("no"), lambda file: file.unlink()):
        damage(folder / broken)
        with pytest.raises(EncoderError, match="mine"):
            kbindex.build(LINKS, tmp_path / "kb", pipeline="blank:en", encoder=folder)
    assert not (tmp_path / "kb").exists()


@pytest.fixture
def hub(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def publish(encoder, name, hub_folder):
    shutil.copytree(encoder, hub_folder / name / "resolve/abc")
    listed = [{"rfilename": file} for file in (*files_in(encoder), "weights.bin", "../LICENSE")]
    (page := hub_folder / "api/models" / name).parent.mkdir(parents=True)
    page.write_text(json.dumps({"sha": "abc", "siblings": listed}))


def test_any_model_of_the_hub_is_fetched(stand_in_encoder, hub, tmp_path):
    publish(stand_in_encoder, "owner/tiny", tmp_path / "hub")
    assert files_in(fetch_encoder("owner/tiny", tmp_path / "to", mirror=hub)) == files_in(stand_in_encoder)


def test_a_model_never_stands_in_for_another_of_its_name(stand_in_encoder, hub, tmp_path, monkeypatch):
    monkeypatch.setenv("KBINDEX_HOME", str(tmp_path / "home"))
    publish(stand_in_encoder, name := "owner/all-MiniLM-L6-v2", tmp_path / "hub")
    assert fetch_encoder(name, mirror=hub) == choose_encoder(name, "en")
    assert choose_encoder(None, "en") is None
    with pytest.raises(FetchError, match="not on the host"):
        fetch_encoder("other/all-MiniLM-L6-v2", mirror=hub)
    with pytest.raises(EncoderError, match="no such encoder"):
        choose_encoder("other/all-MiniLM-L6-v2", "en")


def test_other_bytes_than_the_pinned_ones_are_refused(stand_in_encoder, hub, tmp_path):
    served = tmp_path / "hub/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/onnx"
    served.mkdir(parents=True)
    shutil.copy(stand_in_encoder / "onnx/model.onnx", served / "model_quantized.onnx")
    with pytest.raises(FetchError, match="checksum"):
        fetch_encoder("all-MiniLM-L6-v2", tmp_path / "to", mirror=hub)
    assert not (tmp_path / "to/all-MiniLM-L6-v2").exists()


def test_the_real_encoder_sees_paraphrase(real_encoder):
    encoder = Encoder(real_encoder)
    a, b, c = encoder.encode(
        ["A man is buying a car.", "A guy purchases an automobile.", "Lava cools into rock."]
    )
    assert encoder.likeness(a @ b) > 0.6 > 0.15 > encoder.likeness(a @ c)


def test_onnxruntime_keeps_no_telemetry(encoded_folder, tmp_path):
    code = "import sys, kbindex; kbindex.Index.open(sys.argv[1]).encoder.encode(['river'])"
    subprocess.run([sys.executable, "-c", code, encoded_folder], env={"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
