"""The names and descriptions of classes, as further examples of them."""

import re

from deeplo.core.examples import Example
from deeplo.core.learner import Data
from deeplo.core.needs import LABEL_DESCRIPTIONS

_WORD_BREAK = re.compile(r"[_/]+|(?<=[a-z])(?=[A-Z])")
_WORDY = re.compile(r"[^\W\d_]{3}|[^\x00-\x7f]")


def label_examples(data: Data, uses_names: bool) -> list[Example]:
    """Return an example for each class's name and description. A code such as `3` or `B2` gets none."""
    task = data.main.task
    classes = sorted(task.label_counts(data.main.train))
    texts = [(label, _WORD_BREAK.sub(" ", label).strip()) for label in classes if uses_names and _WORDY.search(label)]
    texts += [(label, text) for label, text in data.resources.get(LABEL_DESCRIPTIONS, ()) if label in classes]
    return [task.example(f"label:{number}", text, label) for number, (label, text) in enumerate(texts)]
