"""What the user can say about how a run splits a dataset."""

from dataclasses import dataclass
from typing import Literal

from deeplo.core.errors import require_at_least


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """These are the `dataset.*` keys for splitting. None changes what is read, so runs can share a reading."""

    size: int | None = None
    sample: Literal["random", "first"] = "random"
    folds: int | None = None
    near_duplicates: bool = True
    dev_size: int | None = None
    train_on_dev: bool = False
    transductive: bool = False
    chosen: tuple[str, ...] = ()
    """The keys of the labelled examples that a model chose. The planner fills this in from the labelling project."""

    def __post_init__(self) -> None:
        require_at_least(1, size=self.size)
        require_at_least(2, folds=self.folds)
        require_at_least(0, dev_size=self.dev_size)
