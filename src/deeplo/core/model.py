"""The model protocol: what a learner returns and a run saves."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, Protocol, Self

from deeplo.core.examples import MAIN, Example, Prediction


class Model(Protocol):
    """A trained model. A saved one is loaded by `kind`, under which `register` makes its class known.

    >>> class Shouting:
    ...     kind = "shouting"
    ...
    ...     def predict(self, examples, target="main"):
    ...         return [Prediction(example.input.upper(), 1.0) for example in examples]
    >>> Shouting().predict([Example("1", "1", "hey")])[0].label
    'HEY'
    """

    kind: ClassVar[str]

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterable[Prediction]:
        """Return a prediction for each example, in order. It must not depend on the other examples.

        Args:
            examples: Unlabelled examples, which can be iterated only once.
            target: Which target to predict, for a model that learnt several.
        """

    def save(self, folder: Path) -> None:
        """Write everything that `load` needs into an existing folder, with no pickle and no path outside it."""

    @classmethod
    def load(cls, folder: Path) -> Self: ...
