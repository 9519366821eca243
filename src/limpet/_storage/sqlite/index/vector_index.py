"""One model's vectors, a row for each piece of a document."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limpet._storage.candidates import Floats, Vectors
from limpet._storage.sql.executor import Executor
from limpet._storage.sqlite import packs
from limpet._storage.sqlite.index.arrays import Column, Indices, highest, spans
from limpet._storage.sqlite.index.sign_bits import SignBits
from limpet.errors import EmbeddingError

# Up to this many pieces are compared in full. Past it, their sign bits pick that many to compare.
SHORTLIST = 1024
_CENTRE_SAMPLE = 512
# A handful of vectors says little about what is typical, so their mean counts for less.
_CENTRE_PRIOR = 32


@dataclass(frozen=True)
class Pieces:
    """The pieces of some documents. `excluded` marks all the others, and `centre` is their mean vector."""

    places: Indices
    excluded: NDArray[np.bool_] | None
    centre: Floats


class VectorIndex:
    def __init__(self, model: str, dimensions: int) -> None:
        self.model = model
        self.dimensions = dimensions
        self.piece_count = Column(np.int32)
        self._first_piece = Column(np.int32)
        self._document = Column(np.int32)
        self._scale = Column(np.float32)
        self._codes = Column(np.int8, dimensions)
        self._signs = SignBits()
        self._last = 0
        self._searched = False

    def catch_up(self, run: Executor, last: int, last_document: int) -> None:
        self.piece_count.resize(last_document + 1)
        self._first_piece.resize(last_document + 1)
        self._codes.reserve(len(self._codes) + last - self._last)
        for arrays in packs.load(run, packs.VECTORS, self._last, last, self.model):
            documents, pieces = arrays["document"], arrays["pieces"]
            if len(arrays["codes"]) != len(arrays["scale"]) * self.dimensions:
                raise EmbeddingError(f"{self.model} now gives vectors of another size than the stored ones")
            self.piece_count.values[documents] = pieces
            self._first_piece.values[documents] = len(self._codes) + np.cumsum(pieces) - pieces
            self._document.extend(np.repeat(documents, pieces))
            self._scale.extend(arrays["scale"])
            self._codes.extend(arrays["codes"].reshape(-1, self.dimensions))
        self._last = last

    def pieces_of(self, wanted: NDArray[np.bool_]) -> Pieces:
        included = wanted.take(self._document.values)
        places = np.flatnonzero(included)
        sample = places[:: len(places) // _CENTRE_SAMPLE + 1]
        total = np.einsum("ij,i->j", self._codes.values[sample].astype(np.float32), self._scale.values[sample])
        centre = total / np.float32(len(sample) + _CENTRE_PRIOR)
        return Pieces(places, None if len(places) == len(included) else ~included, centre)

    def nearest(self, query: Floats, pieces: Pieces, count: int) -> Indices:
        """The documents of the `count` pieces nearest to the query."""
        places = pieces.places
        shortlist = max(SHORTLIST, 4 * count)
        # Making the sign bits costs more than one full comparison, which is all that a command needs.
        if len(places) > 2 * shortlist and self._searched:
            self._signs.catch_up(self._codes.values, self._scale.values)
            places = self._signs.nearest(query, shortlist, pieces.excluded)
        self._searched = True
        scores = self._dot(places, query - pieces.centre)
        return self._document.values.take(places.take(highest(scores, count))).astype(np.intp)

    def vectors_of(self, documents: Indices, pieces: Pieces) -> Vectors:
        sizes = self.piece_count.values.take(documents)
        places = spans(self._first_piece.values.take(documents), sizes)
        codes = self._codes.values.take(places, axis=0).astype(np.float32)
        return Vectors(rows=codes, scales=self._scale.values.take(places), sizes=sizes, centre=pieces.centre)

    def among(self, pieces: Pieces, documents: Indices) -> Pieces:
        """Only those of these documents, seen from the same centre."""
        places = spans(self._first_piece.values.take(documents), self.piece_count.values.take(documents))
        excluded = np.ones(len(self._codes), bool)
        excluded[places] = False
        return Pieces(np.flatnonzero(~excluded), excluded, pieces.centre)

    def _dot(self, places: Indices, vector: Floats) -> Floats:
        # In slices that stay in the processor's cache. `vecdot` starts no threads, which a matrix product may.
        scores = np.empty(len(places), np.float32)
        for start in range(0, len(places), 256):
            codes = self._codes.values.take(places[start : start + 256], axis=0)
            np.vecdot(codes.astype(np.float32), vector, out=scores[start : start + 256])
        scores *= self._scale.values.take(places)
        return scores
