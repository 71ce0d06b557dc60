"""Prints messages to the terminal, never reading the user's text as markup."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from deeplo.core.system.windows import shell_words

_WIDTH_IN_A_FILE = 160
_LONGEST_UNBROKEN = 16


def console_for(stream: TextIO) -> Console:
    width = None if stream.isatty() else _WIDTH_IN_A_FILE
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


def plain_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> Table:
    """Lay out cells for the terminal. The columns after the first `text_columns` hold numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, name in enumerate(header):
        words = (word for row in rows for word in row[number].split())
        longest = min(max(map(len, words), default=1), _LONGEST_UNBROKEN)
        table.add_column(name, justify="left" if number < text_columns else "right", overflow="fold", min_width=longest)
    for row in rows:
        table.add_row(*row)
    return table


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
