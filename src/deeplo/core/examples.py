"""Examples, and what a model says about them."""

import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import Notice
from deeplo.core.segmentation import Segmented

MAIN = "main"
"""The name of the target that a run is scored on."""

TOKEN_FEATURES = "token_features"
"""The key in `Example.features` of a mapping for each token, from the names of extra features to their values."""

NAMED_GROUP = "group:"
"""How the `document` of an example starts if it comes from the group column."""

Text = str | tuple[str, ...]
"""One string, or one string for each token."""

Label = Any
"""A hashable value whose shape the task's `LabelType` knows: a string, a tuple of tags, a set, or several layers."""


@dataclass(frozen=True, slots=True)
class Example:
    """One input with its labels. An example in a pool has no labels.

    Args:
        id: A name that no other example of the dataset has.
        group: Examples of one group, such as duplicates, are never on both sides of a split.
        input: A string or a tuple of tokens, in Unicode NFC.
        labels: The label of each target. `label` is that of the target "main", which a run is scored on.
        features: Further evidence for models, by name.
        document: Examples of one document stay together too, if there are enough documents to split by.
        line: Where the example starts in its file.
        focus: The position of the token that the labels are about, such as a predicate.
        file: Its file, if several were read as one corpus.

    >>> example = Example("train:1", "1", ("Dogs", "bark"), {"main": ("NOUN", "VERB")})
    >>> example.label, example.unlabelled().labels
    (('NOUN', 'VERB'), {})
    """

    id: str
    group: str
    input: Text
    labels: Mapping[str, Label] = field(default_factory=dict)
    features: Mapping[str, Any] = field(default_factory=dict)
    document: str | None = None
    line: int | None = None
    focus: int | None = None
    file: Path | None = None

    @property
    def label(self) -> Label:
        return self.labels[MAIN]

    def unlabelled(self) -> "Example":
        return replace(self, labels={})


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """What a model says about one example.

    Args:
        label: The model's answer.
        confidence: The model's probability that the whole label is right.
        classes: The names of the columns of `probabilities`.
        probabilities: Shape [tokens, classes] for a label with a part for each token, and otherwise [classes].
        layers: For a label with several layers, the prediction of each.

    >>> Prediction(("N", "V"), 0.72, ("N", "V"), np.array([[0.9, 0.1], [0.2, 0.8]])).token_confidences
    [0.9, 0.8]
    """

    label: Label
    confidence: float
    classes: tuple[str, ...] = ()
    probabilities: NDArray[np.floating] | None = field(default=None, repr=False)
    layers: Mapping[str, "Prediction"] = field(default_factory=dict, repr=False, kw_only=True)

    @property
    def token_confidences(self) -> list[float] | None:
        """In tagging, the marginal probability of each predicted tag."""
        if self.probabilities is None or self.probabilities.ndim == 1:
            return None
        return [float(row[self.classes.index(tag)]) for row, tag in zip(self.probabilities, self.label, strict=True)]


@dataclass(frozen=True)
class Corpus:
    """The examples of one file, how it was read (format, encoding, scheme), and what the user should know of that.

    `unlabelled` has the rows or sentences of a labelled file that have no label yet. `written` shows how
    the file's running text was split into tokens and words.
    """

    examples: tuple[Example, ...]
    facts: Mapping[str, str | int] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    unlabelled: tuple[Example, ...] = ()
    written: tuple[Segmented, ...] = ()


def in_named_group(example: Example, name: str) -> Example:
    """The example as one of those that have `name` in the group column. An empty name leaves it in no such group."""
    return replace(example, document=f"{NAMED_GROUP}{nfc(name.strip())}") if name.strip() else example


def parts(text: Text) -> tuple[str, ...]:
    """The tokens, or the one string."""
    return (text,) if isinstance(text, str) else text


def as_string(text: str | Sequence[str]) -> str:
    """The one string, or the tokens with spaces between them."""
    return text if isinstance(text, str) else " ".join(text)


def nfc(text: str) -> str:
    """Compose accents, so that one word has one spelling. NFKC would also turn the long s into s."""
    return unicodedata.normalize("NFC", text)


def duplicate_group(text: Text) -> str:
    """A group name that equal texts share, in whichever file they stand."""
    return hashlib.blake2b(as_string(text).encode(errors="surrogatepass"), digest_size=8).hexdigest()
