"""English counts: "two", "a couple of", "three and a half"."""

import re

from limpet._text.periods.finds import Source
from limpet._text.periods.vocabulary import NUMBERS, VAGUE_COUNTS


def count_bounds(words: str) -> tuple[float, float]:
    """The least and the most that a count may mean."""
    parts = words.replace("-", " ").split()
    if vague := next((VAGUE_COUNTS[part] for part in parts if part in VAGUE_COUNTS), None):
        return vague
    half = 0.5 if "half" in parts else 0
    if parts[0] == "half":
        return half, half
    known = [part for part in (parts[:-3] if half else parts) if part not in ("or", "to")]
    values = [NUMBERS[part] if part in NUMBERS else float(part if part[0].isdigit() else "") for part in known]
    if len(values) > 1 and known[0].endswith("ty") and values[1] < 10:
        values[:2] = [values[0] + values[1]]
    return min(values) + half, max(values) + half


def read_count(match: re.Match[str], source: Source) -> tuple[int, float, float]:
    """Where the count starts, and its bounds. Words before it that the pattern took in are dropped."""
    words, start = match["count"], match.start("count")
    while True:
        try:
            low, high = count_bounds(words)
        except ValueError:
            first, _, words = words.partition(" ")
            if not words.strip():
                raise
            start += len(first) + 1
        else:
            if words.startswith(("to ", "or ")):
                start += 3
            return start, low, high
