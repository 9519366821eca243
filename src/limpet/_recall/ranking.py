"""From a pool of candidates to scored results: add the signals, reorder, calibrate, and apply the floor."""

from dataclasses import dataclass

import numpy as np

from limpet._recall import reordering, signals, weights
from limpet._recall.clues import clues
from limpet._recall.matches import Matches
from limpet._storage.candidates import Floats, Integers, Mask
from limpet.types import Match, Mode

LEADERS = 3
# The log-odds that a query is answered, under which nothing is returned. Words alone tell less, and so must say more.
_ANSWERED_FLOORS = {"hybrid": -2.5, "vector": -2.5, "fts": -1.2}
# But an unspaced script's words are guessed at, and more of a right answer's go astray.
_ANSWERED_FLOOR_UNSPACED = -2.5
# A caller who says where to look expects the answer to be there.
_ANSWERED_FLOOR_UNDER_FILTER = -4.5
# A hit is kept if it is near the best, or not far behind and scores this much.
_NEAR_BEST = 4.0
_FAR_BEHIND = 7.0
_SCORE_FLOOR = 0.015
_FEW = 30
_RARE = 2

_COMPARED_BEYOND_LIMIT = 10
_MOST_COMPARED = 200
_CLOSE_IN_MEANING = 0.35
_NEARLY_CLOSEST = 0.7
_NOTABLE_WORDS = 0.2


@dataclass(frozen=True, kw_only=True)
class Ranked:
    key: int
    score: float
    matched_via: Match
    explanation: dict[str, float] | None


def rank(m: Matches, mode: Mode, limit: int, *, filtered: bool, explain: bool) -> list[Ranked]:
    if not m.size:
        return []
    fitted = weights.fitted(mode)
    values = signals.measure(m, mode)
    totals = (fitted.of_signals @ values).astype(np.float64)
    order = in_order(m, totals)
    found = clues(m, mode, order[:LEADERS])
    adjustments = _adjustments(m, totals, order[: min(limit + _COMPARED_BEYOND_LIMIT, _MOST_COMPARED)])
    if adjustments:
        totals += sum(adjustments.values())
        order = in_order(m, totals)

    behind = totals.max() - totals
    odds = _weighed(fitted.score, found) + fitted.score["behind_best"] * behind
    scores = 1 / (1 + np.exp(-np.maximum(odds, -30)))
    passes = _has_the_words(m, mode, filtered=filtered)
    if m.query.only_dates and (timely := signals.in_period(m)) is not None:
        passes |= timely > 0
    if _weighed(fitted.answered, found) >= _answered_floor(m, mode, filtered=filtered):
        passes |= (behind <= _NEAR_BEST) | ((behind <= _FAR_BEHIND) & (scores >= _SCORE_FLOOR))
    rows = order[passes[order]][:limit]

    def explanation(row: int) -> dict[str, float]:
        names = (signal.__name__ for signal in signals.SIGNALS[mode])
        parts = dict(zip(names, fitted.of_signals * values[:, row], strict=True))
        parts |= {name: each[row] for name, each in adjustments.items()}
        return {name: round(float(part), 3) for name, part in sorted(parts.items(), key=lambda p: -p[1]) if part}

    return [
        Ranked(key=key, score=score, matched_via=via, explanation=explanation(row) if explain else None)
        for row, key, score, via in zip(
            rows.tolist(),
            m.pool.keys[rows].tolist(),
            np.maximum(scores[rows].round(4), 0.0001).tolist(),
            _matched_via(m, mode, rows),
            strict=True,
        )
    ]


def in_order(m: Matches, totals: Floats) -> Integers:
    """Best first. Age only breaks ties."""
    return np.lexsort((m.pool.at, totals.round(4)))[::-1]


def _adjustments(m: Matches, totals: Floats, rows: Integers) -> dict[str, Floats]:
    newer, repeat = np.zeros((2, m.size))
    shared = reordering.shared_words(m.pool.sketches[rows])
    newer[rows] = reordering.lifts(m, rows, totals[rows], shared)
    repeat[rows] = reordering.repeat_penalties(m, rows, (totals + newer)[rows], shared)
    return {
        name: each
        for name, each in (("older" if m.query.asks_past else "newer", newer), ("repeat", repeat))
        if each.any()
    }


def _weighed(by_name: dict[str, float], found: dict[str, float]) -> float:
    return sum(by_name[name] * value for name, value in found.items())


def _answered_floor(m: Matches, mode: Mode, *, filtered: bool) -> float:
    if filtered:
        return _ANSWERED_FLOOR_UNDER_FILTER
    return _ANSWERED_FLOOR_UNSPACED if m.query.unspaced else _ANSWERED_FLOORS[mode]


def _has_the_words(m: Matches, mode: Mode, *, filtered: bool) -> Mask:
    """Whatever the odds, what has every word of the query matches it.

    Where words are all there is, half of them will do. Any will under a filter, or among too few texts to share
    one by chance.
    """
    if mode == "vector":
        return np.zeros(m.size, bool)
    if filtered or (mode == "fts" and m.pool.documents <= _FEW):
        return m.telling_held > 0
    if mode == "fts":
        rare = m.telling & (m.pool.term_frequencies <= max(_RARE, m.pool.documents / 1000))
        return np.asarray((m.telling_held > 0.999) | ((m.telling_held > 0.499) & (m.has_term @ rare)))
    return m.telling_held > 0.999


def _matched_via(m: Matches, mode: Mode, rows: Integers) -> list[Match]:
    by_words = (m.telling_held[rows] > 0) | (m.words[rows] > _NOTABLE_WORDS)
    close = by_meaning = np.zeros(len(rows), bool)
    if m.meaning:
        close = m.meaning.cosine[rows] >= _CLOSE_IN_MEANING
        by_meaning = close | m.stands_alone[rows] | (m.closeness[rows] >= _NEARLY_CLOSEST)
    return [
        ("hybrid" if both else "fts") if words and mode != "vector" else "vector" if meaning else "context"
        for words, both, meaning in zip(by_words.tolist(), close.tolist(), by_meaning.tolist(), strict=True)
    ]
