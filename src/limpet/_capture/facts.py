"""Remembering a fact."""

from dataclasses import dataclass, replace
from datetime import datetime

from limpet import _clock, _limits
from limpet._capture.indexing import Prepared, document_of, new_id, saved
from limpet._capture.keyed import make_room, until_next_value
from limpet._core import access, checks, tombstones
from limpet._core.access import Placement
from limpet._core.intake import Intake
from limpet._core.resolving import resolve
from limpet._core.session import Session
from limpet._core.validity import ends_after
from limpet._storage.protocol import Reads, Writes
from limpet.errors import ConflictError, InvalidInputError
from limpet.types import Memory, Saved


@dataclass(frozen=True, kw_only=True)
class Statement:
    """The arguments of `Store.remember`, as yet unchecked."""

    text: object
    title: object
    tags: object
    pinned: object
    entity: object
    key: object
    valid_from: object
    valid_to: object
    entities: object
    metadata: object
    ref: object
    sources: object
    conversation: object
    placement: Placement
    allow_secrets: object


def remember(session: Session, statement: Statement) -> Saved:
    with session.read() as reads:
        draft = _draft(session, reads, statement)
    prepared = Prepared(session, [document_of(draft)])
    with session.write() as writes:
        start = None if statement.valid_from is None else draft.valid_from
        fact, rivals = _timed(writes, draft, start)
        same = _repeated(writes, fact, rivals)
        if same:
            fact = _enrich(session, writes, same, fact, prepared)
        else:
            if fact.key:
                make_room(writes, session.caller, fact, rivals, prepared)
            writes.add(fact, prepared.document(fact))
            tombstones.lift(writes, fact)
        if draft.ref and not writes.by_alias(draft.ref, [fact.scope], 1, source=""):
            writes.add_alias(fact, draft.ref, "")
        prepared.finish(writes)
    return saved(replace(fact, masked=_joined(fact.masked, draft.masked)), added=not same)


def _draft(session: Session, reads: Reads, statement: Statement) -> Memory:
    caller = session.caller
    if allow_secrets := checks.flag("allow_secrets", statement.allow_secrets):
        caller.must_be_owner("save a secret unmasked")
    if pinned := checks.flag("pinned", statement.pinned):
        caller.must_be_owner("pin a memory")
    intake = Intake(allow_secrets=allow_secrets)
    entity, key = intake.optional_name("entity", statement.entity), intake.optional_name("key", statement.key)
    if key and not entity:
        raise InvalidInputError("a key needs an entity that it belongs to")
    sources = [] if statement.sources is None else checks.items("sources", statement.sources, _limits.SOURCES)
    title, now = intake.title(statement.title), _clock.now()
    start = checks.moment("valid_from", statement.valid_from) or now
    fact = Memory(
        id=new_id(),
        kind="fact",
        text=intake.text(statement.text, key=key, labels=(title, entity)),
        title=title,
        tags=intake.tags(statement.tags),
        entities=_joined((entity,) if entity else (), intake.entities(statement.entities)),
        metadata=intake.metadata(statement.metadata),
        ref=intake.optional_name("ref", statement.ref),
        sources=_joined(tuple(resolve(reads, caller, source).id for source in sources)),
        scope=access.save_scope(reads, caller, statement.placement),
        origin=caller.origin(intake.optional_name("conversation", statement.conversation)),
        pinned=pinned,
        at=start,
        valid_from=start,
        valid_to=checks.moment("valid_to", statement.valid_to),
        recorded_from=now,
        entity=entity,
        key=key,
    )
    return replace(fact, masked=intake.masked)


def _timed(writes: Writes, draft: Memory, start: datetime | None) -> tuple[Memory, list[Memory]]:
    """The fact with the transaction's time, and the facts that it may repeat or displace."""
    if draft.entity and draft.key:
        rivals = writes.facts_with_key(draft.entity, draft.key, draft.scope, start or writes.now)
    else:
        rivals = writes.facts_with_text(draft.text, draft.scope)
    # The latest write must win even if the clock was set back since the one before.
    now = max([writes.now, *(rival.recorded_from for rival in rivals)])
    start = start or now
    if not ends_after(draft, start):
        raise InvalidInputError(f"valid_to must be later than valid_from, which is {start.isoformat()}")
    fact = replace(draft, at=start, valid_from=start, recorded_from=now)
    return until_next_value(fact, rivals) if fact.key else fact, rivals


def _repeated(reads: Reads, fact: Memory, rivals: list[Memory]) -> Memory | None:
    def says_the_same(other: Memory) -> bool:
        return other.text == fact.text and (other.entity or "").casefold() == (fact.entity or "").casefold()

    for holder in reads.by_alias(fact.ref, [fact.scope], 1, source="") if fact.ref else ():
        if holder.state == "active" and says_the_same(holder) and holder.key == fact.key:
            return holder
        remedy = "unforget or erase" if holder.state == "forgotten" else "edit"
        raise ConflictError(
            f"the ref {checks.shown(fact.ref)} belongs to memory {holder.id}; {remedy} that one, or use another ref"
        )
    for rival in rivals:
        holds_then = rival.valid_from <= fact.valid_from and ends_after(rival, fact.valid_from)
        if says_the_same(rival) and holds_then and rival.valid_to == fact.valid_to:
            return rival
    return None


def _enrich(session: Session, writes: Writes, known: Memory, repeat: Memory, prepared: Prepared) -> Memory:
    """A repeat adds no memory, but a pin, tags or other details that come with it are not thrown away."""
    merged = replace(
        known,
        title=repeat.title or known.title,
        tags=_joined(known.tags, repeat.tags)[: _limits.TAGS],
        entities=_joined(known.entities, repeat.entities)[: max(_limits.ENTITIES, len(known.entities))],
        sources=_joined(known.sources, repeat.sources)[: _limits.SOURCES],
        metadata=Intake(allow_secrets=True).metadata({**known.metadata, **repeat.metadata}),
        pinned=known.pinned or repeat.pinned,
    )
    if merged == known or not session.caller.may_change(known):
        return known
    merged = replace(merged, masked=_joined(known.masked, repeat.masked))
    return writes.revise(merged, "edit", prepared.document(merged))


def _joined(*lists: tuple[str, ...]) -> tuple[str, ...]:
    distinct: dict[str, str] = {}
    for name in (name for names in lists for name in names):
        distinct.setdefault(name.casefold(), name)
    return tuple(distinct.values())
