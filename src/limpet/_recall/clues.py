"""Whether a search has found anything at all.

Signals only compare candidates, so there is always a best one. These clues are on an absolute scale. They decide
whether the query is answered, and with a hit's distance from the best they give its score.
"""

import math

import numpy as np

from limpet._recall.matches import Matches
from limpet._storage.candidates import Integers

_TINY = 1e-9


def clues(m: Matches, mode: str, leaders: Integers) -> dict[str, float]:
    """`leaders` are the rows of the best few candidates, the best first."""
    query, pool, best = m.query, m.pool, leaders[0]
    times = pool.at[leaders].tolist()
    found = {
        "constant": 1.0,
        "store_size": math.log(min(pool.documents, 2000)),
        "query_size": math.log1p(min(float(query.weights.sum()), 12)),
        "is_turn": float(m.is_turn[best]),
        "names_speaker": float(m.has_named_speaker),
        "in_period": float(any(start <= at < end for at in times for start, end in query.periods)),
    }
    if mode != "vector":
        # A term that occurs nowhere counts as much as one that occurs once.
        rarity = np.minimum(m.rarity, query.weights * math.log(2 + pool.documents / 1.5))
        shares = rarity / max(rarity.sum(), _TINY)
        held = m.has_term[leaders]
        unknown = pool.term_frequencies == 0
        found |= {
            "covered": float((held @ shares).max()),
            "covered_by_best": float(m.has_term[best] @ shares),
            "terms_held": math.log1p(min(float((held @ query.weights).max()), 6)),
            "unknown_terms": float(unknown @ shares),
            "unknown_name": float((unknown & query.names).any()),
            "name_held": float((held & query.names).any()),
            "unspaced": float(query.unspaced),
        }
    if m.meaning:
        found |= {
            "cosine": float(m.meaning.cosine[leaders].max()),
            "cosine_of_best": float(m.meaning.cosine[best]),
            "cosine_of_turn": float(m.meaning.cosine[best] * m.is_turn[best]),
            "centred": float(m.meaning.centred[leaders].max()),
        }
    return found
