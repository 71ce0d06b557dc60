"""`deeplo suggest`: write the next batch for an annotator."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path

from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import number_or_text, overwrites, with_keys_of_run
from deeplo.config.arguments import split_argument
from deeplo.config.build import build
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError, amount, require
from deeplo.core.system.windows import shell_words
from deeplo.labelling.batch_files import require_batches
from deeplo.labelling.ledger import Labelled, Ledger
from deeplo.labelling.suggest import Request, suggest
from deeplo.report.console import Messages
from deeplo.report.terminal.progress import SweepProgress
from deeplo.report.terminal.reading import one_line
from deeplo.runner.job import Components
from deeplo.runner.plan import make_plan
from deeplo.runner.run import Run
from deeplo.tasks.prediction_inputs import require_column

_OWN_KEYS = tuple(field.name for field in fields(Request))
_EXAMPLE = "deeplo suggest task=ner dataset.train=FILE dataset.unlabelled=FILE size=500 output=batch.xlsx"


def run(command: Command) -> Outcome:
    command = with_keys_of_run(command)
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    require("output" in given, f"Name the file for the batch: {_EXAMPLE}.")
    require(not command.multirun, "suggest writes one batch. Leave out -m.")
    for key in ("experiment", "dry_run"):
        require(key not in given, f"suggest has no use for {key}. Leave it out.")
    for key in ("dataset.size", "dataset.folds"):
        require(key not in given, f"suggest learns from all of dataset.train, and size= is the batch's. Drop {key}.")
    require(given.get("strategy") != "active", "suggest is a round of strategy=active. Drop that, and set query=.")
    own = {key: number_or_text(given[key]) for key in _OWN_KEYS if key in given}
    request = build(own | {"overwrite": overwrites(given)}, "", Request)

    arguments = [argument for argument in command.arguments if split_argument(argument)[1] not in _OWN_KEYS]
    plan = make_plan(arguments, False, configs := Configs(command.config_dirs))
    components = Components.of(plan.jobs[0].setup.config)
    require_batches(components.task, request.output)
    dataset = components.dataset
    require(dataset.train, f"Give your labelled file: {_EXAMPLE}.")
    if len(dataset.paths()["train"]) > 1:
        raise InputError("accept adds to one labelled file. Join yours into one.", key="dataset.train")

    messages, ledger = Messages(), Ledger(plan.options.out)
    if written := ledger.written(dataset.files()["train"]):
        plan = make_plan([*arguments, *_keys_for(written, components, given)], False, configs)
    (job,) = plan.jobs
    with SweepProgress(1, messages) as progress:
        progress.started(job)
        fitting = Run(job, lambda step: progress.progressed(job, step))
        if "unlabelled" not in fitting.corpora:
            message = f"Every row of dataset.train has a label. Give both of your files: {_EXAMPLE}."
            raise InputError(message, key="dataset.unlabelled")
        messages.say(one_line(fitting.task, fitting.corpora))
        done = suggest(fitting, request, ledger)
    warnings = list(dict.fromkeys(map(str, (*plan.notes, *done.notices))))
    for warning in warnings:
        messages.warn(warning)
    print(f"Wrote {amount(done.counts)} to {request.output}. Doubtful guesses: {done.doubtful:,}.")
    print(f"Left for later batches: {done.left:,}. What was suggested is remembered in {ledger.folder}.")
    print("The file says how to confirm a guess. Afterwards:")
    print(shell_words(["deeplo", "accept", f"input={request.output}", f"output={done.goes_to}"]))
    found = {"counts": done.counts, "doubtful": done.doubtful, "left": done.left, "warnings": warnings}
    return Outcome({"output": str(request.output)} | found)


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
