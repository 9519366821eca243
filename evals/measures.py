"""How the answer to one question is marked, from 0 to 1."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from evals.datasets import Question


def mark(set: str, question: Question, found: Sequence[str], times: Mapping[str, datetime | None]) -> float:
    """`found` holds the refs of the first ten hits."""
    if not question.evidence:
        return float(not found)
    if set in ("keywords", "first"):
        return float(not question.evidence.isdisjoint(found[:1]))
    if set.startswith("updates"):
        return float(_update_comes_first(question, found, times))
    return len(question.evidence.intersection(found)) / len(question.evidence)


def _update_comes_first(question: Question, found: Sequence[str], times: Mapping[str, datetime | None]) -> bool:
    """The new statement is above the old, and nothing unrelated that is newer than the old is above either."""
    new, old = sorted(question.evidence)
    if not (new in found and old in found and found.index(new) < found.index(old)):
        return False
    return not any(times[ref] > times[old] for ref in found[: found.index(old)] if ref != new)
