"""When a memory is true."""

from datetime import datetime

from limpet.types import Memory


def is_current(memory: Memory, now: datetime) -> bool:
    """Judged no earlier than it was recorded, as a `Selection` does."""
    moment = max(now, memory.recorded_from)
    return memory.valid_from <= moment and ends_after(memory, moment)


def ends_after(memory: Memory, moment: datetime) -> bool:
    return memory.valid_to is None or memory.valid_to > moment


def overlap(one: Memory, other: Memory) -> bool:
    start = max(one.valid_from, other.valid_from)
    return ends_after(one, start) and ends_after(other, start)
