"""Measuring what a value adds to a reply, and cutting it to fit."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def cost(value: object) -> int:
    """Its length as structured content plus that inside the text block, even if a host escapes all but ASCII."""
    return len(json.dumps(value)) + len(json.dumps(as_text(value)))


def leading(items: Iterable[T], room: int) -> list[T]:
    """As many of the first items as fit."""
    kept = []
    for item in items:
        room -= cost(item) + 1
        if room < 0:
            break
        kept.append(item)
    return kept


def widest(cut: Callable[[int], str], width: int, room: int) -> str:
    """`cut(width)`, narrowed for as long as it does not fit."""
    while (spent := cost(text := cut(width))) > room and width > 1:
        width = max(min(width, len(text)) * room // spent, 1)
    return text


def start_of(text: str, room: int) -> str:
    """The longest start of the text that fits."""
    lengths = range(1, min(len(text), room) + 1)
    return text[: bisect_right(lengths, room, key=lambda length: cost(text[:length]))]
