"""The flags that several commands share, and the reading of flags' values."""

import json
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any, get_args

from limpet._core.checks import shown
from limpet._text.moments import parse_moment
from limpet.errors import InvalidInputError
from limpet.types import Kind


@dataclass(frozen=True)
class Flag:
    """A switch if it names no `value`. The lists that `read` gives for a `repeatable` flag are joined."""

    name: str
    value: str | None
    help: str
    read: Callable[[str], object] = str
    default: object = None
    repeatable: bool = False


def switch(name: str, help: str) -> Flag:
    return Flag(name, None, help)


def names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",") if name.strip()]


def some_names(value: str) -> list[str]:
    """For a filter, where an empty shell variable must not quietly match everything."""
    if found := names(value):
        return found
    raise InvalidInputError("it is empty")


def number(value: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise InvalidInputError(f"{shown(value)} is not a whole number") from None


def moment(value: str) -> datetime:
    return parse_moment(value, None)


def end_of(value: str) -> datetime:
    """A bare date includes its day. Only a bare date can still be read with a time of day added."""
    with suppress(InvalidInputError):
        return moment(f"{value} 24:00")
    return moment(value)


def zone(value: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    with suppress(ValueError):
        if offset := datetime.strptime("Z" if value.upper() == "UTC" else value, "%z").tzinfo:
            return offset
    try:
        return ZoneInfo(value)
    except (KeyError, OSError, ValueError):
        raise InvalidInputError(f"{shown(value)} is not a time zone; write it like Europe/Oslo or +02:00") from None


def json_object(value: str) -> dict[str, Any]:
    wanted = """it must be a JSON object, such as '{"floor": 2}'"""
    try:
        parsed = json.loads(value)
    except (RecursionError, ValueError) as error:
        raise InvalidInputError(f"{wanted} ({error})") from None
    if not isinstance(parsed, dict):
        raise InvalidInputError(wanted)
    return parsed


def limit(default: int) -> Flag:
    return Flag("--limit", "N", f"show at most this many (default: {default})", number, default)


JSON = switch("--json", "print the result as JSON")
ALLOW_SECRETS = switch("--allow-secrets", "do not mask what looks like a secret (owner only)")
PRIVATE = switch("--private", "for the agent named by --agent alone")

SCOPE_FIELDS = ("tenant", "team", "project", "user", "agent")
STORE = (
    Flag("--database", "PATH", "use this database instead of your own"),
    *(Flag(f"--{field}", "NAME", f"act as an agent of this {field}") for field in SCOPE_FIELDS[:-1]),
    Flag("--agent", "NAME", "act as this agent"),
)

FILTERS = (
    Flag("--kind", "KIND", f"only these kinds: {', '.join(get_args(Kind))}", some_names, repeatable=True),
    Flag("--tag", "TAG", "only with all of these tags", some_names, repeatable=True),
    Flag("--since", "TIME", "only from this time on, such as 2025-03-09", moment),
    Flag("--until", "TIME", "only before this time; a bare date includes its day", end_of),
    Flag("--conversation", "NAME", "only from this conversation"),
    Flag("--as-of", "TIME", "what was true at this time", moment),
)


def filters(flags: Namespace) -> dict[str, Any]:
    """The values of `FILTERS`, by the library's names."""
    return {
        "kinds": flags.kind,
        "tags": flags.tag,
        "since": flags.since,
        "until": flags.until,
        "conversation": flags.conversation,
        "as_of": flags.as_of,
    }
