"""Keyed facts: in one scope, an entity's key has at most one value at any instant."""

from dataclasses import replace

from limpet._capture.indexing import Prepared, new_id
from limpet._core.access import Caller
from limpet._core.validity import ends_after, overlap
from limpet._storage.protocol import Writes
from limpet.types import Memory


def until_next_value(fact: Memory, values: list[Memory]) -> Memory:
    """A value with no end of its own lasts until the next one that is already known."""
    later = [value.valid_from for value in values if value.valid_from > fact.valid_from]
    return fact if fact.valid_to else replace(fact, valid_to=min(later, default=None))


def make_room(writes: Writes, caller: Caller, fact: Memory, values: list[Memory], prepared: Prepared) -> None:
    """Cut the key's other values back to where the new one leaves off."""
    for value in values:
        if not overlap(value, fact):
            continue
        caller.must_be_able_to_change(value)
        rest_from = fact.valid_to if fact.valid_to and ends_after(value, fact.valid_to) else None
        began_earlier = value.valid_from < fact.valid_from
        # Filling in the past must not change what was true after it.
        if rest_from and (rest_from <= writes.now or not began_earlier):
            if began_earlier:
                # The id stays with the later part. The earlier part names it, and they are forgotten together.
                earlier = replace(
                    value, id=new_id(), version=1, ref=None, sources=(value.id,), valid_to=fact.valid_from
                )
                writes.add(replace(earlier, recorded_from=fact.recorded_from), prepared.document(earlier))
            writes.revise(replace(value, valid_from=rest_from), "close")
        else:
            writes.revise(replace(value, valid_to=max(fact.valid_from, value.valid_from)), "close")
