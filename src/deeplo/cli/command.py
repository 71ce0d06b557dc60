"""A command line, taken apart, and what a command hands back."""

import argparse
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from deeplo.core.errors import InputError, nearest_choices, quoted, require

_HELP = Path(__file__).with_name("help")
COMMANDS = sorted(file.stem for file in _HELP.glob("[a-z]*.txt"))
"""A command is a module of this package and a help text, whose first paragraph also stands in the overview."""
_SHOWN_FIRST = ("compare", "inspect", "predict")
_FLAGS = ("--multirun", "--json", "--cfg", "--config-dir", "--help", "--version")


@dataclass(frozen=True)
class Command:
    """`name` is the module in this package that does it; `arguments` are its `key=value` words."""

    name: str
    argv: Sequence[str]
    arguments: Sequence[str]
    multirun: bool
    shows_config: bool
    config_dirs: Sequence[Path]
    wants_json: bool


@dataclass(frozen=True)
class Outcome:
    json: Mapping[str, Any]
    status: int = 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See deeplo --help.")


def help_text(argv: Sequence[str]) -> str:
    """Return the help of the command that the arguments name, or else the overview."""
    texts = {name: (_HELP / f"{name}.txt").read_text(encoding="utf-8") for name in (*COMMANDS, "_overview")}
    if name := next((word for word in argv if word in COMMANDS), None):
        return texts[name]
    in_order = sorted(COMMANDS, key=lambda name: name not in _SHOWN_FIRST)
    summaries = "\n".join(texts[name].partition("\n\n")[0] for name in in_order)
    return texts["_overview"].format(commands=textwrap.indent(summaries, "  "))


def parse_command(argv: Sequence[str]) -> Command:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("-c", "--cfg", choices=["job"])
    parser.add_argument("--resolve", action="store_true")  # Hydra's flag; the config is always shown resolved
    parser.add_argument("-cd", "--config-dir", action="append", default=[], type=Path)
    flags, words = parser.parse_known_args(argv)
    for word in words:
        if word.startswith("-"):
            raise InputError(f"There is no flag {word}. {nearest_choices(word, _FLAGS)}")
    name = "train"
    if words and "=" not in words[0]:
        name = words.pop(0)
        if name not in COMMANDS:
            raise InputError(f"{quoted(name)} is neither key=value nor a command. {nearest_choices(name, COMMANDS)}")
        require(not flags.cfg, f"--cfg shows the config of a run or a sweep. Leave out the flag, or the word {name}.")
    return Command(name, argv, words, flags.multirun, flags.cfg is not None, flags.config_dir, flags.json)
