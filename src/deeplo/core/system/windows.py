"""Where Windows differs from other systems: quoting in the shell, the length and encoding of paths, and open files."""

import gc
import locale
import ntpath
import re
import shlex
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_IS_WINDOWS = sys.platform == "win32"
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./\\-]+")
_LONGEST_PATH = 259
_SECONDS_BETWEEN_RENAMES = (0.05, 0.2, 1, 3)


def shell_words(words: Iterable[str]) -> str:
    """Join a command's words for the user to paste: into cmd.exe or PowerShell on Windows, else into a POSIX shell."""
    return " ".join(map(_quoted_for_windows, words)) if _IS_WINDOWS else shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """Both shells take double quotes. Backslashes are doubled only before a quote, which they would escape."""
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def long_path(path: Path, room: int = 0) -> Path:
    r"""Return the absolute path, in a form that still opens with `room` more characters after it.

    Windows refuses paths of 260 characters or more unless they start with `\\?\`, which is added only where needed.
    """
    if not _IS_WINDOWS:
        return path.absolute()
    text = ntpath.abspath(path)
    if len(text) + room <= _LONGEST_PATH or text.startswith("\\\\?\\"):
        return Path(text)
    return Path(rf"\\?\UNC{text[1:]}" if text.startswith("\\\\") else rf"\\?\{text}")


def rename(source: Path, target: Path) -> None:
    """Move a file or folder in one step, replacing any file at `target`.

    Windows refuses while a file is open, so it is given a few seconds: virus scanners and sync clients soon let go.
    """
    for seconds in _SECONDS_BETWEEN_RENAMES if _IS_WINDOWS else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        gc.collect()  # an object that is no longer used may hold the file
        time.sleep(seconds)
    source.replace(target)


@contextmanager
def utf8_file_names() -> Iterator[None]:
    """Let a C library open a path that it is given in UTF-8. Windows would read that in its legacy code page."""
    if not _IS_WINDOWS:
        yield
        return
    usual = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, ".UTF8")
    try:
        yield
    finally:
        locale.setlocale(locale.LC_CTYPE, usual)
