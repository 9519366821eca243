"""Memories and their parts, in words for a person."""

from contextlib import suppress
from datetime import datetime, time
from pathlib import Path

from limpet._text.excerpts import excerpt
from limpet.types import Memory

_EXCERPT = 160
_LABEL = 60


def short_id(id: str) -> str:
    return id[:8]


def counted(number: int, one: str = "memory", many: str = "memories") -> str:
    return f"{number:,} {one if number == 1 else many}"


def day(moment: datetime) -> str:
    return _local(moment).date().isoformat()


def minute(moment: datetime) -> str:
    return _local(moment).isoformat(" ", "minutes")


def gist(memory: Memory, query: str = "") -> str:
    """Whose words they are or where they stand, then the part of the text that bears on the query."""
    subject = " ".join(filter(None, (memory.entity, memory.key)))
    labels = [excerpt(label, _LABEL) for label in (memory.speaker, subject, memory.title) if label]
    if memory.path:
        labels = [f"{_short_path(memory.path)}:{memory.start_line}"]
    text = ": ".join((*labels, excerpt(" ".join(memory.text.split()), _EXCERPT, query)))
    return f"(pinned) {text}" if memory.pinned else text


def masking(memory: Memory) -> list[str]:
    return [f"Masked before saving: {', '.join(memory.masked)}."] if memory.masked else []


def _local(moment: datetime) -> datetime:
    # Midnight is how a bare date is kept, and another zone would turn it into the day before.
    if moment.time() != time():
        with suppress(OSError, OverflowError, ValueError):
            return moment.astimezone()
    return moment


def _short_path(path: str) -> str:
    with suppress(OSError, ValueError):
        return str(Path(path).relative_to(Path.cwd()))
    with suppress(RuntimeError, ValueError):
        return str("~" / Path(path).relative_to(Path.home()))
    return path
