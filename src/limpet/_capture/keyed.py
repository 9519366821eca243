"""Keyed facts: in one scope, an entity's key has at most one value at any instant."""

from dataclasses import replace

from limpet._capture.indexing import Prepared, new_id
from limpet._core.access import Caller
from limpet._core.validity import ends_after, overlap
from limpet._storage.protocol import Writes
from limpet.types import Memory


def make_room(writes: Writes, caller: Caller, fact: Memory, values: list[Memory], prepared: Prepared) -> Memory:
    """Cut the key's other values back to where the new one leaves off, and return it with its final end."""
    if fact.valid_to is None:
        later = [value.valid_from for value in values if value.valid_from > fact.valid_from]
        fact = replace(fact, valid_to=min(later, default=None))
    for value in values:
        if not overlap(value, fact):
            continue
        caller.must_be_able_to_change(value)
        rest_from = fact.valid_to if fact.valid_to and ends_after(value, fact.valid_to) else None
        if value.valid_from >= fact.valid_from and rest_from:
            writes.revise(replace(value, valid_from=rest_from), "close")
            continue
        writes.revise(replace(value, valid_to=max(fact.valid_from, value.valid_from)), "close")
        if rest_from and rest_from <= writes.now:
            # Filling in the past must not change what was true after it.
            rest = replace(value, id=new_id(), version=1, ref=None, recorded_from=fact.recorded_from)
            writes.add(replace(rest, at=rest_from, valid_from=rest_from), prepared.document(rest))
    return fact
