"""Prints messages to the terminal, never reading the user's text as markup."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from rich.console import Console

from deeplo.core.system.windows import shell_words

_WIDTH_IN_A_FILE = 160


def console_for(stream: TextIO) -> Console:
    width = None if stream.isatty() else _WIDTH_IN_A_FILE
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


class Messages:
    """Prints remarks to standard error. Each warning is shown once, up to a limit."""

    _MOST_WARNINGS = 12

    def __init__(self) -> None:
        self.console = console_for(sys.stderr)
        self._warned: set[str] = set()

    def say(self, message: str, style: str | None = None) -> None:
        self.console.print(message, style=style, soft_wrap=True)

    def warn(self, warning: object) -> None:
        if (text := str(warning)) in self._warned:
            return
        self._warned.add(text)
        if len(self._warned) <= self._MOST_WARNINGS:
            self.say(f"Warning: {text}", "yellow")
        elif len(self._warned) == self._MOST_WARNINGS + 1:
            self.say("Further warnings are in each run's result.json.", "yellow")


def short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def how_to_predict(run: Path, config_dirs: Iterable[Path | str]) -> str:
    words = ["deeplo", "predict", f"run={short(run)}", "input=FILE", "output=FILE"]
    return f"To use the model: {shell_words([*words, *(f'--config-dir={folder}' for folder in config_dirs)])}"
