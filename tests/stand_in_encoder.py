"""A tiny sentence encoder in the real layout. Each word has a seeded vector, which its synonyms share."""

import json
import re

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from support import SAMPLE

SYNONYMS = [
    ("doctor", "physician"),
    ("car", "automobile"),
    ("buy", "purchase"),
    ("flood", "deluge"),
    ("child", "kid"),
]
DIMENSIONS = 64


def write_encoder(folder, pooling="mean_tokens", longest=64):
    text = "".join((SAMPLE / name).read_text("utf-8") for name in ("texts.jsonl", "long_abstracts_en.ttl"))
    words = set(re.findall("[a-z]+", text.lower()))
    vocabulary = {word: at for at, word in enumerate(["[UNK]", *sorted(words.union(*SYNONYMS))])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }

    table = np.random.default_rng(0).normal(size=(len(vocabulary), DIMENSIONS)).astype(np.float32)
    table[[at for word, at in vocabulary.items() if len(word) < 4 or at == 0]] *= (
        0.05  # as stop words weigh little
    )
    for word, synonym in SYNONYMS:
        table[vocabulary[word]] = table[vocabulary[synonym]] = np.sign(table[vocabulary[word]])
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "stand-in",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
            for name in ("input_ids", "attention_mask")
        ],
        [
            helper.make_tensor_value_info(
                "last_hidden_state", TensorProto.FLOAT, ["texts", "tokens", DIMENSIONS]
            )
        ],
        [numpy_helper.from_array(table, "table")],
    )
    for part in ("onnx", "1_Pooling"):
        (folder / part).mkdir(parents=True)
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]),
        folder / "onnx/model.onnx",
    )
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": longest}))
    (folder / "README.md").write_text("---\nlicense: mit\n---\n")
    return folder
