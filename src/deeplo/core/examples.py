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

CUES = "cues"
"""The feature that has, for each token, a mapping from the names of further evidence to its strength."""

NAMED_GROUP = "group:"
"""How the `document` of an example starts if it comes from the group column."""

Text = str | tuple[str, ...]
"""One string, or one string for each token."""


@dataclass(frozen=True, slots=True)
class Example:
    """One input, in Unicode NFC, with its label for each target; in a pool it has none.

    Examples of one `group` (duplicates, say) never stand on both sides of a split. Nor do those of one `document`,
    where there are enough documents to split by. `line` is where the example starts in its file.
    """

    id: str
    group: str
    input: Text
    labels: Mapping[str, Text] = field(default_factory=dict)
    features: Mapping[str, Any] = field(default_factory=dict)
    document: str | None = None
    line: int | None = None
    focus: int | None = None
    """The position of the token that the labels are about, such as a predicate."""
    file: Path | None = None
    """Its file, where several were read as one corpus."""

    @property
    def label(self) -> Text:
        return self.labels[MAIN]

    def unlabelled(self) -> "Example":
        return replace(self, labels={})


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """A label, and the model's probability that the whole of it is right.

    `probabilities` has a column for each of `classes`: shape [tokens, classes] in tagging, else [classes].
    """

    label: Text
    confidence: float
    classes: tuple[str, ...] = ()
    probabilities: NDArray[np.floating] | None = field(default=None, repr=False)

    @property
    def token_confidences(self) -> list[float] | None:
        """In tagging, the marginal probability of each predicted tag."""
        if self.probabilities is None or isinstance(self.label, str):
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
