"""Checks on a file's set of labels, and the merging of classes that are spelt in several ways."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import MAIN, Corpus
from deeplo.core.needs import NOISY, RELATED

_ENOUGH_TO_RECUR = 30
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_BETWEEN_LABELS = re.compile(r"([;#|,/+&]| and )")


def require_few_labels(count: int, limit: int, noun: str, path: Path) -> None:
    if count > limit:
        raise InputError(
            f"There are {count:,} different {noun}, and the limit is {limit:,}. "
            "If they come from the wrong column, name the right one with dataset.label_column.",
            path,
            key="dataset.label_column",
        )


def unlabelled_notice(lines: Sequence[int], path: Path) -> list[Notice]:
    """Say how many rows of a labelled file have no label, given their lines."""
    if not lines:
        return []
    count = "1 row has no label, and is" if len(lines) == 1 else f"{len(lines):,} rows have no label, and are"
    return [Notice(f"{count} read as unlabelled text.", path, lines[0])]


def skipped_notice(fault: str, lines: Sequence[int | None], path: Path) -> list[Notice]:
    """Say that the rows on these lines are skipped. `fault` describes the first of them."""
    others = f", as are {len(lines) - 1:,} more like it" if len(lines) > 1 else ""
    return [Notice(f"{fault}, and is skipped{others}.", path, line) for line in lines[:1]]


def case_clashes(first_lines: Mapping[str, int], path: Path) -> list[Notice]:
    """Warn of each label that differs from an earlier one only in case. `first_lines` is in file order."""
    earlier: dict[str, str] = {}
    return [
        Notice(
            f"The labels {quoted(other)} and {quoted(label)} differ only in case, and count as two. "
            "If they are one, spell them alike.",
            path,
            line,
        )
        for label, line in first_lines.items()
        if (other := earlier.setdefault(label.casefold(), label)) != label
    ]


def require_recurring(labels: int, examples: int, path: Path) -> None:
    """Refuse labels that hardly ever recur, since they probably come from the wrong column."""
    if examples >= _ENOUGH_TO_RECUR and 2 * labels > examples:
        message = f"{examples:,} examples have {labels:,} different labels, so this may be the wrong column."
        raise InputError(f"{message} Name the labels' with dataset.label_column.", path, key="dataset.label_column")


def class_key(label: str) -> str:
    """Return a key that all spellings of one class share. It ignores case, width, spacing and a final stop.

    It also ignores invisible marks, and the `.0` that pandas adds to whole numbers in a column with a gap.
    """
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", label))
    visible = re.sub(r"^(-?[0-9]+)\.0$", r"\1", visible)
    return re.sub(r"(?<=\w) ?[.,;:!。।]+$", "", " ".join(visible.casefold().split()))


def several_labels(labels: Sequence[str], path: Path, line: int, advice: str = "") -> InputError:
    message = f"This text has several labels ({', '.join(map(quoted, labels[:4]))}), and this task takes one a text."
    key = "dataset.exact_labels" if advice else None
    return InputError(f"{message} Keep one, or use task=multilabel.{advice}", path, line, key)


def require_single_labels(first_lines: Mapping[str, int], path: Path) -> None:
    """Refuse a label that lists classes, such as `anger; sadness`. `Sci/Tech` lists none unless both are classes."""
    pieces = {label: _BETWEEN_LABELS.split(class_key(label.replace("\n", "/"))) for label in first_lines}
    listed = {label: tuple(filter(None, map(str.strip, found[::2]))) for label, found in pieces.items()}
    distinct = set(listed.values())
    uses = Counter(part for parts in distinct for part in set(parts))
    orders = Counter(frozenset(parts) for parts in distinct)
    for label, parts in listed.items():
        marks, alone = set(pieces[label][1::2]), [(part,) in distinct for part in parts]
        is_shared = (marks & {"#", "|"} and any(uses[part] > 1 for part in parts)) or ("," in marks and any(alone))
        if len(parts) > 1 and (";" in marks or is_shared or all(alone) or orders[frozenset(parts)] > 1):
            advice = f" If {quoted(label)} is one class, set dataset.exact_labels=true."
            raise several_labels(parts, path, first_lines[label], advice)


def merged_classes(corpora: Mapping[str, Corpus]) -> dict[str, Corpus]:
    """Give each class its commonest spelling in the corpora, or on a tie its first. Noisy and related labels follow."""
    counts: Counter[str] = Counter()
    for role, corpus in corpora.items():
        for example in corpus.examples:
            if MAIN in example.labels:
                counts[str(example.label)] += role not in (NOISY, RELATED)
    usual: dict[str, str] = {}
    spelling = {label: usual.setdefault(class_key(label), label) for label, _ in counts.most_common()}
    return {role: _respelt(corpus, spelling, role) for role, corpus in corpora.items()}


def _respelt(corpus: Corpus, spelling: Mapping[str, str], role: str) -> Corpus:
    examples = list(corpus.examples)
    changed: Counter[str] = Counter()
    for index, example in enumerate(examples):
        if MAIN in example.labels and spelling[label := str(example.label)] != label:
            changed[label] += 1
            examples[index] = replace(example, labels={**example.labels, MAIN: spelling[label]})
    if not changed:
        return corpus
    merges = ", ".join(f"{quoted(old)} into {quoted(spelling[old])} ({count:,})" for old, count in changed.items())
    notice = Notice(
        f"Spellings of one class are merged in {role}: {merges}. dataset.exact_labels=true keeps them apart."
    )
    return replace(corpus, examples=tuple(examples), notices=(*corpus.notices, notice))
