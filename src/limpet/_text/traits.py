"""What a text is like, in a few bytes that the index can hold for every memory."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from limpet._text import words

SKETCH_BYTES = 32
_SUBJECT_SHIFT = 15
_OPENER_SHIFT = 31
_FIGURES_SHIFT = 47
_KEY_MASK = 0xFFFF
NAME_BITS = 31
# In a longer text, a word of change may well be about something else.
_LONGEST_CHANGE = 160


class Trait(IntEnum):
    BY_USER = 1
    BY_ASSISTANT = 2
    BY_MACHINE = 4
    ASKS = 8
    ENDS_ASKING = 16
    TELLS_TIME = 32
    HAS_NUMBER = 64
    HAS_NAME = 128
    TELLS_CHANGE = 256


ROLES = {"user": Trait.BY_USER, "assistant": Trait.BY_ASSISTANT, "system": Trait.BY_MACHINE, "tool": Trait.BY_MACHINE}

_TIME_TERMS = frozenset(
    words.terms(
        "yesterday today tonight tomorrow ago last next recently since week weekend month year monday tuesday "
        "wednesday thursday friday saturday sunday january february march april june july august september october "
        "november december"
    )
) | frozenset("昨今明周月年号")
_NUMBER_WORDS = frozenset(words.terms("two three four five six seven eight nine ten twice dozen hundred thousand"))
_NEGATIONS = frozenset(words.terms("no not never don't doesn't didn't isn't aren't can't won't without")) | {"不", "没"}
_NAME_IN_SENTENCE = re.compile(r"[a-z] [\"“']?[A-Z][A-Za-z]")
_CHANGE = re.compile(
    r"\b(?:no longer|any ?more|instead|now|(?:mov|switch|chang|rais|lower|replac|upgrad|renam|migrat|relocat)ed)\b"
    "|换成|换了|改成|改为|改到|搬到|搬家|不再",
    re.IGNORECASE,
)
_OWNED_SUBJECT = re.compile(r"\W{0,4}(?:my|our|(?:the )?[\w.-]{1,40}['’]s) (\w{1,40})", re.IGNORECASE)
_LAST_SENTENCE_ASKS = re.compile(r"[?？][^.!?。！？]*\Z")


def traits_of(text: str, speaker: str, terms: set[str]) -> int:
    """`Trait` flags, and above them what `owned_subject`, `opener` and `figures` read."""
    numbers = {term for term in terms if term[0].isdigit() or term[-1].isdigit()} | (terms & _NUMBER_WORDS)
    flags = {
        Trait.ASKS: "?" in text or "？" in text,
        Trait.ENDS_ASKING: _LAST_SENTENCE_ASKS.search(text[-200:]),
        Trait.TELLS_TIME: terms & _TIME_TERMS,
        Trait.TELLS_CHANGE: len(text) <= _LONGEST_CHANGE and _CHANGE.search(text),
        Trait.HAS_NUMBER: numbers,
        Trait.HAS_NAME: _NAME_IN_SENTENCE.search(text),
    }
    numbers_key = sum(map(words.term_key, numbers | (terms & _NEGATIONS))) & _KEY_MASK
    owned = _OWNED_SUBJECT.match(text)
    marks = ROLES.get(speaker.casefold(), 0) + sum(trait for trait, holds in flags.items() if holds)
    return (
        marks
        + (_first_key(owned[1] if owned else "") << _SUBJECT_SHIFT)
        + (_first_key(text[:60]) << _OPENER_SHIFT)
        + (numbers_key << _FIGURES_SHIFT)
    )


def _first_key(text: str) -> int:
    terms = (term for token in words.tokens(text) for term in words.token_terms(token))
    return next((short_key(words.term_key(term)) for term in terms if not words.is_stop(term)), 0)


def short_key(key: int) -> int:
    return key % _KEY_MASK + 1


def owned_subject(traits: Any) -> Any:
    """The `short_key` of "sister" in a text that starts "Ana's sister" or "My sister"; else 0."""
    return traits >> _SUBJECT_SHIFT & _KEY_MASK


def opener(traits: Any) -> Any:
    """The `short_key` of a text's first telling word, which in a statement is mostly its subject."""
    return traits >> _OPENER_SHIFT & _KEY_MASK


def figures(traits: Any) -> Any:
    """A hash of a text's numbers and negations."""
    return traits >> _FIGURES_SHIFT


def sketch_of(keys: Iterable[int]) -> bytes:
    """One-permutation MinHash: the share of used bytes that two sketches agree on estimates their Jaccard index."""
    sketch = bytearray(SKETCH_BYTES)
    for key in sorted(keys, reverse=True):
        sketch[key % SKETCH_BYTES] = key // SKETCH_BYTES % 255 + 1
    return bytes(sketch)


def name_key(key: int) -> int:
    return key % ((1 << NAME_BITS) - 1) + 1


def name_keys(person: str) -> int:
    """The `name_key`s of the first and the last word of a name, side by side; 0 for no name."""
    terms = [words.token_terms(token)[0] for token in words.tokens(person)]
    return name_key(words.term_key(terms[0])) << NAME_BITS | name_key(words.term_key(terms[-1])) if terms else 0


def split_name_keys(both: Any) -> tuple[Any, Any]:
    """Of one number or of an array of them."""
    return both >> NAME_BITS, both & ((1 << NAME_BITS) - 1)
