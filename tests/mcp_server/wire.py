"""A server process, spoken to in raw bytes."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Only so that a server that hangs fails its test instead of the whole run.
WATCHDOG_SECONDS = 240


class Wire:
    def __init__(self, *options, stub=None, env=None):
        module = ["tests.mcp_server.launcher", stub] if stub else ["limpet"]
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *module, "mcp", *options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=ROOT,
                env=env or os.environ,
            )
        self._watchdog = threading.Timer(WATCHDOG_SECONDS, self.process.kill)
        self._watchdog.start()
        self._ids = itertools.count(1)
        self.lines = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._watchdog.cancel()
        with self.process:
            self.process.kill()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def wait_for_log(self, text):
        while text not in self.log:
            assert self.process.poll() is None, self.log
            time.sleep(0.02)

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, **fields):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}, ensure_ascii=False).encode() + b"\n")

    def send(self, method, **params):
        id = next(self._ids)
        self.notify(method, id=id, params=params)
        return id

    def send_call(self, tool, **arguments):
        return self.send("tools/call", name=tool, arguments=arguments)

    def send_greeting(self, version="2025-06-18", client="wire"):
        id = self.send(
            "initialize", protocolVersion=version, capabilities={}, clientInfo={"name": client, "version": "1"}
        )
        self.notify("notifications/initialized")
        return id

    def answer(self, id):
        line = self.process.stdout.readline()
        assert line, self.log
        message = self._checked(line)
        assert message["id"] == id
        return message

    def greet(self, **options):
        return self.answer(self.send_greeting(**options))["result"]

    def tools(self):
        return self.answer(self.send("tools/list"))["result"]["tools"]

    def call(self, tool, **arguments):
        return self._reply(tool, arguments, failed=False)

    def refusal(self, tool, **arguments):
        return self._reply(tool, arguments, failed=True)["error"]

    def finish(self):
        """Close standard input; gives the remaining messages once the server has ended by itself."""
        self.process.stdin.close()
        messages = [self._checked(line) for line in self.process.stdout]
        assert self.process.wait() == 0, self.log
        return messages

    def _reply(self, tool, arguments, *, failed):
        result = self.answer(self.send_call(tool, **arguments))["result"]
        assert result["isError"] is failed, result
        [block] = result["content"]
        assert json.loads(block["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def _checked(self, line):
        self.lines.append(line)
        message = json.loads(line.decode("utf-8"))
        assert message["jsonrpc"] == "2.0"
        assert max(len(line), len(json.dumps(message))) < 40_000
        return message
