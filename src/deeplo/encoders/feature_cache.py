"""A disk cache of each text's features. SQLite keeps it intact when processes share it or are killed."""

import errno
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import InputError
from deeplo.core.examples import Text
from deeplo.core.system.files import hash_of

_SECONDS_TO_WAIT = 600


class FeatureCache:
    """Stores a matrix of `width` columns for each text. Only the hash of the text is written to disk."""

    def __init__(self, path: Path, width: int) -> None:
        self.path = path
        self.width = width

    def absent(self, texts: Iterable[Text]) -> list[Text]:
        with self._connection() as database:
            query = "SELECT 1 FROM features WHERE text = ?"
            return [text for text in texts if database.execute(query, [hash_of(text)]).fetchone() is None]

    def read(self, texts: Iterable[Text]) -> dict[Text, NDArray[np.float32]]:
        with self._connection() as database:
            query = "SELECT matrix FROM features WHERE text = ?"
            rows = {text: database.execute(query, [hash_of(text)]).fetchone() for text in texts}
        return {text: np.frombuffer(row[0], "<f4").reshape(-1, self.width) for text, row in rows.items() if row}

    def write(self, features: Mapping[Text, NDArray[np.float32]]) -> None:
        rows = [(hash_of(text), matrix.astype("<f4").tobytes()) for text, matrix in features.items()]
        with self._connection() as database, database:
            database.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS features (text TEXT PRIMARY KEY, matrix BLOB)")
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise OSError(errno.ENOSPC, "No space left for cached features", str(self.path)) from error
            message = f"This cache cannot be used: {error}. Delete it, or set DEEPLO_CACHE to another folder."
            raise InputError(message, self.path) from error
