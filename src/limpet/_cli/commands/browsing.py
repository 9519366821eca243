"""Reading memories page by page, and one in full."""

import json
from dataclasses import asdict

from limpet._cli.command import Call, Command
from limpet._cli.describing import day, gist, minute, short_id
from limpet._cli.flags import FILTERS, Flag, filters, limit, switch
from limpet._cli.tables import table
from limpet.types import Change, Memory, Origin, Scope


def _list(call: Call) -> None:
    flags = call.flags
    selection = {**filters(flags), "oldest_first": flags.oldest_first, "forgotten": flags.forgotten}
    with call.open() as store:
        page = store.list(limit=flags.limit, after=flags.after, **selection)
        more = len(page) == flags.limit and store.list(limit=1, after=page[-1].id, **selection)
    call.reply(page, lambda: _memory_table(page))
    if more:
        call.console.note(f"For the next page, repeat with --after {page[-1].id}")
    elif not (page or flags.json):
        call.console.note("No memories to list.")


def _memory_table(memories: list[Memory]) -> str:
    rows = [(short_id(memory.id), memory.kind, day(memory.at), gist(memory)) for memory in memories]
    return table(rows, ("ID", "KIND", "DATE", "TEXT"))


LIST = Command(
    name="list",
    run=_list,
    summary="List memories, newest first.",
    example="limpet list --kind fact --tag ops --limit 20",
    flags=(
        limit(50),
        Flag("--after", "ID", "start after this memory, the last of the page before"),
        switch("--oldest-first", "start with the oldest"),
        switch("--forgotten", "list what unforget can bring back (owner only)"),
        *FILTERS,
    ),
)


def _show(call: Call) -> None:
    [id] = call.words
    if call.flags.history:
        with call.open() as store:
            changes = store.history(id)
        call.reply(changes, lambda: "\n\n".join(map(_change, changes, [None, *changes])))
    else:
        with call.open() as store:
            memory = store.get(id)
        call.reply(memory, lambda: f"{table(_filled(_fields(memory)))}\n\n{memory.text}")


def _fields(memory: Memory) -> dict[str, str | None]:
    return {
        "id": memory.id,
        "kind": memory.kind,
        "title": memory.title,
        "tags": ", ".join(memory.tags),
        "pinned": "yes" if memory.pinned else None,
        "entity": memory.entity,
        "key": memory.key,
        "entities": ", ".join(memory.entities),
        "speaker": memory.speaker,
        "file": memory.path and f"{memory.path}:{memory.start_line}-{memory.end_line}",
        "at": minute(memory.at),
        "valid from": minute(memory.valid_from) if memory.valid_from != memory.at else None,
        "valid to": minute(memory.valid_to) if memory.valid_to else None,
        "ref": memory.ref,
        "sources": ", ".join(map(short_id, memory.sources)),
        "metadata": json.dumps(dict(memory.metadata), ensure_ascii=False) if memory.metadata else None,
        "masked": ", ".join(memory.masked),
        "scope": _parts(memory.scope) or "global",
        "origin": _parts(memory.origin),
        "version": str(memory.version),
    }


def _change(change: Change, previous: Change | None) -> str:
    """Who did what, and the fields that it set."""
    who = "the owner" if change.by_owner else f"agent {change.agent}" if change.agent else "an agent"
    through = f" ({change.runtime})" if change.runtime else ""
    heading = f"Version {change.memory.version}: {change.action} by {who}{through}, {minute(change.at)}"
    before = _fields(previous.memory) if previous else {}
    rows = [
        (name, value or "(none)")
        for name, value in _fields(change.memory).items()
        if name != "version" and (value or None) != (before.get(name) or None)
    ]
    text = "" if previous and previous.memory.text == change.memory.text else change.memory.text
    return "\n".join(filter(None, (heading, table(rows), text)))


def _filled(fields: dict[str, str | None]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in fields.items() if value]


def _parts(value: Scope | Origin) -> str:
    return ", ".join(f"{name} {part}" for name, part in _filled(asdict(value)))


SHOW = Command(
    name="show",
    run=_show,
    operands="ID",
    words=(1, 1),
    summary="Show one memory in full.",
    details="ID is an id, its first eight characters, or a ref.",
    example="limpet show 3f2a9c1e --history",
    flags=(switch("--history", "show every version, and who made it"),),
)
