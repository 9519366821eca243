"""What was forgotten is kept as a hash, so that importing it again does not bring it back."""

import re

from limpet._core.access import scopes_seen_from
from limpet._storage.protocol import Reads, Writes
from limpet._storage.records import digest
from limpet.types import Memory, Scope

_LIST_MARK = re.compile(r"\s*(?:[-*+>]|\d+[.)])\s+")


def bury(writes: Writes, memory: Memory) -> None:
    if fingerprint := _fingerprint(memory):
        writes.add_tombstone(fingerprint, memory.scope)


def lift(writes: Writes, memory: Memory) -> None:
    if fingerprint := _fingerprint(memory):
        writes.remove_tombstone(fingerprint, memory.scope)


def covers_turn(reads: Reads, conversation: str, ref: str, scope: Scope) -> bool:
    return reads.has_tombstone(_of_turn(conversation, ref), [scope])


def covers_text(reads: Reads, text: str, scope: Scope) -> bool:
    return reads.has_tombstone(_of_text(text), scopes_seen_from(scope))


def _fingerprint(memory: Memory) -> bytes | None:
    # A turn is known by its place, as forgetting one "yes" must not silence all others. A keyed fact's
    # text ("down") says nothing without its key.
    if memory.kind == "turn":
        return _of_turn(memory.conversation, memory.ref) if memory.ref else None
    return None if memory.key else _of_text(memory.text)


def _of_turn(conversation: str | None, ref: str) -> bytes:
    return digest("turn", conversation, ref)


def _of_text(text: str) -> bytes:
    mark = _LIST_MARK.match(text)
    return digest("text", " ".join(text[mark.end() if mark else 0 :].casefold().split()).rstrip(".!。"))
