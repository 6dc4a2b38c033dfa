"""Finished trips, kept in SQLite so that no crash, kill or full disk leaves half a record.

A run counts once its last trip is in. The rows of a run that was cut short are replaced when it
is made again, since an agent cannot go on without what those trips taught it.
"""

import contextlib
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sidestep.core.errors import file_error
from sidestep.experiments.manifest import MANIFEST, difference, read_manifest, write_manifest
from sidestep.experiments.runs import Row, TripBatch

DATABASE = "ledger.sqlite"
TRIPS, SUMMARY, DIFFERENCES, REPORT = "trips.csv", "summary.csv", "differences.csv", "report.html"
LOCK_SECONDS = 1.0

# The exclusive lock lasts as long as the connection, and dies with its process.
_SCHEMA = f"""
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS trips (run, {", ".join(Row._fields)}, PRIMARY KEY (run, trip))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS finished (run INTEGER PRIMARY KEY, seconds);
COMMIT;
"""


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def finished(self) -> dict[int, float]:
        """The seconds that each finished run spent in simulating."""
        return dict(self.query("SELECT run, seconds FROM finished"))

    def add(self, batch: TripBatch) -> None:
        marks = ", ".join("?" * len(Row._fields))
        with self._connection as connection:
            connection.executemany(f"REPLACE INTO trips VALUES ({batch.run}, {marks})", batch.rows)
            if batch.is_last:
                connection.execute("INSERT INTO finished VALUES (?, ?)", (batch.run, batch.seconds))

    def query(self, sql: str, *values: Any) -> Iterator[Any]:
        return self._connection.execute(sql, values)


@contextlib.contextmanager
def open_database(folder: Path, manifest: Mapping[str, Any]) -> Iterator[Database]:
    """Take a folder for an experiment, unless it holds another or someone else has it."""
    try:
        _require_same(folder, manifest)  # before the database is made, so a refusal leaves no trace
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(folder, f"cannot be written: {error.strerror}") from None
    try:
        with contextlib.closing(sqlite3.connect(folder / DATABASE, LOCK_SECONDS)) as connection:
            connection.executescript(_SCHEMA)
            database = Database(connection)
            if not _require_same(folder, manifest) and database.finished():
                raise file_error(folder, f"holds trips but no {MANIFEST}. Choose another folder")
            for draft in folder.glob(".sidestep-*.part"):  # what a killed run was writing
                draft.unlink()
            write_manifest(folder, manifest)
            yield database
    except sqlite3.DatabaseError as error:
        raise file_error(folder, _cause_of(error)) from None


def _require_same(folder: Path, manifest: Mapping[str, Any]) -> bool:
    """Return whether the folder holds this experiment already."""
    if (folder / MANIFEST).exists():
        if why := difference(read_manifest(folder), manifest):
            remedy = "Choose another folder, or delete this one"
            raise file_error(folder, f"holds a different experiment: {why}. {remedy}")
        return True
    for name in (TRIPS, SUMMARY, DIFFERENCES, REPORT):
        if (folder / name).exists():
            raise file_error(folder, f"holds a {name} of other work. Choose another folder")
    return False


def _cause_of(error: sqlite3.DatabaseError) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return "another run is writing to this folder"
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
        return f"its {DATABASE} is damaged ({error}). Delete that file to make the trips again"
    return f"cannot be written: {error}. If the disk is full, make room; the same command resumes"
