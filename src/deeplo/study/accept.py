"""Adding what an annotator confirmed in a batch to the labelled data."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.examples import Example, parts
from deeplo.data.files import content_hash, replacing
from deeplo.data.formats.batch import Batch, key_of
from deeplo.data.formats.csv_style import PLAIN, CsvStyle
from deeplo.data.formats.options import ReadOptions
from deeplo.data.task import Task
from deeplo.study.ledger import Labelled, Ledger
from deeplo.tasks import task_named
from deeplo.tasks.batch_answers import answered


@dataclass(frozen=True)
class Accepted:
    """`added` and `total` are in the form of `Task.counts`; `corrected` and `unfinished` count examples."""

    added: dict[str, int]
    total: dict[str, int]
    corrected: int
    unfinished: int
    notices: Sequence[Notice]


def ledger_of(batch: Batch) -> Ledger | None:
    """The one that suggested the batch, wherever this command is run."""
    keys = {answer.id.key for answer in batch.answers if answer.id}
    ledgers = (Ledger(batch.path.parent / each) for each in reversed(batch.origin.out))
    return next((ledger for ledger in ledgers if keys & ledger.suggested(batch.origin.task)), None)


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
    """Write `train` as it is now, what `output` has from earlier batches, and the batch's finished examples."""
    task = task_named(batch.origin.task)
    source, earlier = ledger.describe(train, task.name), ledger.written(output) if output.exists() else None
    if earlier and not earlier.is_related_to(source):
        message = (
            f"This holds task={earlier.task} data that grew from {earlier.original}, and the batch is for {train}."
        )
        raise InputError(f"{message} Name another file as output.", output)
    written: Sequence[Example] = ()
    with suppress(InputError):  # there is no such file, or it is refused below
        written = task.read(output, ReadOptions(), "output").examples
    # A train file that `accept` wrote has the usual layout, whatever the original's was.
    corpus = task.read(train, ReadOptions() if ledger.written(train) else options, "train")
    known = list(corpus.examples)
    keys = set(earlier.accepted if earlier else ())
    kept = {example.input: example for example in written if key_of(example.input) in keys}
    known = [*(kept.pop(example.input, example) for example in known), *kept.values()]

    choices = task.label_choices([*task.label_counts(known), *new_labels]) if task.kind != "transduction" else ()
    answers = answered(batch, task, choices, {key_of(example.input) for example in known})
    examples, corrections = _merged(known, answers.examples, batch.path)
    notices = [*answers.notices, *corrections, *ledger.left_behind(source, examples)]
    if _content(examples) != _content(written):
        if output.exists() and not earlier:
            raise InputError(
                f"Your own files are never rewritten, and {ledger.folder} has no record of writing this one as it is "
                f"now. To build on it, give dataset.train={output} and a new name as output.",
                output,
            )
        keys.update(source.accepted, (key_of(example.input) for example in answers.examples))
        record = replace(source, path=str(output.resolve()), accepted=sorted(keys))
        _write(task, examples, output, ledger, record, CsvStyle.of(train, corpus.facts))
    added = task.counts(examples[len(known) :])
    return Accepted(added, task.counts(examples), len(corrections), answers.unfinished, notices)


def _merged(known: Sequence[Example], answers: Sequence[Example], path: Path) -> tuple[list[Example], list[Notice]]:
    """The examples, and a notice for each answer that corrects an earlier one."""
    examples, corrections = list(known), []
    same, places = set(_content(known)), {example.input: place for place, example in enumerate(known)}
    has_documents = any(example.document for example in known)
    for answer in answers:
        if (place := places.get(answer.input)) is None:
            examples.append(replace(answer, document=answer.id) if has_documents else answer)
        elif (answer.input, answer.label) not in same:
            rows = zip(parts(answer.input), parts(known[place].label), parts(answer.label), strict=True)
            changes = "; ".join(f"{quoted(text)} was {old}, and is now {new}" for text, old, new in rows if old != new)
            corrections.append(Notice(f"{changes}.", path, answer.line))
            examples[place] = replace(known[place], labels=answer.labels)
    return examples, corrections


def _content(examples: Sequence[Example]) -> list[tuple[object, object]]:
    return [(example.input, example.label) for example in examples]


def _write(
    task: Task, examples: Sequence[Example], output: Path, ledger: Ledger, record: Labelled, style: CsvStyle
) -> None:
    """Not every format holds every token, so the file is read back before it takes its place."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder) / f"trial{output.suffix}"
        try:
            task.write(examples, trial)
            if style != PLAIN and trial.suffix.lower() == ".csv":
                style.apply(trial)
            read = _content(task.read(trial, ReadOptions(), "train").examples)
        except InputError as error:
            raise InputError(f"Nothing was written. {error.message}", output) from None
        if read != _content(examples):
            pairs = zip(examples, [*read, None], strict=False)
            lost = next((each for each, back in pairs if (each.input, each.label) != back), examples[-1])
            shown = quoted(" ".join(parts(lost.input)))
            raise InputError(f"This format cannot hold {shown} unchanged. Write .jsonl instead.", output)
        ledger.note_written(replace(record, sha256=content_hash(trial)))
        with replacing(output) as scratch:
            shutil.copyfile(trial, scratch)
