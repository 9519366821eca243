"""The command line: parse, call the store, format."""

from limpet._cli.running import main, run_as_program

__all__ = ["main", "run_as_program"]
