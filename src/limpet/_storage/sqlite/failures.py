"""SQLite's errors in words that name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from limpet.errors import StorageError

_CAUSES: dict[type[apsw.Error], str] = {
    apsw.FullError: "the disk is full. Free some space and try again; what was saved before is intact",
    apsw.ReadOnlyError: "the database is read-only. Check the permissions of the file and of its folder",
    apsw.CorruptError: "the database is damaged. Keep a copy, run `limpet doctor`, and restore a backup",
    apsw.NotADBError: "the file is not a database, or its start is damaged. It was left alone",
    apsw.BusyError: "another process has kept the database locked for too long. Stop it and try again",
    apsw.CantOpenError: "the file cannot be opened. Check that it is a file, and that you may use its folder",
    apsw.IOError: "the disk refused to read or write; it may be full, over a quota or failing",
}


@contextmanager
def explained(location: str) -> Iterator[None]:
    try:
        yield
    except apsw.Error as error:
        cause = _CAUSES.get(type(error), "the database failed. Run `limpet doctor`")
        raise StorageError(f"cannot use {location}: {cause} ({error})") from error
    except UnicodeDecodeError as error:
        raise StorageError(f"cannot use {location}: {_CAUSES[apsw.CorruptError]} (unreadable text)") from error
