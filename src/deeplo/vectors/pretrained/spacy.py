"""The word vectors in a spaCy model's folder, read without spaCy."""

import struct
from dataclasses import dataclass
from pathlib import Path

import msgpack
import numpy as np

from deeplo.core.errors import InputError
from deeplo.core.examples import nfc
from deeplo.core.learner import Context, Data, Refusal
from deeplo.core.system.files import content_hash, read_json, require_exists
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.tables import Converted, converted_once, rescale

_FILES = ("vectors", "key2row", "strings.json")
# spaCy keys its own symbols by number and not by hash. These are the ones that are also ordinary words.
_SYMBOLS = {
    401: "agent",
    411: "cop",
    423: "mark",
    424: "meta",
    432: "number",
    441: "possessive",
    443: "prep",
    449: "root",
}
_MURMUR_FACTOR = 0xC6A4A7935BD1E995
_64_BITS = (1 << 64) - 1


@dataclass(frozen=True, kw_only=True)
class SpacyVectors:
    """Reads the vectors at `path`: a spaCy model's folder, the installed package that holds it, or its `vocab`."""

    path: Path

    def check(self, task: Task, have: frozenset[str]) -> Refusal | None:
        if self.path.is_file():
            return Refusal(f"needs a model's folder, and {self.path} is a file. Unpack it, or use embeddings=file")
        return None

    def vectors(self, data: Data, context: Context) -> Vectors:
        vocab = _vocab_folder(self.path)
        key = ["spacy", *(content_hash(vocab / name) for name in _FILES)]
        return converted_once(key, lambda: _convert(vocab), context)


def _vocab_folder(path: Path) -> Path:
    require_exists(path)
    found = [file.parent for inside in ("", "vocab/", "*/vocab/") for file in sorted(path.glob(f"{inside}key2row"))]
    if len(found) != 1:
        problem = "This holds several spaCy models" if found else "This is no spaCy model with word vectors"
        raise InputError(f"{problem}. Give the folder that has vocab/vectors and vocab/key2row in it.", path)
    return found[0]


def _convert(vocab: Path) -> Converted:
    try:
        if (vocab / "vectors.cfg").exists() and read_json(vocab / "vectors.cfg").get("mode") == "floret":
            raise InputError("This model has floret vectors, which are not a table of words. Use another.", vocab)
        matrix = np.load(vocab / "vectors", "r", allow_pickle=False)
        rows = msgpack.unpackb((vocab / "key2row").read_bytes(), strict_map_key=False)
        strings = {string_key(string): string for string in read_json(vocab / "strings.json")} | _SYMBOLS
        aliases: dict[str, int] = {}
        for key, row in rows.items():
            if key in strings:
                aliases.setdefault(nfc(strings[key]), row)
        words: dict[int, str] = {}  # each row is named after its first word, which is the commonest
        for word, row in aliases.items():
            words.setdefault(row, word)
        kept = np.array(matrix[list(words)], np.float32)
    except (ValueError, EOFError, LookupError, AttributeError, TypeError) as error:
        raise InputError(f"The model's vectors are damaged ({error}). Install it again.", vocab) from None
    if not kept.size:
        raise InputError("This model has no word vectors, as is usual for _sm and _trf. Use an _lg model.", vocab)
    new_rows = {row: number for number, row in enumerate(words)}
    aliases = {word: new_rows[row] for word, row in aliases.items() if word != words[row]}
    return Vectors(list(words.values()), rescale(kept), aliases), ()


def string_key(string: str) -> int:
    """Return spaCy's key for a string: MurmurHash64A with seed 1, which spaCy's `murmurhash` offers only to Cython."""
    data = string.encode(errors="surrogatepass")
    whole = len(data) // 8 * 8
    state = (1 ^ len(data) * _MURMUR_FACTOR) & _64_BITS
    for (block,) in struct.iter_unpack("<Q", data[:whole]):
        block = block * _MURMUR_FACTOR & _64_BITS
        state = (state ^ (block ^ block >> 47) * _MURMUR_FACTOR) * _MURMUR_FACTOR & _64_BITS
    if whole < len(data):
        state = (state ^ int.from_bytes(data[whole:], "little")) * _MURMUR_FACTOR & _64_BITS
    state = (state ^ state >> 47) * _MURMUR_FACTOR & _64_BITS
    return state ^ state >> 47
