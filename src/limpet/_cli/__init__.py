"""The command line: parse, call the store, format."""

from limpet._cli.running import main

__all__ = ["main"]
