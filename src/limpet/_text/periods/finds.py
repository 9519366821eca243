"""What all rules share: the text being read, a find in it, and running a rule."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from limpet._text.periods.stretches import Days, Recurring
from limpet._text.periods.vocabulary import FUTURE, INTENT, NOT_PAST, PAST, SAME_AS


def _fold_byte(char: str) -> str:
    if char.isascii():
        return char.lower()
    return "x" if char.isalpha() else "$" if char in "£¥" else " "


_FOLDED = "".join(_fold_byte(chr(code)) for code in range(256)).encode()
_SPACED = bytes(code if chr(code).isalnum() else 32 for code in range(256))


def fold(text: str) -> bytes:
    """Lower-case ASCII with every character in its place."""
    if not text.isascii():
        text = text.replace("–", "-").replace("’", "'").replace("€", "$").replace("\u202f", " ")
    return text.encode("latin-1", "replace").translate(_FOLDED)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", r"\s{1,3}"), re.ASCII)


class Find(NamedTuple):
    start: int
    end: int
    days: Days
    relative: bool = False
    # Set when the text leaves open which year or week it means.
    again: Recurring | None = None
    # Could be a name or a plain number: it counts only as part of a longer phrase.
    weak: bool = False


class Source(NamedTuple):
    """A text and its day. Looks around a find are bounded, so that reading stays linear."""

    text: str
    folded: str
    today: date

    def word_before(self, position: int) -> str:
        words = self.folded[max(0, position - 16) : position].rsplit(None, 1)
        return words[-1].lstrip("(\"'*?") if words else ""

    def word_after(self, position: int) -> str:
        """Empty if punctuation comes first."""
        after = self.folded[position : position + 16]
        return after.split()[0].rstrip(".,;:!?)") if after[:1] == " " and after[1:2].isalpha() else ""

    def ending_at(self, pattern: str, position: int) -> re.Match[str] | None:
        return compiled(pattern).search(self.folded, max(0, position - 40), position)

    def tense(self, start: int, end: int) -> int:
        """1 if the sentence clearly looks ahead, -1 if it looks back, else 0."""
        before, after = self.folded[max(0, start - 120) : start], self.folded[end : end + 60]
        for stop in (". ", "!", "?", ";", "\n", " but "):
            before, after = before.rpartition(stop)[2], after.partition(stop)[0]
        for phrase, word in SAME_AS.items():
            if phrase in before or phrase in after:
                # The first letter stays, since it may end "was".
                before, after = (part.replace(phrase, f"{phrase[0]} {word} ") for part in (before, after))
        earlier, later = (part.encode().translate(_SPACED).decode().split() for part in (before, after))
        # The nearest sign before the find governs it.
        for word in (*reversed(earlier), *later):
            if word in FUTURE:
                return 1
            if word in INTENT:
                return 1 if PAST.isdisjoint(earlier) else -1
            if word in PAST or (word[-2:] == "ed" and len(word) > 3 and word[-3] != "e" and word not in NOT_PAST):
                return -1
        return 0

    def guessed(self, start: int, end: int, again: Recurring, *, relative: bool = False, weak: bool = False) -> Find:
        return Find(start, end, again(self.today, self.tense(start, end) > 0), relative, again, weak)


class Rule(NamedTuple):
    # Groups of key words, of each of which the text must hold one. In a key word, 0 stands for any digit.
    keys: tuple[str, ...]
    pattern: str
    read: Callable[[re.Match[str], Source], Find | None]


def run(rule: Rule, text: str, source: Source) -> Iterator[Find]:
    for match in compiled(rule.pattern).finditer(text):
        try:
            find = rule.read(match, source)
        except (OverflowError, ValueError):
            continue
        if find:
            yield find


def relative_find(match: re.Match[str], days: Days) -> Find:
    return Find(match.start(), match.end(), days, relative=True)
