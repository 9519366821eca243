"""The one way in for a caller's text: checked, and with its secrets masked."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from limpet import _limits
from limpet._core import checks
from limpet._storage.records import digest
from limpet._text.secrets import MASK, Masked, mask, mask_field
from limpet.errors import InvalidInputError
from limpet.types import Scope


class Intake:
    """Takes in the arguments of one call, and keeps track of the kinds of secret it met."""

    def __init__(self, *, allow_secrets: bool = False) -> None:
        self._allow_secrets = allow_secrets
        self._kinds: set[str] = set()
        self._room = 0

    @property
    def masked(self) -> tuple[str, ...]:
        return tuple(sorted(self._kinds))

    def text(self, value: object, *, key: str | None = None, labels: Iterable[str | None] = ()) -> str:
        """A memory's text. It is also judged by its key, such as `password`, and by its title or entity."""
        text = checks.string("text", value, _limits.TEXT)
        return self._keep(text, mask_field(key or "", text, filter(None, labels)))

    def query(self, value: object) -> str:
        if isinstance(value, str):
            # Nothing is stored, so broken characters need not stop a search.
            value = value.replace("\0", " ").encode(errors="replace").decode()
        query = checks.string("query", value, _limits.QUERY)
        return self._keep(query, mask(query)).replace(MASK, " ")

    def title(self, value: object) -> str | None:
        title = "" if value is None else checks.string("title", value, _limits.TITLE, may_be_blank=True).strip()
        return self._keep(title, mask(title)) or None

    def name(self, argument: str, value: object, limit: int = _limits.NAME) -> str:
        """Something that identifies: two that differ still differ after masking."""
        name = checks.string(argument, value, limit).strip()
        kept = self._keep(name, mask(name))
        return name if kept == name else f"{kept} {digest(name).hex()[:8]}"

    def path(self, path: str) -> str:
        """As it is stored with a file's passages."""
        return self.name("the path", os.fsencode(path).decode(errors="replace"), _limits.PATH)

    def optional_name(self, argument: str, value: object, limit: int = _limits.NAME) -> str | None:
        return None if value is None else self.name(argument, value, limit)

    def tags(self, value: object) -> tuple[str, ...]:
        return self._names("tags", "a tag", value, _limits.TAGS, _limits.TAG)

    def entities(self, value: object) -> tuple[str, ...]:
        return self._names("entities", "an entity", value, _limits.ENTITIES, _limits.NAME)

    def scope(self, value: object) -> Scope | None:
        if value is None:
            return None
        fields = asdict(checks.instance("scope", value, Scope, "a limpet.Scope"))
        return Scope(**{field: self.optional_name(field, name, _limits.PATH) for field, name in fields.items()})

    def metadata(self, value: object) -> dict[str, Any]:
        if value is None:
            return {}
        if not isinstance(value, Mapping):
            raise InvalidInputError(f"metadata must be an object of names and values, not {type(value).__name__}")
        self._room = _limits.METADATA
        metadata: dict[str, Any] = self._json("", value, ())
        return metadata

    def _names(self, argument: str, one: str, value: object, most: int, limit: int) -> tuple[str, ...]:
        distinct: dict[str, str] = {}
        for each in [] if value is None else checks.items(argument, value, most):
            name = self.name(one, each, limit)
            distinct.setdefault(name.casefold(), name)
        return tuple(distinct.values())

    def _json(self, name: str, value: object, above: tuple[str, ...]) -> Any:
        self._room -= len(name) + (len(value) if isinstance(value, str) else 0) + 1
        if self._room < 0:
            raise InvalidInputError(f"metadata has more than {_limits.METADATA:,} characters, which is the limit")
        if len(above) > _limits.METADATA_DEPTH:
            raise InvalidInputError(f"metadata is nested more than {_limits.METADATA_DEPTH} deep, which is the limit")
        if isinstance(value, Mapping):
            return {self._metadata_name(key): self._json(key, each, (*above, name)) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._json(name, each, (*above, name)) for each in value]
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            text = checks.string("a metadata value", value, _limits.METADATA, may_be_blank=True)
        elif (isinstance(value, int) and value.bit_length() < 1024) or (
            isinstance(value, float) and math.isfinite(value)
        ):
            text = json.dumps(value)
        else:
            what = type(value).__name__
            raise InvalidInputError(f"metadata must be JSON, but {checks.shown(name)} holds a {what} that is not")
        kept = self._keep(text, mask_field(name, text, above))
        return value if kept == text else kept

    def _metadata_name(self, key: object) -> str:
        name = checks.string("a metadata name", key, _limits.METADATA, may_be_blank=True)
        return self.name("a metadata name", name, _limits.METADATA) if mask(name).kinds else name

    def _keep(self, given: str, masked: Masked) -> str:
        if self._allow_secrets:
            return given
        self._kinds.update(masked.kinds)
        return masked.text
