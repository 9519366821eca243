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
from limpet._storage.protocol import Reads, Writes
from limpet._text import words
from limpet._text.markdown import Passage
from limpet._text.secrets import MASK
from limpet.errors import ConflictError
from limpet.types import Memory, Scope

_ROUNDS = 100
_MOST_COMPARED = 50
_REWORDED = 0.5

Step = tuple[str, Memory]


@dataclass(frozen=True, kw_only=True)
class NoteFile:
    """A file's passages, secrets already masked, and the kinds of secret that the file held."""

    path: str
    at: datetime
    passages: Sequence[Passage]
    secrets: tuple[str, ...]


def sync_passages(session: Session, file: NoteFile, scope: Scope) -> Counter[str]:
    """Counts what was `added`, `known`, `outdated`, `withheld` and `masked`. Vectors are left to the job."""
    counts: Counter[str] = Counter()
    # Another process may be importing the same file. Each round starts from what is there now.
    for _ in range(_ROUNDS):
        with session.read() as reads:
            revision = reads.revision_of(file.path, scope)
            steps, counts["withheld"] = _plan(session, reads, file, scope)
        for batch in batches((step, len(step[1].text)) for step in steps):
            worded = [memory for action, memory in batch if action in ("add", "edit")]
            prepared = Prepared(session, list(map(document_of, worded)), embed=False)
            with session.write() as writes:
                if writes.revision_of(file.path, scope) != revision:
                    break
                _apply(writes, batch, prepared)
                revision = writes.revision_of(file.path, scope)
            counts["added"] += len(worded)
            counts["outdated"] += sum(action in ("edit", "close") and each.state == "active" for action, each in batch)
            counts["masked"] += sum(bool(memory.masked) for memory in worded)
        else:
            counts["known"] = len(file.passages) - counts["added"] - counts["withheld"]
            return counts
    raise ConflictError(f"another process keeps changing the passages of {file.path}; import it again later")


def _plan(session: Session, reads: Reads, file: NoteFile, scope: Scope) -> tuple[list[Step], int]:
    now = _clock.now()
    stored = reads.passages_of(file.path, [scope])
    unmatched: dict[str, dict[str, list[Memory]]] = defaultdict(lambda: defaultdict(list))
    for memory in reversed(stored):
        if is_current(memory, now):
            unmatched[memory.title or ""][memory.text].append(memory)

    steps: list[Step] = []
    fresh: list[Memory] = []
    withheld = 0
    for passage in file.passages:
        text, under_heading = passage.text, unmatched[passage.heading]
        if not under_heading.get(text):
            text = tombstones.without_buried(reads, text, passage.heading, scope)
        if twins := under_heading.get(text):
            known = twins.pop()
            withheld += known.state != "active"
            placed = replace(known, start_line=passage.start_line, end_line=passage.end_line)
            if placed != known and known.state == "active":
                steps.append(("move", placed))
        elif text:
            # What a later import brings was not there when the file was first read.
            start = now if stored else min(file.at, now)
            fresh.append(_draft(session, file, scope, replace(passage, text=text), start))
        else:
            withheld += 1

    gone = {heading: [each for twins in texts.values() for each in twins] for heading, texts in unmatched.items()}
    steps += [_added_or_reworded(draft, gone.get(draft.title or "", [])) for draft in fresh]
    return steps + [("close", memory) for memories in gone.values() for memory in memories], withheld


def _added_or_reworded(draft: Memory, gone: list[Memory]) -> Step:
    """A corrected line is a new version of the old, so that erasing it takes the earlier wordings too."""
    terms = set(words.terms(draft.text)) if gone else set()
    for place, old in enumerate(gone[:_MOST_COMPARED]):
        old_terms = set(words.terms(old.text))
        if old.state == "active" and len(terms & old_terms) >= _REWORDED * len(terms | old_terms):
            del gone[place]
            changed = ("text", "at", "masked", "start_line", "end_line")
            return "edit", replace(old, **{name: getattr(draft, name) for name in changed})
    return "add", draft


def _apply(writes: Writes, steps: list[Step], prepared: Prepared) -> None:
    for action, memory in steps:
        if action == "add":
            writes.add(replace(memory, recorded_from=writes.now), prepared.document(memory))
        elif action == "close":
            writes.revise(replace(memory, valid_to=writes.now), action)
        else:
            writes.revise(memory, action, prepared.document(memory) if action == "edit" else None)
    prepared.finish(writes)


def _draft(session: Session, file: NoteFile, scope: Scope, passage: Passage, start: datetime) -> Memory:
    return Memory(
        id=new_id(),
        kind="passage",
        text=passage.text,
        title=passage.heading or None,
        scope=scope,
        origin=session.caller.origin(None),
        masked=file.secrets if MASK in passage.text else (),
        at=file.at,
        valid_from=start,
        recorded_from=start,
        path=file.path,
        start_line=passage.start_line,
        end_line=passage.end_line,
    )
