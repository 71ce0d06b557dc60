"""What `suggest`, `review` and `estimate` share: a run's keys applied to all of the user's labelled file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from deeplo.cli.command import Command
from deeplo.cli.keys import number_or_text, overwrites
from deeplo.config.arguments import split_argument
from deeplo.config.build import build
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError, Notice, require
from deeplo.core.system.windows import shell_words
from deeplo.labelling.ledger import Labelled, Ledger
from deeplo.report.console import Messages
from deeplo.report.terminal.progress import SweepProgress
from deeplo.report.terminal.reading import one_line
from deeplo.runner.job import Components
from deeplo.runner.plan import Plan, make_plan
from deeplo.runner.run import Run
from deeplo.tasks.prediction_inputs import require_column


def own_request(command: Command, request: Any) -> tuple[Any, list[str]]:
    """Build the dataclass `request` from the command's own keys, and return it with the keys of the run."""
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    require(not command.multirun, f"{command.name} fits one model. Leave out -m.")
    for key in ("experiment", "dry_run"):
        require(key not in given, f"{command.name} has no use for {key}. Leave it out.", key=key)
    for key in ("dataset.size", "dataset.folds"):
        require(key not in given, f"{command.name} learns from all of dataset.train. Drop {key}.", key=key)
    require(given.get("strategy") != "active", "strategy=active only simulates suggest. Drop it.", key="strategy")
    names = [field.name for field in fields(request)]
    own = {key: _value(key, given[key]) for key in names if key in given}
    others = [argument for argument in command.arguments if split_argument(argument)[1] not in names]
    return build(own | {"overwrite": overwrites(given)}, "", request), others


def _value(key: str, text: str) -> object:
    if key == "random_share" and re.fullmatch(r"[0-9]*\.[0-9]+", text):
        return float(text)
    return text if key == "by" else number_or_text(text)


def with_tfidf_settings(arguments: Sequence[str], settings: Mapping[str, object]) -> list[str]:
    """Add a command's own settings for the default classifier, unless the user chooses a model or sets them."""
    given = dict(split_argument(argument)[1:] for argument in arguments)
    is_default = given.get("task") == "classification" and "model" not in given
    own = [f"model.{key}={value}" for key, value in settings.items() if is_default and f"model.{key}" not in given]
    return [*arguments, *own]


@dataclass(frozen=True)
class OwnFile:
    """The plan of one run on the user's file, with the record of its batches."""

    plan: Plan
    components: Components
    ledger: Ledger
    arguments: Sequence[str]
    messages: Messages

    @classmethod
    def planned(cls, command: Command, arguments: Sequence[str], example: str) -> Self:
        plan = make_plan(arguments, False, configs := Configs(command.config_dirs))
        components = Components.of(plan.jobs[0].setup.config)
        require(components.dataset.train, f"Give your labelled file: {example}.", key="dataset.train")
        if len(components.dataset.paths()["train"]) > 1:
            raise InputError(f"{command.name} works on one labelled file. Join yours into one.", key="dataset.train")
        ledger = Ledger(plan.options.out)
        if written := ledger.written(components.dataset.files()["train"]):
            given = dict(split_argument(argument)[1:] for argument in arguments)
            plan = make_plan([*arguments, *_keys_for(written, components, given)], False, configs)
        return cls(plan, Components.of(plan.jobs[0].setup.config), ledger, arguments, Messages())

    @contextmanager
    def running(self) -> Iterator[Run]:
        """Read the files, and show the progress of whatever is fitted meanwhile."""
        (job,) = self.plan.jobs
        with SweepProgress(1, self.messages) as progress:
            progress.started(job)
            run = Run(job, lambda step: progress.progressed(job, step))
            run.notices = [each for each in run.notices if each not in run.splits.notices]  # nothing is scored
            self.messages.say(one_line(run.task, run.corpora))
            yield run

    def warn(self, notices: Sequence[Notice | str]) -> list[str]:
        warnings = list(dict.fromkeys(map(str, (*self.plan.notes, *notices))))
        for warning in warnings:
            self.messages.warn(warning)
        return warnings

    def command(self, name: str, *more: str) -> str:
        """Return another command on the same files, for the user to copy."""
        kept = (
            each for each in self.arguments if split_argument(each)[1].partition(".")[0] in ("task", "dataset", "out")
        )
        return shell_words(["deeplo", name, *kept, *more])


def _keys_for(written: Labelled, components: Components, given: Mapping[str, str]) -> list[str]:
    """The further keys that read a train file which `accept` wrote.

    In the task's usual layout, it needs none of the user's keys. Their label column must still be one that exists.
    """
    if written.options is not None:
        return [f"dataset.{name}={value}" for name, value in written.options.items() if f"dataset.{name}" not in given]
    if (options := components.dataset.read_options()).label_column is not None:
        original = Path(written.original)
        try:
            require_column(Path(written.path), replace(options, format=None, encoding=None), "label_column")
        except InputError:
            if original.is_file():
                require_column(original, options, "label_column")
    return ["+dataset.train_is_accepted=true"]
