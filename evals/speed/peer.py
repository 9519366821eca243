"""Runs one peer in its own environment: `peer.py chroma|mem0 MODEL_FOLDER WORK_FOLDER`.

Each line of standard input is a JSON request, `{"grow_to": N}` or `{"search": [queries]}`. The answer to the
second is each search's seconds. The work folder holds `texts.json` and their ready `vectors.npy`.
"""

import json
import os
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
from bare import BareModel

os.environ.update(ANONYMIZED_TELEMETRY="False", MEM0_TELEMETRY="False", MEM0_DIR=f"{sys.argv[3]}/mem0-home")


class Chroma:
    def __init__(self, model: BareModel, folder: Path) -> None:
        import chromadb

        client = chromadb.PersistentClient(folder / "chroma", chromadb.Settings(anonymized_telemetry=False))
        self._collection = client.create_collection("texts", embedding_function=None, metadata={"hnsw:space": "cosine"})
        self._model = model

    def add(self, start: int, texts: list[str], vectors: np.ndarray) -> None:
        self._collection.add([str(start + place) for place in range(len(texts))], vectors, documents=texts)

    def search(self, query: str) -> list[object]:
        return self._collection.query([self._model.embed(query)], n_results=10)["documents"][0]


class Mem0:
    """As `pip install mem0ai` gives it: a local Qdrant, and none of the extras that add slower keyword search."""

    def __init__(self, model: BareModel, folder: Path) -> None:
        from mem0 import Memory
        from mem0.utils.factory import EmbedderFactory, LlmFactory

        self._model, self._ready = model, {}
        store = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
        with mock.patch.object(EmbedderFactory, "create", return_value=self), mock.patch.object(LlmFactory, "create"):
            self._memory = Memory.from_config({"vector_store": {"provider": "qdrant", "config": store}})

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return (self._ready[text] if memory_action == "add" else self._model.embed(text)).tolist()

    def add(self, start: int, texts: list[str], vectors: np.ndarray) -> None:
        self._ready = dict(zip(texts, vectors, strict=True))
        self._memory.add([{"role": "user", "content": text} for text in texts], user_id="me", infer=False)

    def search(self, query: str) -> list[object]:
        return self._memory.search(query, top_k=10, filters={"user_id": "me"}, threshold=0)["results"]


def main() -> None:
    name, model_folder, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    answers, sys.stdout = sys.stdout, sys.stderr
    peer = {"chroma": Chroma, "mem0": Mem0}[name](BareModel(model_folder), folder)
    texts, vectors = json.loads((folder / "texts.json").read_text()), np.load(folder / "vectors.npy", mmap_mode="r")
    size = 0
    for request in map(json.loads, sys.stdin):
        seconds = []
        while size < request.get("grow_to", 0):
            end = min(size + 1000, request["grow_to"])
            peer.add(size, texts[size:end], np.array(vectors[size:end]))
            size = end
        for query in request.get("search", ()):
            start = time.perf_counter()
            found = peer.search(query)
            seconds.append(time.perf_counter() - start)
            assert len(found) == 10
        print(json.dumps(seconds), file=answers, flush=True)


if __name__ == "__main__":
    main()
