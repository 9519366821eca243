"""Which candidates are good enough to return."""

import numpy as np

from limpet._recall.matches import Matches
from limpet._recall.signals import in_period
from limpet._storage.candidates import Floats, Mask
from limpet.types import Mode

# The log-odds that a query is answered, under which nothing is returned. Words alone tell less, and so must say more.
_ANSWERED = {"hybrid": -2.5, "vector": -2.5, "fts": -1.2}
# But an unspaced script's words are guessed at, and more of a right answer's go astray.
_ANSWERED_UNSPACED = -2.5
# A caller who says where to look expects the answer to be there.
_ANSWERED_UNDER_FILTER = -4.5
# A hit is kept if it is near the best, or not far behind and scores this much.
_NEAR_BEST = 4.0
_FAR_BEHIND = 7.0
_LEAST_SCORE = 0.015
_FEW_TEXTS = 30
_RARE_IN_TEXTS = 2


def passing(m: Matches, mode: Mode, answered: float, behind: Floats, scores: Floats, *, filtered: bool) -> Mask:
    passes = _has_the_words(m, mode, filtered=filtered)
    if m.query.only_dates and (timely := in_period(m)) is not None:
        passes |= timely > 0
    least = _ANSWERED_UNDER_FILTER if filtered else _ANSWERED_UNSPACED if m.query.unspaced else _ANSWERED[mode]
    if answered >= least:
        passes |= (behind <= _NEAR_BEST) | ((behind <= _FAR_BEHIND) & (scores >= _LEAST_SCORE))
    return passes


def _has_the_words(m: Matches, mode: Mode, *, filtered: bool) -> Mask:
    """Whatever the odds, what has every word of the query matches it.

    Where words are all there is, half of them will do. Any will under a filter, or among too few texts to share
    one by chance.
    """
    if mode == "vector":
        return np.zeros(m.size, bool)
    if filtered or (mode == "fts" and m.pool.documents <= _FEW_TEXTS):
        return m.telling_held > 0
    if mode == "fts":
        rare = m.telling & (m.pool.term_frequencies <= max(_RARE_IN_TEXTS, m.pool.documents / 1000))
        return np.asarray((m.telling_held > 0.999) | ((m.telling_held > 0.499) & (m.has_term @ rare)))
    return m.telling_held > 0.999
