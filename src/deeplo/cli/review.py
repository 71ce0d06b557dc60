"""`deeplo review`: list the labels that are most likely wrong, as a batch to check."""

from dataclasses import dataclass
from pathlib import Path

from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import with_keys_of_run
from deeplo.cli.own_file import OwnFile, own_request, with_tfidf_settings
from deeplo.core.errors import quoted, require, require_at_least
from deeplo.core.examples import as_string, parts
from deeplo.core.system.overwriting import note_prediction
from deeplo.core.system.windows import shell_words
from deeplo.core.task import Suspect, Task
from deeplo.datasets.splits import most_folds
from deeplo.formats.batches.batch import joined
from deeplo.formats.output import output_extension
from deeplo.labelling.batch_files import has_batches
from deeplo.labelling.batch_output import BatchOutput
from deeplo.labelling.review import FOLDS, TFIDF_SETTINGS, as_fields, as_suggestions, suspects, write_json_lines

_EXAMPLE = "deeplo review task=classification dataset.train=corpus.xlsx size=30 output=check.xlsx"
_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class Request:
    """`size` counts texts or sentences."""

    output: Path | None = None
    size: int = 30
    overwrite: bool = False

    def __post_init__(self) -> None:
        require_at_least(1, size=self.size)


def run(command: Command) -> Outcome:
    command = with_keys_of_run(command)
    request, arguments = own_request(command, Request)
    own = OwnFile.planned(command, with_tfidf_settings(arguments, TFIDF_SETTINGS), _EXAMPLE)
    task, output = own.components.task, request.output
    require(has_batches(task) and task.kind != "transduction", f"There is no review for task={task.name}.", key="task")
    is_batch = output_extension(output, (".xlsx", ".csv", ".jsonl"), default=".jsonl") != ".jsonl"
    with own.running() as fitting:
        examples = fitting.corpora["train"].examples
        require(most_folds(examples) > 1, "A review needs at least two different examples.", key="dataset.train")
        batch = output and BatchOutput(fitting, own.ledger, output, request.overwrite)
        found = suspects(fitting.task, examples, fitting.out_of_fold(FOLDS))[: request.size]
    warnings = own.warn(fitting.notices)
    print(f"The most suspect of {len(examples):,} labelled examples:")
    for suspect in found[: _SHOWN if output else None]:
        print(f"  {_described(task, suspect)}")
    if batch and is_batch:
        batch.write(as_suggestions(task, found))
        print(f"Wrote {len(found):,} to {output}, with your labels as they are. Correct the wrong ones. Afterwards:")
        print(shell_words(["deeplo", "accept", f"input={output}", f"output={batch.goes_to}"]))
    elif output:
        write_json_lines(task, found, output)
        note_prediction(output)
        print(f"Wrote {len(found):,} to {output}.")
    listed = [as_fields(task, suspect) for suspect in found]
    return Outcome({"output": output and str(output), "suspects": listed, "warnings": warnings})


def _described(task: Task, suspect: Suspect) -> str:
    """Describe the most suspect part of a label in one line."""
    example, part = suspect.example, suspect.suspicion.index(max(suspect.suspicion))
    own, guess = (joined(task.label_type.to_rows(label)[part]) for label in (example.label, suspect.prediction.label))
    text = parts(example.input)[part] if task.label_type.per_token else as_string(example.input)
    opinion = suspect.reason or (f"the model says {guess}" if guess != own else "the model agrees, but is unsure")
    return f"row {example.line}: {quoted(text, 60)} is labelled {own}; {opinion}"
