"""The embedded back end: one SQLite file that any number of processes share."""
