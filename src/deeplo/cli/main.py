"""Entry point: flags, the choice of command, and how errors and signals end it. It imports little, to start fast."""

import errno
import importlib
import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from types import FrameType

import deeplo
from deeplo.cli.command import Command, Outcome, help_text, parse_command
from deeplo.core.errors import InputError, Interrupted
from deeplo.core.system.garbage import lasting_objects

_STATUS_OF_SIGPIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    _set_encodings()
    if not argv or argv[0] == "help" or "-h" in argv or "--help" in argv:
        print(help_text(argv), end="")
        return 0
    if "--version" in argv:
        print(f"deeplo {deeplo.__version__}")
        return 0
    wants_json = "--json" in argv
    handlers = {number: signal.signal(number, _interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with redirect_stdout(sys.stderr) if wants_json else nullcontext():
            outcome = _outcome(argv)
        if wants_json and outcome.json:  # `label` has printed its object already
            print(json.dumps(outcome.json))
        sys.stdout.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _STATUS_OF_SIGPIPE
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return outcome.status


def _set_encodings() -> None:
    """Windows would write to a file or pipe in its legacy code page. A terminal may lack some characters."""
    needs_utf8 = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if needs_utf8 else None, errors="backslashreplace")


def _is_closed_pipe(error: Exception) -> bool:
    """Tell whether the reader has left, as after `| head`. Windows reports that as an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        try:
            print(flush=True)
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def _outcome(argv: Sequence[str]) -> Outcome:
    try:
        return _dispatch(parse_command(argv))
    except Interrupted as interruption:
        print("Interrupted.", file=sys.stderr)
        return Outcome({"error": InputError("Interrupted.").as_json()}, interruption.status)
    except (InputError, OSError) as raised:
        if _is_closed_pipe(raised):
            raise
        error = raised if isinstance(raised, InputError) else InputError.from_system(raised)
        print(f"Error: {error}", file=sys.stderr)
        return Outcome({"error": error.as_json()}, 2)


def _dispatch(command: Command) -> Outcome:
    if (name := f"deeplo.cli.{command.name}") not in sys.modules:
        with lasting_objects():
            importlib.import_module(name)
    return sys.modules[name].run(command)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise Interrupted(128 + number)
