"""What crosses the storage boundary, beside the public types."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b

from limpet._storage.candidates import Floats
from limpet.types import Kind, Scope, State


def digest(*parts: str | None) -> bytes:
    return blake2b(json.dumps(parts).encode(), digest_size=16).digest()


def _number(*parts: str | None) -> int:
    return int.from_bytes(digest(*parts)[:8]) >> 1


@lru_cache(maxsize=4096)
def scope_key(scope: Scope) -> int:
    """Derived from the fields, so that naming a scope in a query needs no look-up."""
    return _number(scope.tenant, scope.team, scope.project, scope.user, scope.agent)


def slot_key(entity: str | None, key: str | None) -> int:
    """Shared by all the values of one keyed fact; 0 for a memory that has no key."""
    return _number(entity.casefold(), key) if entity and key else 0


@dataclass(frozen=True, kw_only=True)
class Embedding:
    """One model's unit vectors for a document, a row for each piece."""

    model: str
    vectors: Floats


@dataclass(frozen=True, kw_only=True)
class Author:
    """`agent` is None for the owner, and empty for an agent that has no name."""

    agent: str | None = None
    runtime: str | None = None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which memories a read may return. Storage applies all of it before any ranking or cut.

    `scopes` of None means all. With `narrowest_wins` they run from narrow to wide, and a keyed fact hides
    the same key in later scopes, unless that is pinned.
    Without `as_of`, a version is judged at `now` or at the time it was
    recorded, whichever is later, so a clock that is set back hides nothing.
    """

    now: datetime = field(compare=False)
    scopes: tuple[Scope, ...] | None = None
    narrowest_wins: bool = False
    state: State = "active"
    as_of: datetime | None = None
    any_validity: bool = False
    kinds: tuple[Kind, ...] | None = None
    tags: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    conversation: str | None = None
    pinned_only: bool = False


@dataclass(frozen=True, kw_only=True)
class Census:
    kinds: dict[str, int]
    conversations: int
    unembedded: int


@dataclass(frozen=True, kw_only=True)
class Lease:
    """The right to run a job. `requests` tells whether it was asked for again while it ran."""

    job: str
    token: str
    requests: int
