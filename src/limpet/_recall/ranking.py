"""Scoring a pool of candidates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limpet._storage.candidates import Floats, Pool

_NEIGHBOUR_SHARE = 0.25
_CLOSE_IN_MEANING = 0.35
_FLOOR = 0.35
_FLOOR_UNDER_FILTER = 0.15


@dataclass(frozen=True)
class Ranking:
    """Rows of the pool that pass the floor, best first."""

    rows: NDArray[np.intp]
    scores: Floats
    by_words: NDArray[np.bool_]
    by_meaning: NDArray[np.bool_]


def rank(pool: Pool, *, filtered: bool) -> Ranking:
    rarity = np.log1p((pool.documents - pool.term_frequencies + 0.5) / (pool.term_frequencies + 0.5))
    damping = 1.2 * (0.25 + 0.75 * pool.lengths / max(pool.mean_length, 1))
    words = (pool.term_counts / (pool.term_counts + damping[:, None])) @ rarity
    own = _of_best(words) + _of_best(pool.centred)
    padded = np.append(own, 0)
    total = own + _NEIGHBOUR_SHARE * (padded[pool.before] + padded[pool.after])
    coverage = (pool.term_counts > 0).sum(axis=1) / max(len(rarity), 1)
    evidence = np.maximum(coverage, pool.cosine)
    scores = _of_best(total) * evidence.max(initial=0)
    rows = np.lexsort((-pool.keys, -pool.at, -scores))
    rows = rows[evidence[rows] >= (_FLOOR_UNDER_FILTER if filtered else _FLOOR * 0.9)]
    return Ranking(rows, scores[rows], words[rows] > 0, pool.cosine[rows] >= _CLOSE_IN_MEANING)


def _of_best(scores: Floats) -> Floats:
    relative: Floats = np.maximum(scores, 0) / max(scores.max(initial=0), 1e-9)
    return relative
