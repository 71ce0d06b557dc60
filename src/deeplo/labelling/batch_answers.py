"""Which examples of a batch an annotator has finished, and what is wrong with their rows."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import Example, nfc, parts
from deeplo.core.labels.treebank import WordError
from deeplo.core.task import Task
from deeplo.formats.batches.batch import Answer, Batch, RowId, checksum

_YES = frozenset({"x", "×", "х", "yes", "y", "ok", "true", "1", "done", "checked", "✓", "✔", "☑"})
_NO = frozenset({"no", "n", "false", "0", "?", "skip"})
_MOST_LISTED = 20

Rows = Sequence[tuple[RowId, Answer]]


@dataclass(frozen=True)
class Answered:
    """`examples` are in the order of the batch; `unfinished` counts the others that are not labelled already."""

    examples: Sequence[Example]
    unfinished: int
    notices: Sequence[Notice]


def answered(batch: Batch, task: Task, choices: Sequence[str], known: Container[str] = ()) -> Answered:
    """An example is finished once all its rows are checked. A changed label alone may be an accident.

    Labels must be among `choices`, if there are any. All wrong rows are named in one error. `known` has the keys of
    the examples that are labelled already.
    """
    by_example: dict[str, list[tuple[RowId, Answer]]] = {}
    problems: list[tuple[int, str]] = []
    for answer in batch.answers:
        if answer.id is not None:
            tidy = answer._replace(cells=tuple(nfc(cell.strip() or cell.strip(" \t\n")) for cell in answer.cells))
            by_example.setdefault(answer.id.key, []).append((answer.id, tidy._replace(checked=answer.checked.strip())))
        elif answer.text and (answer.label or answer.checked):
            problems.append((answer.line, "This row has no id. Nothing can be added to a batch, so delete the row."))
    menu = choices if task.label_type.has_menu else ()
    problems += [problem for rows in by_example.values() for problem in _problems(rows, menu)]
    examples, notices, unfinished, staying = [], list(batch.notices), 0, []
    for key, rows in by_example.items():
        if done := _finished(rows):
            try:
                examples.append(_example(key, done, task, () if menu else choices))
            except InputError as error:
                problems.append((done[error.position if isinstance(error, WordError) else 0].line, error.message))
            if not problems and task.has_spans:
                problems += _ill_formed(done, examples[-1])
        elif key in known:
            staying.append(rows[0][1].line)
        else:
            unfinished += 1
            notices += _half_done(rows, batch)
    _require_none(batch, problems)
    if staying:
        message = f"Examples that are not checked here, but were accepted before, stay as they were: {len(staying):,}."
        notices.append(Notice(message, batch.path, staying[0]))
    return Answered(examples, unfinished, notices)


def _example(key: str, done: Sequence[Answer], task: Task, inventory: Sequence[str]) -> Example:
    """Parse the rows of one example. The names in its label must be in `inventory`, unless that is empty."""
    label = task.label_type.from_rows([answer.cells for answer in done])
    if inventory and (unknown := sorted(set(task.label_type.names(label)) - set(inventory))):
        name = unknown[0].partition("/")[2]  # without its layer
        rows = (n for n, answer in enumerate(done) if any(name in cell.split(":") for cell in answer.cells))
        raise WordError(_mistyped(unknown[0], inventory)).at(next(rows, 0) if name else 0)
    text = tuple(answer.text for answer in done) if task.label_type.per_token else done[0].text
    return replace(task.example(key, text, label), line=min(answer.line for answer in done))


def _is_checked(answer: Answer) -> bool:
    return answer.checked.lower() in _YES


def _is_changed(row_id: RowId, answer: Answer) -> bool:
    return bool(answer.label) and checksum(answer.label) != row_id.guess


def _finished(rows: Rows) -> list[Answer] | None:
    """Its rows in their first order, if all are there and checked."""
    checked = {row_id.position: answer for row_id, answer in rows if _is_checked(answer)}
    positions = range(1, rows[0][0].length + 1)
    return [checked[position] for position in positions] if checked.keys() == set(positions) else None


def _problems(rows: Rows, choices: Sequence[str]) -> Iterator[tuple[int, str]]:
    earlier: dict[int, Answer] = {}
    for row_id, answer in rows:
        if answer.checked and answer.checked.lower() not in _YES | _NO:
            yield answer.line, f"{quoted(answer.checked)} under checked is unclear. Write x, or nothing."
        if choices and answer.label and answer.label not in choices:
            if _is_checked(answer) or _is_changed(row_id, answer):
                yield answer.line, _mistyped(answer.label, choices)
        elif not _is_checked(answer):
            continue
        elif checksum(answer.text) != row_id.text:
            problem = f"{quoted(answer.text)} is not the text that was suggested in this row."
            yield answer.line, f"{problem} Undo the edit or the sorting, or delete the row."
        elif not answer.label:
            yield answer.line, f"{quoted(answer.text)} is checked, but has no label. Fill it in."
        elif not choices and "?" in answer.label and "?" not in answer.text and _is_changed(row_id, answer):
            yield answer.line, f"{quoted(answer.label)} has a ?. If letters were lost in saving, save it as .xlsx."
        elif (other := earlier.setdefault(row_id.position, answer)).label != answer.label:
            yield answer.line, f"This is a copy of row {other.line}, with another label. Delete one of them."


def _ill_formed(done: Sequence[Answer], example: Example) -> Iterator[tuple[int, str]]:
    """Report tags that the task would read as others, such as I-LOC after B-PER: they are unfinished corrections."""
    for answer, tag in zip(done, parts(example.label), strict=True):
        if tag != answer.label:
            yield answer.line, f"{answer.label} does not go on from the row before. Write {tag}, or correct that row."


def _mistyped(label: str, choices: Sequence[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = [by_lower_case[each] for each in get_close_matches(label.lower(), by_lower_case, n=2)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    return f"{quoted(label)} is not one of the labels.{hint} If it is new, name it in new_labels=."


def _require_none(batch: Batch, found: Iterable[tuple[int, str]]) -> None:
    if not (problems := sorted(found)):
        return
    lines = [problems[0][1], *(str(Notice(problem, batch.path, line)) for line, problem in problems[1:_MOST_LISTED])]
    if others := [str(line) for line, _ in problems[_MOST_LISTED:]]:
        lines.append(f"More is wrong in rows {', '.join(others[:100])}{', …' * (len(others) > 100)}.")
    raise InputError("\n".join([*lines, "Nothing was written."]), batch.path, problems[0][0])


def _half_done(rows: Rows, batch: Batch) -> list[Notice]:
    """Why an example is left out, if someone has worked on it."""
    waiting = [answer for _, answer in rows if not _is_checked(answer)]
    if not waiting:
        return [Notice("A row of this sentence was deleted, so the sentence is left out.", batch.path, rows[0][1].line)]
    if len(waiting) == len(rows) and not any(_is_changed(*row) for row in rows):
        return []
    message = f"{quoted(waiting[0].text)} is not checked, so the work on this example is left out for now."
    return [Notice(message, batch.path, waiting[0].line)]
