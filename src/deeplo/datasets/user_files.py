"""Reading the user's files for one role, such as train, into one corpus."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.examples import Corpus, Example
from deeplo.core.needs import TARGET_SENTENCES
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.tasks.classification.reading import is_plain_text
from deeplo.tasks.translation.task import Translation

RAW_ROLES = ("unlabelled", TARGET_SENTENCES)
"""The roles whose examples have no labels."""


def read_role(task: Task, paths: tuple[Path, ...], options: ReadOptions, role: str) -> Corpus:
    """Read all the files as one corpus. In translation, plain-text files are the aligned sides of pairs."""
    contents = tuple(content_hash(path) for path in (*paths, options.images) if path)
    return _read_role(task, paths, options, role, contents)


@functools.lru_cache(maxsize=8)
def _read_role(task: Task, paths: tuple[Path, ...], options: ReadOptions, role: str, contents: object) -> Corpus:
    options = options_for(role, options, paths[0])
    read = task.read_unlabelled if role in RAW_ROLES else task.read
    if len(paths) == 1:
        return read(paths[0], options, role)
    if isinstance(task, Translation) and role not in RAW_ROLES and _are_sides(paths, options):
        return task.read_aligned(paths, options, role)
    if options.images and (not options.images.is_dir() or any(options.images.glob("*.npy"))):
        message = f"An array of features serves one file, and dataset.{role} has several. Join them into one."
        raise InputError(message, options.images, key=f"dataset.{role}")
    return _joined([read(path, options, role) for path in paths], paths, role)


def options_for(role: str, options: ReadOptions, path: Path) -> ReadOptions:
    """Return the options for reading a role. Raw text seldom has the layout of the labelled files."""
    if role not in RAW_ROLES:
        return options
    column = None if role == TARGET_SENTENCES else options.text_column
    layout = "interlinear" if (options.format or "").startswith("interlinear") else None
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        options = replace(options, delimiter=None, quote=None, header=None)
    return replace(options, format=layout, text_column=column, label_column=None, group_column=False)


def _are_sides(paths: Sequence[Path], options: ReadOptions) -> bool:
    return options.format == "text" or any(is_plain_text(path, options) for path in paths)


def _joined(corpora: Sequence[Corpus], paths: Sequence[Path], role: str) -> Corpus:
    """Join the corpora of several files. Only the facts that all of them share are kept."""
    examples: list[Example] = []
    unlabelled: list[Example] = []
    for number, (corpus, path) in enumerate(zip(corpora, paths, strict=True), 1):
        examples += (_of_file(example, path, role, number) for example in corpus.examples)
        unlabelled += (_of_file(example, path, role, number) for example in corpus.unlabelled)
    facts = {
        name: value
        for name, value in corpora[0].facts.items()
        if all(corpus.facts.get(name) == value for corpus in corpora)
    }
    notices = tuple(notice for corpus in corpora for notice in corpus.notices)
    written = tuple(sentence for corpus in corpora for sentence in corpus.written)
    return Corpus(tuple(examples), facts, notices, tuple(unlabelled), written)


def _of_file(example: Example, path: Path, role: str, number: int) -> Example:
    """Each file numbers its examples and documents from 1, but a name in the group column holds across files."""

    def renumbered(name: str) -> str:
        return f"{role}:{number}:{name.removeprefix(f'{role}:')}"

    document = example.document
    if document is not None and document.startswith(f"{role}:"):
        document = renumbered(document)
    return replace(example, id=renumbered(example.id), document=document, file=path)


def with_pool(corpora: dict[str, Corpus]) -> dict[str, Corpus]:
    """Add the rows of train that have no label to the role `unlabelled`."""
    own = tuple(replace(example, id=f"unlabelled:{example.id}") for example in corpora["train"].unlabelled)
    if not own:
        return corpora
    given = corpora.get("unlabelled", Corpus(()))
    return corpora | {"unlabelled": replace(given, examples=(*given.examples, *own))}
