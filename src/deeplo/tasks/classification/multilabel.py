"""Multi-label classification: any number of labels for each text."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from deeplo.core import limits
from deeplo.core.errors import InputError, Notice, nothing_in, quoted
from deeplo.core.examples import MAIN, Corpus, Example, Label, Prediction, as_string, duplicate_group, nfc
from deeplo.core.labels.sets import LabelSet, set_cell
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.output import json_line, text_output
from deeplo.formats.tables.layout import Pair
from deeplo.formats.tables.table_output import table_output
from deeplo.tasks.classification.reading import no_labels_yet, open_texts, placed, unlabelled_texts
from deeplo.tasks.classification.set_cells import set_cells
from deeplo.tasks.classification.sheet import write_sheet
from deeplo.tasks.labels import class_key, require_few_labels, unlabelled_notice


@dataclass(frozen=True)
class MultiLabel(Task):
    """An input is one string, and a label is a sorted tuple of names. The empty tuple says that none applies."""

    name = "multilabel"
    kind = "multilabel"
    label_type = LabelSet()

    primary: Literal["f1", "macro_f1"] = field(default="f1", kw_only=True)  # type: ignore[misc]

    def example(self, name: str, text: str | Sequence[str], label: Label = None) -> Example:
        text = nfc(as_string(text)).strip()
        if label is None:
            return Example(name, duplicate_group(text), text)
        names = self.label_type.parse([label]) if isinstance(label, str) else label
        if not isinstance(names, Iterable) or not all(isinstance(each, str) for each in names):
            raise InputError(f"Example {name} has the label {label!r}. Give each text a list of strings.")
        names = self.label_type.from_json(nfc(each).strip() for each in names)
        return Example(name, duplicate_group(text), text, {MAIN: names})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        cells = set_cells(path, options)
        layout, examples, unlabelled = cells.layout, list[Example](), list[Example]()
        for row in layout.rows():
            text, names = row.cell(layout.input), cells.read(row)
            if text.strip():
                kept, prefix = (unlabelled, f"{name}:unlabelled") if names is None else (examples, name)
                pair = Pair(row.line, text, "", group=layout.group_of(row))
                kept.append(placed(self.example(f"{prefix}:{len(kept) + 1}", text, names), pair))
            elif names:
                message = f"This row has no text in column {layout.facts['text_column']}. Add it, or drop the row."
                raise InputError(message, path, row.line)
        if not (examples or unlabelled):
            raise nothing_in(path, "example")
        if not examples:
            raise no_labels_yet(layout)
        require_few_labels(len(self.label_counts(examples)), limits.DISTINCT_CLASSES, "labels", path)
        notices = (*layout.notices, *unlabelled_notice([each.line or 0 for each in unlabelled], path))
        return Corpus(tuple(examples), layout.facts, notices, tuple(unlabelled))

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        return unlabelled_texts(self, path, options, name)

    def harmonised(self, corpora: Mapping[str, Corpus]) -> Mapping[str, Corpus]:
        """Give each label its commonest spelling, as classification does."""
        counts = self.label_counts(each for corpus in corpora.values() for each in corpus.examples if each.labels)
        usual: dict[str, str] = {}
        spelling = {name: usual.setdefault(class_key(name), name) for name, _ in counts.most_common()}
        return {role: self._respelt(corpus, spelling) for role, corpus in corpora.items()}

    def _respelt(self, corpus: Corpus, spelling: Mapping[str, str]) -> Corpus:
        changed = Counter(n for each in corpus.examples for n in each.labels.get(MAIN, ()) if spelling[n] != n)
        if not changed:
            return corpus
        labels = (self.label_type.from_json(map(spelling.get, each.label)) for each in corpus.examples)
        examples = (replace(each, labels={MAIN: label}) for each, label in zip(corpus.examples, labels, strict=True))
        merges = ", ".join(f"{quoted(old)} into {quoted(spelling[old])} ({count:,})" for old, count in changed.items())
        notice = Notice(f"Spellings of one label are merged: {merges}. dataset.exact_labels=true keeps them apart.")
        return replace(corpus, examples=tuple(examples), notices=(*corpus.notices, notice))

    def write(self, examples: Sequence[Example], path: Path) -> None:
        if path.suffix.lower() == ".jsonl":
            with text_output(path) as stream:
                stream.writelines(json_line({"text": each.input, "label": each.label}) for each in examples)
            return
        with table_output(path, ["text", "label"]) as write_row:
            for example in examples:
                has_mark = any("#" in name for name in example.label)  # which would be read as a separator
                write_row([str(example.input), json.dumps(example.label) if has_mark else set_cell(example.label)])

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        def own_labels(classes: Sequence[str]) -> Mapping[int, Label]:
            with suppress(InputError):  # a file of new texts has no labels to read
                examples = self.read(source, options, "input").examples
                if not {*map(class_key, self.label_counts(examples))}.isdisjoint(map(class_key, classes)):
                    return {example.line or 0: example.label for example in examples}
            return {}

        layout = open_texts(source, replace(options, label_column=None))
        return write_sheet(self, predict, layout, own_labels, output)

    def without_model(self, example: Example) -> Prediction | None:
        return None if example.input else Prediction((), 1.0, (), np.zeros(0))
