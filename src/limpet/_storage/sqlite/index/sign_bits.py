"""A bit for each dimension of each vector: enough to find the likely neighbours many times faster."""

import numpy as np
from numpy.typing import NDArray

from limpet._storage.candidates import Floats
from limpet._storage.sqlite.index.arrays import Column, Indices

_SLICE = 32_768
_FAR = np.iinfo(np.uint16).max


class SignBits:
    """Which side of the mean each vector lies on. Each 64 dimensions have an array, as NumPy scans that best."""

    def __init__(self) -> None:
        self._words: list[Column] = []
        self._mean: Floats = np.zeros(0, np.float32)
        self._size = 0
        self._size_at_mean = 0

    def catch_up(self, codes: NDArray[np.int8], scale: Floats) -> None:
        if len(codes) > 2 * self._size_at_mean:
            step = len(codes) // 4096 + 1
            self._mean = (codes[::step] * scale[::step, None]).mean(axis=0)
            self._words = [Column(np.uint64) for _ in range(0, codes.shape[1], 64)]
            self._size, self._size_at_mean = 0, len(codes)
        for start in range(self._size, len(codes), 1024):
            vectors = codes[start : start + 1024] * scale[start : start + 1024, None]
            for column, words in zip(self._words, self._encode(vectors).T, strict=True):
                column.extend(words)
        self._size = len(codes)

    def nearest(self, query: Floats, count: int, excluded: NDArray[np.bool_] | None) -> Indices:
        """About `count` places, which must be fewer than are not excluded."""
        [query_words] = self._encode(query[None])
        distances = np.zeros(self._size, np.uint16)
        for start in range(0, self._size, _SLICE):
            total = distances[start : start + _SLICE]
            for column, word in zip(self._words, query_words, strict=True):
                total += np.bitwise_count(column.values[start : start + _SLICE] ^ word)
        if excluded is not None:
            distances |= excluded * np.uint16(_FAR)
        return np.flatnonzero(distances <= np.partition(distances, count)[count])

    def _encode(self, vectors: Floats) -> NDArray[np.uint64]:
        bits = np.zeros((len(vectors), 64 * len(self._words)), bool)
        bits[:, : vectors.shape[1]] = vectors > self._mean
        return np.packbits(bits, axis=1).view(np.uint64)
