"""Declaring tools."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from limpet._mcp.arguments import Argument
from limpet.errors import LimpetError

Reply = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Tool:
    """`run` gets the store and, by name, the arguments that were sent. It is called on a worker thread."""

    name: str
    description: str
    arguments: tuple[Argument, ...]
    run: Callable[..., Reply]
    read_only: bool = False
    destructive: bool = False
    idempotent: bool = False


@dataclass(frozen=True, kw_only=True)
class ToolSet:
    """What one server offers. `failure` makes the reply to a call that raised."""

    instructions: str
    tools: tuple[Tool, ...]
    failure: Callable[[LimpetError], Reply]
