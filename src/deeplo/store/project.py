"""A labelling project: one SQLite file, which holds a history of events that only ever grows."""

import datetime
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from deeplo.core.errors import InputError
from deeplo.store.formats import PROJECT_FORMAT, require_readable

_APPLICATION_ID = int.from_bytes(b"dplo")
_WAIT_SECONDS = 10  # for another process that is writing
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS history (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, corpus INTEGER, annotator TEXT NOT NULL,
    body TEXT NOT NULL, request TEXT UNIQUE
);
CREATE INDEX IF NOT EXISTS by_kind ON history (kind);
CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON history BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON history BEGIN SELECT RAISE(ABORT, 'append-only'); END;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {PROJECT_FORMAT};
COMMIT;
"""


class Event(NamedTuple):
    """One row of the history. docs/project-file.md lists each `kind` with the fields of its `body`.

    `corpus` is the number of the user's data that it is about. An event whose `request` is in the history already is
    not added again, so a sender that got no reply may repeat it.
    """

    kind: str
    body: Mapping[str, Any]
    corpus: int | None = None
    annotator: str = ""
    request: str | None = None
    id: int = 0
    time: str = ""


class Project:
    """The file is open only during a call, so any number of threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._has_been_seen = False

    def append(self, *events: Event) -> None:
        """Add all the events or none. They are on the disk when this returns."""
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        rows = [(now, each.kind, each.corpus, each.annotator, json.dumps(each.body), each.request) for each in events]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._opened() as database, database:
            insert = "INSERT INTO history (time, kind, corpus, annotator, body, request) VALUES (?, ?, ?, ?, ?, ?)"
            database.executemany(f"{insert} ON CONFLICT (request) DO NOTHING", rows)

    def events(self, kinds: Iterable[str], after: int = 0) -> list[Event]:
        """Return the events of these kinds whose id is above `after`, oldest first."""
        if not (self._has_been_seen or self.path.exists()):
            return []
        kinds = list(kinds)
        columns, places = "kind, body, corpus, annotator, request, id, time", ", ".join("?" * len(kinds))
        with self._opened() as database:
            query = f"SELECT {columns} FROM history WHERE id > ? AND kind IN ({places}) ORDER BY id"
            return [Event(row[0], json.loads(row[1]), *row[2:]) for row in database.execute(query, [after, *kinds])]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if self._has_been_seen and not self.path.exists():
            raise InputError("The project was moved or deleted while it was in use. Put it back.", self.path)
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as database:
                # The default rollback journal leaves everything in the one file. EXTRA also syncs its folder.
                database.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")
                self._prepare(database)
                self._has_been_seen = True
                yield database
        except sqlite3.OperationalError as error:
            advice = "Check that the disk has room, that the file may be written, and that no other program holds it."
            raise InputError(f"The project cannot be used: {error}. {advice}", self.path) from None
        except (sqlite3.DatabaseError, json.JSONDecodeError):
            raise InputError("This project is damaged. Restore it from a backup.", self.path) from None

    def _prepare(self, database: sqlite3.Connection) -> None:
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        application, number, tables = database.execute(query).fetchone()
        if not tables:
            database.executescript(_SCHEMA)
        elif application != _APPLICATION_ID:
            raise InputError("This is another program's database. Give another folder as out.", self.path, key="out")
        require_readable({"format": number}, PROJECT_FORMAT, self.path)
