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
from deeplo.cli.command import Command, Interrupted, Outcome, parse_command
from deeplo.core.errors import InputError

USAGE = """\
deeplo: NLP with few labels. Which technique helps on your data, by how much, and how sure is that?

  deeplo compare task=ner dataset.train=few.tsv dataset.unlabelled=raw.txt budget=5m
      Try what suits your data, say what helps, and keep the best model. model= and strategy= narrow the field.
  deeplo task=pos dataset.train=wolof.conllu
      Train and score one model, and keep it.
  deeplo -m task=pos dataset=ud dataset.language=irish dataset.size=478 model=crf,char_bilstm seed=1,2,3
      Sweep over every combination. Repeating a command resumes it.
  deeplo predict run=PATH input=new.txt output=tagged.conllu
      Label a file with a kept model. The output's extension names its format.
  deeplo inspect task=ner dataset.train=few.tsv
      What was read from your files, and what looks wrong in them.
  deeplo suggest task=ner dataset.train=few.tsv dataset.unlabelled=raw.txt size=500 output=batch.xlsx
      Pick what to label next, with the model's guesses filled in. query= says how.
  deeplo accept input=batch.xlsx output=more.tsv
      Write the labelled data so far, plus what was checked in that batch.
  deeplo -m experiment=kann scale=quick
      Reproduce a paper, and judge its claims.
  deeplo report study=PATH
      Rebuild a command's tables and page, without training.
  deeplo list
      Tasks, datasets, models and strategies, and what fits what.

Keys:
  task, dataset, model, strategy   What to learn, from what, with what and how
  dataset.train, .dev, .test       Your files; only train is needed
  dataset.size, .sample            Label budget (tokens in tagging), drawn at random or from the first
  dataset.folds                    Cross-validate
  trainer.max_epochs, .accelerator How networks train
  seed, out, workers               The draw and initial weights; the run store; parallel runs
  dry_run=true                     List the runs and missing data, and train nothing

Flags:
  -m, --multirun     Sweep over values given as a,b,c or range(0,10)
  --json             One JSON object on standard output; all else on standard error
  --cfg job          Show every key with its value, and stop
  --config-dir DIR   Add your own models, strategies and datasets
  -h, --help         This text
  --version

Exit status: 0 all done, 1 some run failed, 2 wrong input, 130 or 143 interrupted.
"""
_STATUS_OF_SIGPIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    _set_encodings()
    if not argv or "-h" in argv or "--help" in argv:
        print(USAGE, end="")
        return 0
    if "--version" in argv:
        print(f"deeplo {deeplo.__version__}")
        return 0
    wants_json = "--json" in argv
    handlers = {number: signal.signal(number, _interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with redirect_stdout(sys.stderr) if wants_json else nullcontext():
            outcome = _outcome(argv)
        if wants_json:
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
    return importlib.import_module(f"deeplo.cli.{command.name}").run(command)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise Interrupted(128 + number)
