"""Where Windows differs from other systems: quoting in the shell, and the length of a path."""

import ntpath
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

_IS_WINDOWS = sys.platform == "win32"
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./\\-]+")
_LONGEST_PATH = 259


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
