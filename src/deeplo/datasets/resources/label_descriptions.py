"""What each class means, as in a codebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from deeplo.core.errors import InputError, Notice, nearest_choices, quoted
from deeplo.core.examples import nfc
from deeplo.core.learner import Offers
from deeplo.core.needs import LABEL_DESCRIPTIONS
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Loaded, Resource
from deeplo.formats.tables.table import read_table


@dataclass(frozen=True, kw_only=True)
class LabelDescriptions(Resource):
    """A table with a class in its first column and a description in its second. A class may have several rows."""

    name = LABEL_DESCRIPTIONS
    kinds = ("classification",)

    label_descriptions: Path | None = None

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        return {self.name: self.name in offers.uses_resources}

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        path = self.label_descriptions
        assert path is not None
        classes = task.label_counts(dataset.load(task)["train"].examples)
        spellings = {label.casefold(): label for label in classes} | {label: label for label in classes}
        pairs: list[tuple[str, str]] = []
        notices = []
        rows = (row for row in read_table(path, ReadOptions(encoding=dataset.encoding)).rows() if row.filled > 1)
        for number, row in enumerate(rows):
            name, text = (nfc(row.cell(column).strip()) for column in (0, 1))
            if label := spellings.get(name) or spellings.get(name.casefold()):
                pairs += [(label, text)] if text else []
            elif number or get_close_matches(name, classes, cutoff=0.8):  # the first row may be a header
                message = (
                    f"Train has no class {quoted(name)}, so this row is not used. {nearest_choices(name, classes)}"
                )
                notices.append(Notice(message, path, row.line))
        if not pairs:
            message = "No class of train is described here. Put a class in column 1, and its description in column 2."
            raise InputError(message, path, key=f"dataset.{self.name}")
        line = f"Read descriptions of {len(dict(pairs)):,} of {len(classes):,} classes."
        return Loaded({self.name: tuple(pairs)}, [line], notices)
