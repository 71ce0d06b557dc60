"""Word vectors from a file of the user's."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import numpy as np

from deeplo.core.countdown import Countdown, Emit
from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import nfc
from deeplo.core.learner import Context, Data, Refusal
from deeplo.core.system.files import content_hash, require_file
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.pretrained.formats import read_entries
from deeplo.vectors.tables import Converted, converted_once, rescale

_WORDS_BETWEEN_PROGRESS = 5000


@dataclass(frozen=True, kw_only=True)
class VectorFile:
    """Reads a GloVe, word2vec (text or binary) or fastText .vec file, which may be gzipped or alone in a zip."""

    path: Path

    def check(self, task: Task, have: frozenset[str]) -> Refusal | None:
        if self.path.is_dir():
            return Refusal(f"needs a file, and {self.path} is a folder. For a spaCy model, use embeddings=spacy")
        return None

    def vectors(self, data: Data, context: Context) -> Vectors:
        require_file(self.path)
        key = ["file", content_hash(self.path)]
        return converted_once(key, lambda: read_vectors(self.path, context.emit), context, self.path)


def read_vectors(path: Path, emit: Emit, member: str | None = None) -> Converted:
    """Read a table. Of words that are equal in NFC the first is kept, since files list common words first."""
    words: dict[str, None] = {}
    numbers = bytearray()
    unreadable: list[int] = []
    count = 0
    with _opened(path, member) as stream, np.errstate(over="ignore"):
        promised, entries = read_entries(stream, path)
        countdown = Countdown(emit, f"reading {member or path.name}", "words", promised)
        for count, (line, word, vector) in enumerate(entries, 1):
            if not np.isfinite(vector).all():
                raise InputError("This vector holds NaN or infinity. Correct or delete it.", path, line)
            if not word or word.encode(errors="replace").decode() != word:
                unreadable.append(line)
            elif (word := nfc(word)) not in words:
                words[word] = None
                numbers += vector.tobytes()
            if count % _WORDS_BETWEEN_PROGRESS == 0:
                countdown.advance(_WORDS_BETWEEN_PROGRESS)
    if not words:
        raise InputError("There are no word vectors in this file. Give a GloVe, word2vec or fastText file.", path)
    notices = []
    if unreadable:
        message = f"Left out words that are empty or not UTF-8: {len(unreadable):,}, from this line on."
        notices.append(Notice(f"{message} To keep them, save the file as UTF-8.", path, unreadable[0]))
    if promised not in (None, count):
        message = f"The header promises {promised:,} words, and the file has {count:,}. Check that it is whole."
        notices.append(Notice(message, path, 1))
    return Vectors(list(words), rescale(np.frombuffer(numbers, "<f4").reshape(len(words), -1))), notices


@contextmanager
def _opened(path: Path, member: str | None) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            signature = file.peek(4)
            if signature.startswith(b"\x1f\x8b"):
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file))
            elif signature.startswith(b"PK\x03\x04"):
                with zipfile.ZipFile(file) as archive:
                    yield archive.open(_chosen(archive, member, path))
            else:
                yield file
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError) as error:
        raise InputError(f"The file is damaged or cut short ({error}). Copy or download it again.", path) from None


def _chosen(archive: zipfile.ZipFile, member: str | None, path: Path) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if member in names or (member is None and len(names) == 1):
        return member or names[0]
    raise InputError(f"This zip holds {', '.join(names[:6])}. Unpack it, and give embeddings.path one table.", path)
