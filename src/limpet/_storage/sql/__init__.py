"""Queries in SQL that SQLite and PostgreSQL both accept, run through a back end's `Executor`."""
