"""What a search asks of storage, and the raw material that comes back. All scoring happens above."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.int64]


@dataclass(frozen=True, kw_only=True)
class Probe:
    """Ask for up to `size` candidates by these term keys, and as many by this vector of this model."""

    terms: tuple[int, ...]
    vector: Floats | None
    model: str | None
    size: int


@dataclass(frozen=True, kw_only=True)
class Pool:
    """Candidates and their neighbours in conversation, one row each, with statistics of the selection.

    `before` and `after` give the row of the adjacent turn, or -1. The cosines are those of a memory's best
    piece, and 0 where it has no vector; `centred` is taken after subtracting the selection's mean vector.
    """

    keys: Integers
    term_counts: Floats
    lengths: Floats
    cosine: Floats
    centred: Floats
    at: Integers
    before: Integers
    after: Integers

    documents: int
    mean_length: float
    term_frequencies: Floats
    unembedded: int
