"""`deeplo suggest`: write the next batch for an annotator."""

from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import with_keys_of_run
from deeplo.cli.own_file import OwnFile, own_request
from deeplo.config.arguments import split_argument
from deeplo.core.errors import InputError, amount, require
from deeplo.core.system.windows import shell_words
from deeplo.labelling.batch_files import require_batches
from deeplo.labelling.batch_sources import Unlabelled
from deeplo.labelling.suggest import Request, suggest

_EXAMPLE = "deeplo suggest task=ner dataset.train=FILE dataset.unlabelled=FILE size=500 output=batch.xlsx"


def run(command: Command) -> Outcome:
    command = with_keys_of_run(command)
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    require("output" in given, f"Name the file for the batch: {_EXAMPLE}.", key="output")
    request, arguments = own_request(command, Request)
    if is_raw := "dataset.train" not in given and "dataset.unlabelled" in given:
        arguments.append(f"dataset.train={given['dataset.unlabelled']}")
    own = OwnFile.planned(command, arguments, _EXAMPLE)
    require_batches(own.components.task, request.output)
    if unlabelled := Unlabelled.read(own.plan.jobs[0], is_raw):
        own.messages.say("There are no labels yet, so this batch stands for the different kinds of text.")
        done = suggest(unlabelled, request, own.ledger)
    else:
        with own.running() as fitting:
            if "unlabelled" not in fitting.corpora:
                message = f"Every row of dataset.train has a label. Give both of your files: {_EXAMPLE}."
                raise InputError(message, key="dataset.unlabelled")
            done = suggest(fitting, request, own.ledger)
    warnings = own.warn(done.notices)
    print(f"Wrote {amount(done.counts)} to {request.output}. Drawn at random: {done.at_random:,}.")
    print(f"Doubtful guesses: {done.doubtful:,}. Left for later batches: {done.left:,}.")
    print(f"What was suggested is remembered in {own.ledger.out}. The file says how to confirm a label. Afterwards:")
    print(shell_words(["deeplo", "accept", f"input={request.output}", f"output={done.goes_to}"]))
    found = {"counts": done.counts, "at_random": done.at_random, "doubtful": done.doubtful, "left": done.left}
    return Outcome({"output": str(request.output)} | found | {"warnings": warnings})
