"""Text files in the encodings and with the line ends that people's programs give them."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from deeplo.data import limits
from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.files import require_file

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip or Office file",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or locked Office file",
    b"PAR1\x15": "a Parquet file",
    b"\x1f\x8b": "a gzip file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
}
_PAGE_SUFFIXES = (".xls", ".xlsx", ".doc", ".htm", ".html", ".xml")  # web sites export tables under such names
_WINDOWS_ENCODINGS = {"cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")
_BLOCK = 1 << 20


class TextFile:
    """A file's numbered lines, read lazily. Only LF, CRLF and CR end a line."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        require_file(path)
        if (size := path.stat().st_size) > limits.FILE_BYTES:
            raise InputError(f"The file has {size:,} bytes, and the limit is {limits.FILE_BYTES:,}. Split it.", path)
        self.path = path
        self.notices: list[Notice] = []
        self.encoding = self._choose_encoding(encoding)

    def lines(self) -> Iterator[tuple[int, str]]:
        number = 0
        try:
            for number, line in self._lines(self.encoding):
                if "\x00" in line:
                    message = "This line has a NUL character. Remove it, or name the encoding in dataset.encoding."
                    raise InputError(message, self.path, number)
                if not line.isascii() and _UNDECODED.search(line):
                    raise self._not_in_encoding(number)
                # Files joined with `cat` keep each part's byte-order mark, and a tokenizer may have made it a word.
                yield number, line if number > 1 and line.startswith("\ufeff\t") else line.lstrip("\ufeff")
        except UnicodeError:
            raise self._not_in_encoding(number + 1) from None

    def _lines(self, encoding: str) -> Iterator[tuple[int, str]]:
        with self.path.open(encoding=encoding, errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE_CHARACTERS + 1), ""), 1):
                line = line.removesuffix("\n")
                if len(line) > limits.LINE_CHARACTERS:
                    message = f"This line is over the limit of {limits.LINE_CHARACTERS:,} characters. Break it up."
                    raise InputError(message, self.path, number)
                yield number, line

    def _not_in_encoding(self, line: int) -> InputError:
        message = f"This is not {self.encoding} text. Save the file as UTF-8, or name its encoding in dataset.encoding."
        return InputError(message, self.path, line)

    def _choose_encoding(self, given: str | None) -> str:
        with self.path.open("rb") as file:
            start = file.read(4096)
        for signature, what in _NOT_TEXT.items():
            if start.startswith(signature):
                raise InputError(f"This is {what}, not plain text. Unpack it, or save it as UTF-8 text.", self.path)
        if self.path.suffix.lower() in _PAGE_SUFFIXES and start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<"):
            raise InputError("This is a web page or XML. Open it, and save it as .xlsx, CSV or plain text.", self.path)
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if start.startswith(mark):
                return encoding
        if given is not None:
            given = _known_encoding(given)
        if b"\x00" in start:
            return given or _unmarked_utf16(start) or "utf-8"
        # One setting serves train, dev and test, and other text is hardly ever valid UTF-8 by chance.
        if self._is_utf8():
            return "utf-8"
        return given or self._guess_windows_encoding()

    def _is_utf8(self) -> bool:
        try:
            with self.path.open(encoding="utf-8") as file:
                while file.read(_BLOCK):
                    pass
        except UnicodeDecodeError:
            return False
        return True

    def _guess_windows_encoding(self) -> str:
        """cp1252 if cp1250 would read the same. Where they differ (è or č), only the user can tell."""
        first: Notice | None = None
        decoded = undecoded = 0
        doubt: InputError | None = None
        for number, line in self._lines("utf-8"):
            if line.isascii():
                continue
            decoded += len(_DECODED.findall(line))
            for word in filter(_UNDECODED.search, line.split()):
                undecoded += len(_UNDECODED.findall(word))
                if doubt is not None:
                    continue
                raw = word.encode(errors="surrogateescape")
                readings = {encoding: raw.decode(encoding, "replace") for encoding in _WINDOWS_ENCODINGS}
                first = first or Notice(quoted(readings["cp1252"]), self.path, number)
                if readings["cp1252"] != readings["cp1250"] or "\ufffd" in readings["cp1252"]:
                    doubt = self._which_encoding(readings, number)
        assert first is not None
        if decoded > undecoded:
            message = "This line is not UTF-8, though most of the file is. Retype it, or set dataset.encoding."
            raise InputError(message, self.path, first.line)
        if doubt is not None:
            raise doubt
        guess = f"Not UTF-8, so read as cp1252, which gives {first.message}. If that is wrong, set dataset.encoding."
        self.notices.append(Notice(guess, self.path, first.line))
        return "cp1252"

    def _which_encoding(self, readings: dict[str, str], line: int) -> InputError:
        choices = "; ".join(
            f"dataset.encoding={encoding} ({_WINDOWS_ENCODINGS[encoding]}) gives {quoted(reading)}"
            for encoding, reading in readings.items()
        )
        return InputError(f"The file is not UTF-8. Save it as UTF-8, or name its encoding: {choices}.", self.path, line)


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"dataset.encoding={name} is no encoding. Try utf-8, cp1252, cp1250 or utf-16.") from None
    return name


def _unmarked_utf16(start: bytes) -> str | None:
    """Without its mark, UTF-16 shows in the zero bytes of spaces and line ends, which all fall on one side."""
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) < max(len(start) // 40, 2) or min(even, odd) > max(even, odd) // 4:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
