"""Adding what an annotator confirmed in a batch to the labelled data."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.examples import Example, parts
from deeplo.data.files import content_hash, replacing
from deeplo.data.formats.batch import Batch
from deeplo.data.formats.options import ReadOptions
from deeplo.data.task import Task
from deeplo.study.ledger import Ledger
from deeplo.tasks import task_named
from deeplo.tasks.batch_answers import answered


@dataclass(frozen=True)
class Accepted:
    """`added` and `total` are in the form of `Task.counts`; `corrected` and `unfinished` count examples."""

    train: Path
    added: dict[str, int]
    total: dict[str, int]
    corrected: int
    unfinished: int
    notices: Sequence[Notice]


def labelled_file(batch: Batch) -> Path:
    """The file that the batch was suggested from. Of two places that have one, it is the one with that content."""
    found = [path for each in batch.origin.train if (path := batch.path.parent / each).is_file()]
    if not found:
        message = f"This batch adds to {next(iter(batch.origin.train), 'a file')}, which is not there any more."
        raise InputError(f"{message} Say where it is now: dataset.train=FILE.", batch.path)
    return next((path for path in found if content_hash(path) == batch.origin.sha256), found[0])


def accept(
    batch: Batch, train: Path, options: ReadOptions, output: Path, ledger: Ledger, new_labels: Sequence[str] = ()
) -> Accepted:
    """Write `train`, what `output` has from earlier batches, and the batch's finished examples to `output`."""
    task = task_named(batch.origin.task)
    # A train file that `accept` wrote has the usual layout, whatever the original's was.
    known = list(task.read(train, ReadOptions() if ledger.has_written(train) else options, "train").examples)
    written: Sequence[Example] = ()
    if output.exists():
        with suppress(InputError):  # then it is refused below
            written = task.read(output, ReadOptions(), "output").examples
        known = [*written, *_lacking(known, written)]
    names = task.label_counts(known)
    answers = answered(batch, task, task.label_choices([*names, *new_labels]) if task.kind != "transduction" else ())
    examples, corrections = _merged(known, answers.examples)
    if _content(examples) != _content(written):
        if output.exists() and not (written and ledger.has_written(output)):
            message = "This file is not as `deeplo accept` left it, and your own files are never rewritten."
            raise InputError(f"{message} Name a new one as output.", output)
        _write(task, examples, output, ledger)
    notices = [Notice("This replaces the labels that were accepted before.", batch.path, line) for line in corrections]
    added, total = task.counts(examples[len(known) :]), task.counts(examples)
    return Accepted(train, added, total, len(corrections), answers.unfinished, [*answers.notices, *notices])


def _lacking(examples: Sequence[Example], written: Sequence[Example]) -> list[Example]:
    """Those that are not written yet. A word may recur, so occurrences are counted."""
    left, lacking = Counter(example.input for example in written), []
    for example in examples:
        left[example.input] -= 1
        if left[example.input] < 0:
            lacking.append(example)
    return lacking


def _merged(known: Sequence[Example], answers: Sequence[Example]) -> tuple[list[Example], list[int | None]]:
    """The examples, and the lines of the answers that correct earlier ones."""
    examples, corrections = list(known), []
    same, places = set(_content(known)), {example.input: place for place, example in enumerate(known)}
    has_documents = any(example.document for example in known)
    for answer in answers:
        if answer.input not in places:
            examples.append(replace(answer, document=answer.id) if has_documents else answer)
        elif (answer.input, answer.label) not in same:
            examples[places[answer.input]] = replace(examples[places[answer.input]], labels=answer.labels)
            corrections.append(answer.line)
    return examples, corrections


def _content(examples: Sequence[Example]) -> list[tuple[object, object]]:
    return [(example.input, example.label) for example in examples]


def _write(task: Task, examples: Sequence[Example], output: Path, ledger: Ledger) -> None:
    """Not every format holds every token, so the file is read back before it takes its place."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder) / f"trial{output.suffix}"
        try:
            task.write(examples, trial)
            read = _content(task.read(trial, ReadOptions(), "train").examples)
        except InputError as error:
            raise InputError(f"Nothing was written. {error.message}", output) from None
        if read != _content(examples):
            pairs = zip(examples, [*read, None], strict=False)
            lost = next((each for each, back in pairs if (each.input, each.label) != back), examples[-1])
            shown = quoted(" ".join(parts(lost.input)))
            raise InputError(f"This format cannot hold {shown} unchanged. Write .jsonl instead.", output)
        ledger.note_written(trial)
        with replacing(output) as scratch:
            shutil.copyfile(trial, scratch)
