"""Run a sentence encoder with onnxruntime and tokenizers, as sentence-transformers would run it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import EncoderError
from ..util.arrays import Array, unit_rows
from ..util.locks import cached_property
from ..util.threads import in_threads
from .encoders import TOKENIZER, files_in, model_file

_MOST_TOKENS = 256  # at once, unless the model takes fewer; attention costs the square of this
_TEXTS_A_THREAD = 4
# Sentences that have nothing in common. Models differ widely in the cosine that they give to such texts.
_UNRELATED = (
    "The council approved a budget for repairing two bridges.",
    "Whisk the eggs with sugar until they turn pale.",
    "The patient's fever fell after three days of treatment.",
    "She scored twice in the second half of the final.",
    "A prime number has exactly two divisors.",
    "The orchestra rehearsed the symphony's slow movement.",
    "Glaciers carve deep valleys as they advance.",
    "Restart the router if the light keeps blinking.",
    "The judge dismissed the appeal for lack of evidence.",
    "Owls hunt mice and voles at dusk.",
)


class Encoder:
    """Turns texts into unit vectors. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name

    def encode(self, texts: Sequence[str]) -> Array:
        """A row for each text, which does not depend on the other texts.

        A model with 8-bit weights scales its numbers by the whole batch, so each text is run by itself.
        """
        model = self._model
        if len(texts) <= _TEXTS_A_THREAD:
            rows = list(map(model.vector, texts))
        else:
            groups = (
                texts[first : first + _TEXTS_A_THREAD] for first in range(0, len(texts), _TEXTS_A_THREAD)
            )
            rows = [
                row
                for group in in_threads(lambda some: list(map(model.vector, some)), groups)
                for row in group
            ]
        return unit_rows(np.array(rows, np.float32).reshape(len(texts), model.dimensions))

    @property
    def dimensions(self) -> int:
        return self._model.dimensions

    def likeness(self, cosines: Array) -> Array:
        """Cosines on a scale that suits any model: about 0 for unrelated texts, and 1 for the same."""
        scaled: Array = (cosines - self.unrelated) / (1 - self.unrelated)
        return scaled

    @cached_property
    def unrelated(self) -> float:
        """The mean cosine of unrelated sentences."""
        vectors = self.encode(_UNRELATED)
        return min(round(float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()), 2), 0.99)

    def check(self) -> None:
        """Raise `EncoderError` unless the model runs."""
        self.encode([])

    @cached_property
    def _model(self) -> "_Model":
        try:
            return _Model(self.folder)
        except Exception as error:  # neither library's errors have a common base
            cause = str(error).strip().partition("\n")[0][:200]
            raise EncoderError(
                f"{self.folder}: cannot be run as a sentence encoder ({cause}); fetch or export it again"
            ) from error


class _Model:
    def __init__(self, folder: Path) -> None:
        # As it starts, onnxruntime would report to its makers. Only this variable stops it in time.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        def settings(name: str) -> Any:
            return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # texts run side by side instead
        options.log_severity_level = 4
        path = folder / str(model_file(files_in(folder)))
        self._session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

        stated = settings("sentence_bert_config.json")
        whole = {**settings(TOKENIZER), "padding": None, "truncation": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(whole))
        # Version 1 of tokenizers has this further step, and transformers still keeps users on version 0.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._most_tokens = min(stated.get("max_seq_length") or _MOST_TOKENS, _MOST_TOKENS)
        self._lower = bool(stated.get("do_lower_case"))
        prompts = settings("config_sentence_transformers.json")
        self._prompt = (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), "")
        pooling = settings("1_Pooling/config.json")
        self._pooling = " ".join(
            str(on if key == "pooling_mode" else key) for key, on in pooling.items() if on
        )
        self._dense = [_Dense(layer) for layer in sorted(folder.glob("[0-9]_Dense"))]
        self.dimensions = len(self._run(self._tokenizer.encode("a").ids))

    def vector(self, text: str) -> Array:
        """Of a text that is too long for the model, the sum of its halves, each weighted by its length."""
        written = self._prompt + (text.lower() if self._lower else text)
        ids = self._tokenizer.encode(written.encode(errors="replace").decode()).ids
        if len(ids) <= self._most_tokens or len(text) < 2:
            return len(ids) * self._run(ids) if ids else np.zeros(self.dimensions, np.float32)
        middle = max(text.find(" ", len(text) // 2, 3 * len(text) // 4), len(text) // 2)
        both: Array = self.vector(text[:middle]) + self.vector(text[middle:])
        return both

    def _run(self, ids: list[int]) -> Array:
        row = np.array([ids], np.int64)
        known = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        known["position_ids"] = np.arange(len(ids))[None]
        found: Array = self._session.run([self._output], {name: known[name] for name in self._inputs})[0][0]
        if found.ndim == 1:  # the export pools by itself
            return found
        if "cls" in self._pooling or "lasttoken" in self._pooling:
            found = found[0 if "cls" in self._pooling else -1]
        else:
            found = found.max(axis=0) if "max" in self._pooling else found.mean(axis=0)
        for layer in self._dense:
            found = layer(found)
        return found


class _Dense:
    """A layer that some models apply after pooling."""

    def __init__(self, folder: Path) -> None:
        from safetensors.numpy import load_file

        self._weights = load_file(folder / "model.safetensors")
        self._tanh = json.loads((folder / "config.json").read_bytes())["activation_function"].endswith("Tanh")

    def __call__(self, vector: Array) -> Array:
        found: Array = self._weights["linear.weight"] @ vector + self._weights.get("linear.bias", 0)
        return np.tanh(found) if self._tanh else found
