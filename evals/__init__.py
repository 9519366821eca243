"""Measurements of recall and speed. docs/benchmarks.md gives the commands and the current figures."""
