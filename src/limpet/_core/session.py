"""One caller's use of one store."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime

from limpet import _clock
from limpet._core import access, checks
from limpet._core.access import Caller
from limpet._core.intake import Intake
from limpet._providers.embeddings import Embeddings
from limpet._storage.protocol import Reads, Storage, Writes
from limpet._storage.records import Selection
from limpet.errors import InvalidInputError
from limpet.types import Scope

EMBED_JOB = "embed"
PURGE_JOB = "purge"
SCRUB_JOB = "scrub"


@dataclass(frozen=True, kw_only=True)
class Filters:
    """A caller's filters, as yet unchecked."""

    kinds: object = None
    tags: object = None
    since: datetime | None = None
    until: datetime | None = None
    conversation: str | None = None
    scope: Scope | None = None
    as_of: datetime | None = None

    @property
    def narrow(self) -> bool:
        """Whether the caller has said where to look."""
        return any((self.kinds, self.tags, self.since, self.until, self.conversation, self.scope))


@dataclass(frozen=True)
class Session:
    storage: Storage
    embeddings: Embeddings
    caller: Caller

    def read(self) -> AbstractContextManager[Reads]:
        return self.storage.read()

    def write(self) -> AbstractContextManager[Writes]:
        return self.storage.write(self.caller.author)

    def select(self, filters: Filters) -> Selection:
        intake = Intake()
        since, until = checks.moment("since", filters.since), checks.moment("until", filters.until)
        if since and until and since > until:
            raise InvalidInputError("since is later than until")
        return Selection(
            now=_clock.now(),
            scopes=self._readable(intake.scope(filters.scope)),
            narrowest_wins=not self.caller.is_owner,
            as_of=checks.moment("as_of", filters.as_of),
            kinds=checks.kinds(filters.kinds),
            tags=intake.tags(filters.tags),
            since=since,
            until=until,
            conversation=intake.optional_name("conversation", filters.conversation),
        )

    def _readable(self, within: Scope | None) -> tuple[Scope, ...] | None:
        if within is None and self.caller.is_owner:
            return None
        with self.read() as reads:
            return access.readable(reads, self.caller, within)
