"""Keeping the model's vectors between runs. It changes no result, as a text's vector depends on nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any
from unittest import mock

import apsw
import numpy as np

from limpet._providers.builtin import BuiltinEmbedder

DEFAULT_FILE = Path(__file__).parent.parent / ".cache" / "vectors.db"


@contextmanager
def cached_vectors(file: Path = DEFAULT_FILE) -> Iterator[None]:
    file.parent.mkdir(exist_ok=True)
    cache = apsw.Connection(str(file))
    cache.set_busy_timeout(60_000)
    cache.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").fetchall()
    cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    embed = BuiltinEmbedder.embed

    def embed_once(embedder: BuiltinEmbedder, texts: Sequence[str]) -> Any:
        keys = [blake2b(f"{embedder.model}\n{text}".encode(), digest_size=16).digest() for text in texts]
        found = {key: cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).get for key in keys}
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if found[key] is None}:
            fresh = dict(zip(missing, map(np.ndarray.tobytes, embed(embedder, list(missing.values()))), strict=True))
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
            found |= fresh
        return np.stack([np.frombuffer(found[key], np.float32) for key in keys])

    with mock.patch.object(BuiltinEmbedder, "embed", embed_once):
        yield
    cache.close()
