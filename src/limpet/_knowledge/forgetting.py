"""Forgetting, which can be undone for a while, and erasing, which cannot."""

from dataclasses import replace
from datetime import datetime, timedelta

from limpet import _limits
from limpet._core import access, checks, tombstones
from limpet._core.access import Caller
from limpet._core.intake import Intake
from limpet._core.resolving import resolve
from limpet._core.session import EMBED_JOB, PURGE_JOB, SCRUB_JOB, Session
from limpet._core.validity import overlap
from limpet._storage.protocol import Reads, Writes
from limpet.errors import ConflictError, InvalidInputError, NotAllowedError, NotFoundError
from limpet.types import Memory, Removed

GRACE = timedelta(days=_limits.UNFORGET_DAYS)
_PURGE_BATCH = 256


def forget(session: Session, id: object, conversation: object) -> Removed:
    caller = session.caller
    with session.write() as writes:
        named = _named(writes, caller, id, conversation, forgotten_too=False)
        if id is not None:
            caller.must_be_able_to_change(named[0])
        memories = [
            memory
            for memory in _with_source_turns(writes, caller, named)
            if memory.state != "forgotten" and caller.may_change(memory)
        ]
        for memory in memories:
            writes.revise(replace(memory, state="forgotten"), "forget")
            tombstones.bury(writes, memory)
        writes.request_job(PURGE_JOB, writes.now + GRACE)
    return _removed(session, memories)


def unforget(session: Session, id: object, conversation: object) -> list[Memory]:
    caller = session.caller
    with session.write() as writes:
        named = _named(writes, caller, id, conversation, forgotten_too=True)
        forgotten = [memory for memory in named if memory.state == "forgotten"]
        if not forgotten:
            raise ConflictError("that has not been forgotten, so there is nothing to bring back")
        if id is not None and named[0].sources:
            along = {memory.id for memory in writes.changed_with(named[0].id)}
            forgotten = [memory for memory in _with_source_turns(writes, caller, named) if memory.id in along]
        restored = [_restore(writes, caller, memory) for memory in forgotten]
        writes.request_job(EMBED_JOB, writes.now)
    return restored


def erase(session: Session, id: object, conversation: object) -> Removed:
    session.caller.must_be_owner("erase")
    with session.write() as writes:
        named = _named(writes, session.caller, id, conversation, forgotten_too=True)
        memories = _with_source_turns(writes, session.caller, named)
        _erase(writes, memories)
    return _removed(session, memories)


def purge(session: Session) -> tuple[int, datetime | None]:
    """Erase a batch of what was forgotten long enough ago. Gives how many, and when the next is due."""
    with session.write() as writes:
        waiting = writes.forgotten(_PURGE_BATCH + 1)
        overdue = [memory for memory in waiting[:_PURGE_BATCH] if memory.recorded_from + GRACE <= writes.now]
        _erase(writes, overdue)
    left = waiting[len(overdue) :]
    return len(overdue), left[0].recorded_from + GRACE if left else None


def _erase(writes: Writes, memories: list[Memory]) -> None:
    for memory in memories:
        tombstones.bury(writes, memory)
    writes.erase([memory.id for memory in memories])
    if memories:
        writes.request_job(SCRUB_JOB, writes.now)


def _named(reads: Reads, caller: Caller, id: object, conversation: object, *, forgotten_too: bool) -> list[Memory]:
    if (id is None) == (conversation is None):
        raise InvalidInputError("give either the id of a memory or a conversation")
    if id is not None:
        return [resolve(reads, caller, id, forgotten_too=forgotten_too)]
    name = Intake().name("conversation", conversation)
    found = reads.in_conversation(name, access.readable(reads, caller))
    if not any(forgotten_too or memory.state != "forgotten" for memory in found):
        raise NotFoundError(f"no conversation is called {checks.shown(name)}")
    return found


def _with_source_turns(reads: Reads, caller: Caller, memories: list[Memory]) -> list[Memory]:
    """The turns that a fact was drawn from say the same thing, so they share its fate."""
    scopes = access.readable(reads, caller)
    sources = (reads.by_id(id, scopes) for memory in memories for id in memory.sources)
    turns = [source for source in sources if source and source.kind == "turn"]
    return list({memory.id: memory for memory in (*memories, *turns)}.values())


def _restore(writes: Writes, caller: Caller, memory: Memory) -> Memory:
    forgetting = writes.history(memory.id)[-1]
    if not caller.is_owner and (forgetting.by_owner or forgetting.agent != caller.scope.agent):
        raise NotAllowedError(f"someone else forgot memory {memory.id}, so only the owner may bring it back")
    if memory.recorded_from + GRACE <= writes.now:
        raise NotFoundError(f"memory {memory.id} was forgotten over {GRACE.days} days ago and is gone", memory.id)
    if memory.entity and memory.key:
        for value in writes.facts_with_key(memory.entity, memory.key, memory.scope, memory.valid_from):
            if overlap(value, memory):
                raise ConflictError(f"memory {value.id} now gives this key a value for the same time; forget it first")
    tombstones.lift(writes, memory)
    return writes.revise(replace(memory, state="active"), "unforget")


def _removed(session: Session, memories: list[Memory]) -> Removed:
    files = {memory.path for memory in memories if memory.path}
    with session.read() as reads:
        scopes = access.readable(reads, session.caller)
        for memory in memories:
            if memory.kind != "turn" and not memory.key:
                files.update(reads.files_holding(memory.text.strip().rstrip("."), scopes))
    return Removed(ids=tuple(memory.id for memory in memories), files=tuple(sorted(files)))
