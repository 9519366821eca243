"""Limpet: one local memory that all of your AI agents share."""

from limpet.errors import (
    ConflictError,
    InvalidInputError,
    LimpetError,
    NotAllowedError,
    NotFoundError,
    StorageError,
)
from limpet.store import Store, open
from limpet.types import (
    Change,
    Check,
    Context,
    Hit,
    Hits,
    Imported,
    Maintained,
    Memory,
    Origin,
    Removed,
    Saved,
    Scope,
    Stats,
    Turn,
)

__all__ = [
    "Change",
    "Check",
    "ConflictError",
    "Context",
    "Hit",
    "Hits",
    "Imported",
    "InvalidInputError",
    "LimpetError",
    "Maintained",
    "Memory",
    "NotAllowedError",
    "NotFoundError",
    "Origin",
    "Removed",
    "Saved",
    "Scope",
    "Stats",
    "StorageError",
    "Store",
    "Turn",
    "open",
]
