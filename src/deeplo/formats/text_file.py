"""Text files, with the byte-order marks and the line ends that people's programs give them."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path

import webencodings

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.system.files import require_file
from deeplo.formats.position import reporting

_NOT_TEXT = {
    b"PK\x03\x04": "a zip or Office file",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or locked Office file",
    b"PAR1\x15": "a Parquet file",
    b"\x1f\x8b": "a gzip file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
}
_PAGE_SUFFIXES = (".xls", ".xlsx", ".doc", ".htm", ".html", ".xml")  # web sites export tables under such names
_UNDECODED = re.compile("[\udc80-\udcff]")
_JSON_LIST = re.compile(r'\s*\[\s*\{\s*"')
_ENCODING_KEY = "dataset.encoding"


class TextFile:
    """A file's numbered lines, read lazily. Only LF, CRLF and CR end a line.

    The encoding is the one that a byte-order mark names, or else the given one, or else UTF-8. It is never guessed.
    """

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        require_file(path)
        if (size := path.stat().st_size) > limits.FILE_BYTES:
            raise InputError(f"The file has {size:,} bytes, and the limit is {limits.FILE_BYTES:,}. Split it.", path)
        with path.open("rb") as file:
            start = file.read(4096)
        _require_text(start, path)
        self.path = path
        opening, found = webencodings.decode(start, _encoding_named(encoding or "utf-8"))
        self.encoding: str = found.name
        # Programs write a whole JSON list on one line. Its reader limits each object instead.
        self._longest = limits.FILE_BYTES if _JSON_LIST.match(opening) else limits.LINE_CHARACTERS

    def lines(self) -> Iterator[tuple[int, str]]:
        number = 0
        try:
            with self.path.open("rb") as raw, io.TextIOWrapper(raw, self.encoding, "surrogateescape") as file:
                lines, size = iter(lambda: file.readline(self._longest + 1), ""), self.path.stat().st_size or 1
                for number, line in enumerate(reporting(lines, self.path, lambda _: raw.tell() / size), 1):
                    yield number, self._checked(line.removesuffix("\n"), number)
        except UnicodeError:
            raise self._not_in_encoding(number + 1) from None

    def _checked(self, line: str, number: int) -> str:
        if len(line) > self._longest:
            message = f"This line is over the limit of {limits.LINE_CHARACTERS:,} characters. Break it up."
            raise InputError(message, self.path, number)
        if "\x00" in line:
            message = f"This line has a NUL character. Remove it, or name the encoding: {_ENCODING_KEY}=utf-16-le, say."
            raise InputError(message, self.path, number, key=_ENCODING_KEY)
        if not line.isascii() and _UNDECODED.search(line):
            raise self._not_in_encoding(number)
        # Files joined with `cat` keep each part's byte-order mark, and a tokenizer may have made it a word.
        return line if number > 1 and line.startswith("\ufeff\t") else line.lstrip("\ufeff")

    def _not_in_encoding(self, line: int) -> InputError:
        message = (
            f"This is not {self.encoding} text. Save the file as UTF-8, or name its encoding: {_ENCODING_KEY}=cp1252 "
            "for Western European text from Windows, cp1250 for Central European, cp1251 for Cyrillic."
        )
        return InputError(message, self.path, line, key=_ENCODING_KEY)


def _require_text(start: bytes, path: Path) -> None:
    for signature, what in _NOT_TEXT.items():
        if start.startswith(signature):
            raise InputError(f"This is {what}, not plain text. Unpack it, or save it as UTF-8 text.", path)
    if path.suffix.lower() in _PAGE_SUFFIXES and start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<"):
        raise InputError("This is a web page or XML. Open it, and save it as .xlsx, CSV or plain text.", path)


def _encoding_named(name: str) -> webencodings.Encoding:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        message = f"{_ENCODING_KEY}={name} is no encoding. Try utf-8, cp1252, cp1250 or utf-16-le."
        raise InputError(message, key=_ENCODING_KEY) from None
    return webencodings.Encoding(name, codecs.lookup(name))
