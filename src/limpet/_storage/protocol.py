"""What the rest of Limpet needs from a database."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Protocol

from limpet._storage.candidates import Pool, Probe
from limpet._storage.documents import Document
from limpet._storage.records import Author, Census, Embedding, Lease, Selection
from limpet.types import Change, Check, Memory, Scope

Scopes = Sequence[Scope] | None


class Reads(Protocol):
    """One consistent snapshot. Unless a method says otherwise, it gives newest versions, in any state."""

    def by_id(self, id: str, scopes: Scopes) -> Memory | None: ...

    def by_id_prefix(self, prefix: str, scopes: Scopes, limit: int) -> list[Memory]: ...

    def by_alias(self, name: str, scopes: Scopes, limit: int, source: str | None = None) -> list[Memory]:
        """A turn's source is its conversation, and that of another `ref` is the empty string."""

    def by_keys(self, keys: Sequence[int]) -> dict[int, Memory]:
        """The versions that `Pool.keys` names, less any erased since."""

    def facts_with_text(self, text: str, scope: Scope) -> list[Memory]:
        """The active unkeyed facts."""

    def facts_with_key(self, entity: str, key: str, scope: Scope, ending_after: datetime) -> list[Memory]:
        """The active values, earliest first."""

    def every_value(self, entity: str, key: str, scope: Scope) -> list[Memory]: ...

    def passages_of(self, path: str, scopes: Scopes) -> list[Memory]: ...

    def revision_of(self, path: str, scope: Scope) -> int:
        """A number that changes whenever one of the file's passages does."""

    def files_holding(self, text: str, scopes: Scopes) -> list[str]:
        """The paths of the current passages that contain the text."""

    def in_conversation(self, conversation: str, scopes: Scopes) -> list[Memory]: ...

    def next_position(self, conversation: str, scope: Scope) -> int: ...

    def page(self, selection: Selection, limit: int, after: str | None, oldest_first: bool) -> list[Memory]:
        """Ordered by `at`, then by order of arrival, starting past the memory whose id is `after`."""

    def census(self, selection: Selection, model: str | None) -> Census: ...

    def history(self, id: str) -> list[Change]: ...

    def changed_with(self, id: str) -> list[Memory]:
        """The memories whose last change was made in one batch with this one's."""

    def forgotten(self, limit: int) -> list[Memory]:
        """Longest forgotten first."""

    def scopes(self) -> list[Scope]: ...

    def policy(self, name: str) -> Any: ...

    def has_tombstone(self, fingerprint: bytes, scopes: Sequence[Scope]) -> bool: ...

    def embedded(self, hashes: Collection[bytes], model: str) -> set[bytes]: ...

    def unembedded(self, model: str, limit: int, before: int | None = None) -> dict[int, Document]:
        """Documents of active memories, newest first, by a key that `before` takes."""

    def count_unembedded(self, model: str) -> int: ...

    def due_jobs(self, now: datetime) -> list[str]:
        """Those that nobody holds."""


class Writes(Reads, Protocol):
    """One transaction, during which nobody else writes. Each change to a memory is journalled in it."""

    @property
    def now(self) -> datetime:
        """The moment at which the transaction began."""

    def add(self, memory: Memory, document: Document) -> None: ...

    def revise(self, memory: Memory, action: str, document: Document | None = None) -> Memory:
        """Supersede `memory.version` with these contents, and return the new version."""

    def erase(self, ids: Sequence[str]) -> None:
        """Remove every version, and whatever was derived from them alone."""

    def add_alias(self, memory: Memory, name: str, source: str) -> None: ...

    def add_embeddings(self, embeddings: Mapping[bytes, Embedding]) -> None:
        """By document hash. Those of unknown or already embedded documents are dropped."""

    def add_tombstone(self, fingerprint: bytes, scope: Scope) -> None: ...

    def remove_tombstone(self, fingerprint: bytes, scope: Scope) -> None: ...

    def set_policy(self, name: str, value: Any) -> None: ...

    def request_job(self, job: str, due: datetime) -> None:
        """A job that is already waiting keeps the earlier of the two times."""

    def take_job(self, job: str, until: datetime) -> Lease | None: ...

    def extend_lease(self, lease: Lease, until: datetime) -> bool:
        """False if the lease ran out and someone else took the job."""

    def release_job(self, lease: Lease, again_at: datetime | None) -> None: ...


class Storage(Protocol):
    """A database, safe to use from any thread and beside any number of other processes.

    A write that returned is durable, and every later read sees it. One that raised left nothing behind.
    Times go in and come out timezone-aware. Driver errors come out as `StorageError`.
    """

    @property
    def location(self) -> str: ...

    def read(self) -> AbstractContextManager[Reads]: ...

    def write(self, author: Author) -> AbstractContextManager[Writes]: ...

    def speakers_among(self, name_keys: Iterable[int], selection: Selection) -> set[int]:
        """Those that are the first or last name of someone who speaks in the selection."""

    def candidates(self, probe: Probe, selection: Selection) -> Pool: ...

    def scrub(self) -> bool:
        """Rid the files of erased bytes. False if readers were in the way, and it must be tried again."""

    def rebuild_index(self) -> None: ...

    def check(self) -> list[Check]: ...

    def size(self) -> int: ...

    def close(self) -> None: ...
