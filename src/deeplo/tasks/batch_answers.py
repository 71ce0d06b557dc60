"""Which examples of a batch an annotator has finished, and what is wrong with their rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.examples import Example, nfc
from deeplo.data.formats.batch import Answer, Batch, RowId, checksum
from deeplo.data.task import Task

_YES = frozenset({"x", "×", "х", "yes", "y", "ok", "true", "1", "done", "checked", "✓", "✔", "☑"})
_NO = frozenset({"no", "n", "false", "0", "?", "skip"})
_MOST_LISTED = 20

Rows = Sequence[tuple[RowId, Answer]]


@dataclass(frozen=True)
class Answered:
    """`examples` are in the order of the batch; `unfinished` counts the others."""

    examples: Sequence[Example]
    unfinished: int
    notices: Sequence[Notice]


def answered(batch: Batch, task: Task, choices: Sequence[str]) -> Answered:
    """A row is confirmed if it is checked or its label was changed, and an example if all its rows are.

    Labels must be among `choices`, if there are any. All wrong rows are named in one error.
    """
    by_example: dict[str, list[tuple[RowId, Answer]]] = {}
    notices = list(batch.notices)
    for answer in batch.answers:
        if answer.id is not None:
            tidy = answer._replace(label=nfc(answer.label.strip() or answer.label.strip(" \t\n")))
            by_example.setdefault(answer.id.key, []).append((answer.id, tidy._replace(checked=answer.checked.strip())))
        elif answer.label or answer.checked:
            notices.append(Notice("This row has no id from the batch, and is left out.", batch.path, answer.line))
    _require_none(batch, (problem for rows in by_example.values() for problem in _problems(rows, choices)))
    examples = []
    for key, rows in by_example.items():
        if done := _finished(rows):
            words, labels = zip(*((each.text, each.label) for each in done), strict=True)
            text, label = (words, labels) if task.kind == "tagging" else (words[0], labels[0])
            examples.append(replace(task.example(key, text, label), line=min(each.line for each in done)))
        elif any(_is_confirmed(*row) for row in rows):
            notices.append(_half_done(rows, batch))
    return Answered(examples, len(by_example) - len(examples), notices)


def _is_confirmed(row_id: RowId, answer: Answer) -> bool:
    is_corrected = bool(answer.label) and checksum(answer.label) != row_id.guess
    return answer.checked.lower() in _YES or (is_corrected and answer.checked.lower() not in _NO)


def _finished(rows: Rows) -> list[Answer] | None:
    """Its rows in their first order, if all are there and confirmed."""
    confirmed = {row_id.position: answer for row_id, answer in rows if _is_confirmed(row_id, answer)}
    positions = range(1, rows[0][0].length + 1)
    return [confirmed[position] for position in positions] if confirmed.keys() == set(positions) else None


def _problems(rows: Rows, choices: Sequence[str]) -> Iterator[tuple[int, str]]:
    earlier: dict[int, Answer] = {}
    for row_id, answer in rows:
        if answer.checked and answer.checked.lower() not in _YES | _NO:
            yield answer.line, f"{quoted(answer.checked)} under checked is unclear. Write x, or nothing."
        if not _is_confirmed(row_id, answer):
            continue
        if checksum(answer.text) != row_id.text:
            problem = f"{quoted(answer.text)} is not the text that was suggested in this row."
            yield answer.line, f"{problem} Undo the edit or the sorting, or delete the row."
        elif not answer.label:
            yield answer.line, f"{quoted(answer.text)} is checked, but has no label. Fill it in."
        elif choices and answer.label not in choices:
            yield answer.line, _mistyped(answer.label, choices)
        elif not choices and "?" in answer.label and "?" not in answer.text:
            yield (
                answer.line,
                f"{quoted(answer.label)} has a ?. If letters were lost in saving, save as UTF-8 or .xlsx.",
            )
        elif (other := earlier.setdefault(row_id.position, answer)).label != answer.label:
            yield answer.line, f"This is a copy of row {other.line}, with another label. Delete one of them."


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


def _half_done(rows: Rows, batch: Batch) -> Notice:
    if waiting := [answer for row_id, answer in rows if not _is_confirmed(row_id, answer)]:
        message = f"{quoted(waiting[0].text)} is not checked, so its sentence is left out for now."
        return Notice(message, batch.path, waiting[0].line)
    return Notice("A row of this sentence was deleted, so the sentence is left out.", batch.path, rows[0][1].line)
