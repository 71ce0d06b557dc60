"""The model protocol: what fitting gives, and what a run saves."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, Protocol, Self

from deeplo.core.examples import MAIN, Example, Prediction


class Model(Protocol):
    """What fitting gives. `kind` is the name under which its class is registered for loading."""

    kind: ClassVar[str]

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterable[Prediction]:
        """A prediction for each example, in order, whatever others come with it. `examples` can be read only once."""

    def save(self, folder: Path) -> None:
        """Write all that `load` needs into an existing folder: no pickle, and no path outside the folder."""

    @classmethod
    def load(cls, folder: Path) -> Self: ...
