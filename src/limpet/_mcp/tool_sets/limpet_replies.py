"""The replies of the `limpet` tools. Sizes are in `bounds.cost`, and add up to less than 40,000 in every reply."""

from collections.abc import Iterable, Sequence
from typing import Any

from limpet._doors.as_json import as_json
from limpet._mcp.bounds import cost, leading, start_of, widest
from limpet._mcp.tools import Reply
from limpet._text.excerpts import excerpt
from limpet.errors import (
    ConflictError,
    InvalidInputError,
    LimpetError,
    NotAllowedError,
    NotFoundError,
    StorageError,
)
from limpet.types import Change, Hits, Memory

USUAL_ROOM = 16_000
MOST_ROOM = 34_000
_DETAILS_ROOM = 18_000
_NOTES_ROOM = 3_000
_FILES_ROOM = 10_000
_EXCERPT_ROOM = 1_800
_LABEL_ROOM = 600
_EXCERPT_WIDTH = 400
_LABEL_WIDTH = 255
_MOST_IDS = 20

_CODES = {
    InvalidInputError: "invalid_input",
    NotFoundError: "not_found",
    NotAllowedError: "not_allowed",
    ConflictError: "conflict",
    StorageError: "storage",
}
_SHORTENED = "Entries marked cut are shortened; get shows one in full."


def failure(error: LimpetError) -> Reply:
    code = next((code for kind, code in _CODES.items() if isinstance(error, kind)), "internal")
    # The library's `unforget` has another name here.
    message = str(error).replace("; unforget ", "; forget with undo ")
    return {"error": start_of(message, _NOTES_ROOM), "code": code}


def written(memory: Memory, *, added: bool | None = None) -> Reply:
    notes = []
    if added is False:
        notes.append("This was already remembered, so no memory was added.")
    if memory.masked:
        notes.append("A secret was masked, and is not stored.")
    reply = {"id": memory.id, "added": added, "version": memory.version, "masked": list(memory.masked)}
    return _compact(**reply, notes=notes)


def found(hits: Hits, query: str, room: int, *, clamped: bool) -> Reply:
    entries = leading(
        (
            {"id": hit.memory.id, "score": hit.score, "matched_via": hit.matched_via, **_brief(hit.memory, query)}
            for hit in hits
        ),
        room,
    )
    cut = clamped or len(entries) < len(hits)
    notes = [start_of(note, _NOTES_ROOM // len(hits.notes)) for note in hits.notes]
    if cut:
        remedy = "Give a limit, or narrow" if room < MOST_ROOM else "Narrow"
        notes.append(f"Only the best {len(entries)} fit. {remedy} the query or filters for the rest.")
    return {"hits": entries, **_ending(entries, notes, cut=cut)}


def listed(memories: Sequence[Memory], limit: int, room: int) -> Reply:
    """`memories` has one more than `limit` if there is another page."""
    entries = leading(map(_brief, memories[:limit]), room)
    if len(entries) == len(memories):
        return {"memories": entries, **_ending(entries, [], cut=False)}
    note = "There are more: repeat the call with next_after as after."
    return {"memories": entries, "next_after": entries[-1]["id"], **_ending(entries, [note], cut=True)}


def whole(memory: Memory, offset: int) -> Reply:
    if offset > len(memory.text):
        raise InvalidInputError(f"offset is past the end of the text, which has {len(memory.text)} characters")
    text = start_of(memory.text[offset:], USUAL_ROOM)
    details, left_out = ({}, []) if offset else _details(memory)
    reply = {"id": memory.id, "version": memory.version, "text": text, **details}
    notes = []
    if (end := offset + len(text)) < len(memory.text):
        reply |= {"length": len(memory.text), "next_offset": end}
        notes.append("The text goes on: repeat the call with next_offset as offset.")
    if left_out:
        notes.append(f"Too large to show: {', '.join(left_out)}. `limpet show {memory.id} --json` prints everything.")
    return reply | _compact(cut=bool(notes) or None, notes=notes)


def versions(changes: Sequence[Change], offset: int) -> Reply:
    if offset >= len(changes):
        raise InvalidInputError(f"offset is past the end of the history, which has {len(changes)} versions")
    current = changes[-1].memory
    entries = leading(map(_change, changes[offset:]), USUAL_ROOM)
    reply = {**_brief(current), "version": current.version, "history": entries}
    notes = []
    if (end := offset + len(entries)) < len(changes):
        reply["next_offset"] = end
        notes.append("There are later versions: repeat the call with next_offset as offset.")
    if "cut" in reply or any("cut" in entry for entry in entries):
        notes.append(f"Shortened where marked cut. `limpet show {current.id} --history --json` prints everything.")
    return reply | _compact(cut=bool(notes) or None, notes=notes)


def counted(outcome: str, ids: Sequence[str], files: Sequence[str] = ()) -> Reply:
    named = leading(files, _FILES_ROOM)
    notes = []
    if len(ids) > _MOST_IDS:
        notes.append(f"All {len(ids)} were {outcome}; only the first {_MOST_IDS} ids are shown.")
    if files:
        notes.append(f"The text is still in {len(files)} of the user's own files, which Limpet does not change.")
    cut = len(ids) > _MOST_IDS or len(named) < len(files)
    return {outcome: len(ids), **_compact(ids=list(ids[:_MOST_IDS]), files=named, cut=cut or None, notes=notes)}


def _brief(memory: Memory, query: str = "") -> Reply:
    labels = _labels(memory)
    short = {name: _shortened(label, _LABEL_WIDTH, _LABEL_ROOM) for name, label in labels.items()}
    text = _shortened(memory.text, _EXCERPT_WIDTH, _EXCERPT_ROOM, query)
    tags = leading(memory.tags, _LABEL_ROOM)
    cut = text != memory.text or short != labels or len(tags) < len(memory.tags)
    return _compact(id=memory.id, **_facts(memory), text=text, **short, tags=tags, cut=cut or None)


def _details(memory: Memory) -> tuple[Reply, list[str]]:
    """Each field is whole or left out: a model may send what it read back to `edit`."""
    fields = _compact(
        **_facts(memory),
        **_labels(memory),
        tags=list(memory.tags),
        entities=list(memory.entities),
        metadata=as_json(memory.metadata),
        ref=memory.ref,
        sources=list(memory.sources),
        scope=_compact(**as_json(memory.scope)),
        origin=_compact(agent=memory.origin.agent, runtime=memory.origin.runtime),
        masked=list(memory.masked),
    )
    cheapest_first = sorted(fields.items(), key=cost)
    fitting = dict(leading(cheapest_first, _DETAILS_ROOM))
    return {name: fields[name] for name in fields if name in fitting}, [name for name in fields if name not in fitting]


def _change(change: Change) -> Reply:
    version = {name: value for name, value in _brief(change.memory).items() if name not in ("id", "kind", "at")}
    author = "owner" if change.by_owner else change.agent or change.runtime or "agent"
    by = _shortened(author, _LABEL_WIDTH, _LABEL_ROOM)
    return {"version": change.memory.version, "action": change.action, "at": as_json(change.at), "by": by, **version}


def _facts(memory: Memory) -> Reply:
    """The fields whose size is fixed."""
    return _compact(
        kind=memory.kind,
        at=as_json(memory.at),
        valid_from=as_json(memory.valid_from) if memory.valid_from != memory.at else None,
        valid_to=as_json(memory.valid_to),
        pinned=memory.pinned or None,
        start_line=memory.start_line,
        end_line=memory.end_line,
    )


def _labels(memory: Memory) -> dict[str, str]:
    names = ("title", "entity", "key", "speaker", "conversation", "path")
    return _compact(**{name: getattr(memory, name) for name in names})


def _shortened(text: str, width: int, room: int, query: str = "") -> str:
    return widest(lambda narrower: excerpt(text, narrower, query), width, room)


def _ending(entries: Iterable[Reply], notes: list[str], *, cut: bool) -> Reply:
    shortened = [_SHORTENED] if any("cut" in entry for entry in entries) else []
    return _compact(cut=cut or None, notes=notes + shortened)


def _compact(**fields: Any) -> Reply:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
