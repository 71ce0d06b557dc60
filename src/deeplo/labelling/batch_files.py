"""The formats that a batch for an annotator is written to and read from."""

from collections.abc import Sequence
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.formats.batches.batch import MARK, Batch, Origin, Suggestion
from deeplo.formats.batches.conllu import conllu_origin, read_conllu_batch, write_conllu_batch
from deeplo.formats.batches.table import read_table_batch, write_csv_batch, write_sheet_batch
from deeplo.formats.batches.treebank import has_check_marks, read_treebank_batch, write_treebank_batch
from deeplo.formats.output import output_extension
from deeplo.formats.sentences.conllu import Field
from deeplo.formats.text_file import TextFile
from deeplo.tasks import task_named
from deeplo.tasks.normalization.word_pairs import is_conllu
from deeplo.tasks.tagging.task import Tagging
from deeplo.tasks.treebank.task import Treebank


def has_batches(task: Task) -> bool:
    return not task.has_focus and task.kind not in ("regression", "translation", "language_modelling")


def require_batches(task: Task, path: Path) -> None:
    if not has_batches(task):
        raise InputError(f"There are no batches for task={task.name}. Use `deeplo predict`, and correct its output.")
    has_conllu = task.kind in ("tagging", "transduction", "treebank")
    output_extension(path, (".xlsx", ".csv", *[".conllu"] * has_conllu), default="")


def write_batch(
    path: Path, suggestions: Sequence[Suggestion], origin: Origin, choices: Sequence[str], delimiter: str = ","
) -> None:
    """`choices` are for a workbook's drop-down of labels, and `delimiter` is for a CSV."""
    extension = path.suffix.lower()
    if extension == ".xlsx":
        write_sheet_batch(path, suggestions, origin, choices)
    elif extension == ".csv":
        write_csv_batch(path, suggestions, origin, delimiter)
    elif origin.task == Treebank.name:
        write_treebank_batch(path, suggestions, origin)
    else:
        write_conllu_batch(path, suggestions, origin, _field(origin))


def read_batch(path: Path, encoding: str | None = None, may_be_treebank: bool = False) -> Batch:
    """With `may_be_treebank`, CoNLL-U that is no batch is taken for a corrected treebank, all of it checked."""
    if not is_conllu(path, ReadOptions(encoding=encoding)):
        return read_table_batch(path, encoding)
    file = TextFile(path, encoding)
    if not any(MARK in line or "Id=k" in line for _, line in file.lines()):
        if not may_be_treebank:
            message = f"This is no batch from `deeplo suggest`, or its {MARK} comments were deleted. To add a corrected"
            raise InputError(
                f"{message} treebank, name your own file too: dataset.train=FILE.", path, key="dataset.train"
            )
        return read_treebank_batch(file, Origin(Treebank.name, (), "", {}, ()), not has_check_marks(file))
    if (origin := conllu_origin(file)).task == Treebank.name:
        return read_treebank_batch(file, origin)
    return read_conllu_batch(file, origin, _field(origin))


def _field(origin: Origin) -> Field:
    task = task_named(origin.task)
    return Field(origin.field or (task.conllu_field if isinstance(task, Tagging) else "lemma"))
