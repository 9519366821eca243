"""The least that embeds a text: what the peers are given, and what Limpet is measured against.

As a script: `bare.py MODEL_FOLDER TEXT`. It imports nothing of Limpet's, so the peers' environment can run it.
"""

import os
import sys

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import tokenizers


class BareModel:
    def __init__(self, folder: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(f"{folder}/onnx/model_quantized.onnx", options)
        tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

    def embed(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, inputs)[0][0].sum(axis=0)
        return vector / np.linalg.norm(vector)


if __name__ == "__main__":
    BareModel(sys.argv[1]).embed(sys.argv[2])
