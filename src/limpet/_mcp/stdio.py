"""The stdio transport: a clean stream, an answer to every request, and a prompt end."""

import io
import math
import os
import sys
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp import stdio_server, types
from mcp.server import Server
from mcp.shared.message import ServerMessageMetadata, SessionMessage

# Once input has ended, how long to wait for the next answer. Short enough to be gone within two seconds.
PATIENCE_SECONDS = 1.6


def claim_streams() -> tuple[io.TextIOWrapper, io.TextIOWrapper]:
    """Take standard input and output for the protocol. Whatever else is printed goes to standard error.

    The SDK does the same but undoes it when serving ends, while a model may still be loading and printing.
    """
    nowhere = os.open(os.devnull, os.O_RDWR)
    incoming = os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace", newline="\n")
    outgoing = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    sys.stdout = sys.stderr
    return incoming, outgoing


async def serve(server: Server[Any], incoming: io.TextIOWrapper, outgoing: io.TextIOWrapper) -> bool:
    """Serve until input ends and all is answered. False if a call was given up, and may still be running."""
    # The SDK cancels every call in flight as soon as its input ends, so it hears of the end late.
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    # Unbounded, so that a slow reader is not taken for a call that is stuck.
    answers, from_server = anyio.create_memory_object_stream[SessionMessage](math.inf)
    to_client, unwritten = anyio.create_memory_object_stream[SessionMessage](math.inf)
    pending = _Pending()
    async with stdio_server(anyio.wrap_file(incoming), anyio.wrap_file(outgoing)) as (reading, writing):

        async def write() -> None:
            async with writing:
                async for message in unwritten:
                    await writing.send(message)

        async with anyio.create_task_group() as tasks, to_server:
            tasks.start_soon(server.run, requests, answers, server.create_initialization_options())
            tasks.start_soon(pending.watch, from_server, to_client)
            tasks.start_soon(write)
            async for message in reading:
                await to_server.send(pending.note(message))
            finished = await pending.drain()
    return finished


class _Pending:
    """Counts the requests that still await an answer."""

    def __init__(self) -> None:
        self._count = 0
        self._progress = anyio.Event()

    def note(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
        if isinstance(item, Exception) or not isinstance(item.message, types.JSONRPCRequest):
            return item
        self._count += 1
        # A request that the client cancels is settled without an answer.
        return SessionMessage(item.message, ServerMessageMetadata(on_request_unanswered=self._settle))

    async def watch(self, source: ObjectReceiveStream[SessionMessage], sink: ObjectSendStream[SessionMessage]) -> None:
        async with source, sink:
            async for item in source:
                await sink.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    await self._settle()

    async def drain(self) -> bool:
        """Wait for as long as answers keep coming. True if all came."""
        while self._count > 0:
            self._progress = anyio.Event()
            with anyio.move_on_after(PATIENCE_SECONDS):
                await self._progress.wait()
            if not self._progress.is_set():
                return False
        return True

    async def _settle(self) -> None:
        self._count -= 1
        self._progress.set()
