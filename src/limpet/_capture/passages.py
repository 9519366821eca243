"""Making the store's passages of a file agree with the file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from limpet import _clock
from limpet._capture.indexing import Prepared, batches, document_of, new_id
from limpet._core import tombstones
from limpet._core.session import Session
from limpet._core.validity import is_current
from limpet._storage.protocol import Reads
from limpet._text.markdown import Passage
from limpet._text.secrets import MASK
from limpet.types import Memory, Scope

_ROUNDS = 5


@dataclass(frozen=True, kw_only=True)
class NoteFile:
    """A file's passages, secrets already masked, and the kinds of secret that the file held."""

    path: str
    at: datetime
    passages: Sequence[Passage]
    secrets: tuple[str, ...]


def sync_passages(session: Session, file: NoteFile, scope: Scope) -> Counter[str]:
    """Counts what was `added`, `known`, `outdated` and `masked`. Vectors are left to the embedding job."""
    counts: Counter[str] = Counter()
    with session.read() as reads:
        wanted = [each for passage in file.passages if (each := _unburied(reads, passage, scope))]
    # Another process may be importing the same file. Each round starts from what is there now.
    for _ in range(_ROUNDS):
        with session.read() as reads:
            stored = reads.passages_of(file.path, scope)
            revision = reads.revision_of(file.path, scope)
        if _apply(session, file, scope, _plan(session, file, scope, wanted, stored), revision, counts):
            break
    counts["known"] = len(file.passages) - counts["added"]
    return counts


def _unburied(reads: Reads, passage: Passage, scope: Scope) -> Passage | None:
    if tombstones.covers_text(reads, passage.text, scope):
        return None
    lines = passage.text.split("\n")
    if len(lines) > 1:
        lines = ["" if line.strip() and tombstones.covers_text(reads, line, scope) else line for line in lines]
    return replace(passage, text="\n".join(lines)) if any(map(str.strip, lines)) else None


def _plan(
    session: Session, file: NoteFile, scope: Scope, wanted: list[Passage], stored: list[Memory]
) -> list[tuple[str, Memory]]:
    now = _clock.now()
    unmatched: dict[tuple[str, str], list[Memory]] = defaultdict(list)
    for memory in reversed(stored):
        if memory.state == "active" and is_current(memory, now):
            unmatched[memory.title or "", memory.text].append(memory)
    steps = []
    for passage in wanted:
        lines = passage.start_line, passage.end_line
        if twins := unmatched[passage.heading, passage.text]:
            known = twins.pop()
            if (known.start_line, known.end_line) != lines:
                steps.append(("move", replace(known, start_line=lines[0], end_line=lines[1])))
        else:
            steps.append(("add", _draft(session, file, scope, passage, now)))
    return steps + [("close", memory) for memories in unmatched.values() for memory in memories]


def _apply(
    session: Session,
    file: NoteFile,
    scope: Scope,
    steps: list[tuple[str, Memory]],
    revision: int,
    counts: Counter[str],
) -> bool:
    for batch in batches((step, len(step[1].text)) for step in steps):
        prepared = Prepared(session, [document_of(each) for action, each in batch if action == "add"], embed=False)
        with session.write() as writes:
            if writes.revision_of(file.path, scope) != revision:
                return False
            for action, memory in batch:
                if action == "add":
                    writes.add(replace(memory, recorded_from=writes.now), prepared.document(memory))
                else:
                    writes.revise(replace(memory, valid_to=writes.now) if action == "close" else memory, action)
            prepared.finish(writes)
            revision = writes.revision_of(file.path, scope)
        counts["added"] += sum(action == "add" for action, _ in batch)
        counts["outdated"] += sum(action == "close" for action, _ in batch)
        counts["masked"] += sum(action == "add" and bool(memory.masked) for action, memory in batch)
    return True


def _draft(session: Session, file: NoteFile, scope: Scope, passage: Passage, now: datetime) -> Memory:
    return Memory(
        id=new_id(),
        kind="passage",
        text=passage.text,
        title=passage.heading or None,
        scope=scope,
        origin=session.caller.origin(None),
        masked=file.secrets if MASK in passage.text else (),
        at=file.at,
        valid_from=min(file.at, now),
        recorded_from=now,
        path=file.path,
        start_line=passage.start_line,
        end_line=passage.end_line,
    )
