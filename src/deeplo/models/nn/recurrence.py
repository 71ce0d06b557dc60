"""The `model.recurrence.*` keys. This module does not import torch."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

from deeplo.core.errors import require, require_at_least, require_fraction, require_positive


@dataclass(frozen=True, kw_only=True)
class Recurrence:
    """The settings of a network's recurrent layers (Miceli Barone 2018). The default is torch's own LSTM.

    With a `rank`, each gate's recurrent matrix is L R, plus a `diagonal` one; if `tied`, all gates have the same R.
    `carry_bias` is the initial bias of the gate that keeps the state. `max_norm` limits each row of the matrices.
    `dropout` hides the same units of a sequence's state at every step (Gal and Ghahramani 2016).
    """

    optional_libraries: ClassVar[tuple[str, ...]] = ("numba",)

    cell: Literal["lstm", "gru", "unitary"] = "lstm"
    rank: int | None = None
    diagonal: bool = True
    tied: bool = False
    carry_bias: float = 0.0
    weight_norm: bool = False
    max_norm: float | None = None
    dropout: float = 0.0

    def __post_init__(self) -> None:
        require_at_least(1, rank=self.rank)
        require_fraction(dropout=self.dropout)
        require_positive(max_norm=self.max_norm)
        for name, value in asdict(self).items():
            if name != "cell" and value != getattr(Recurrence, name):
                message = f"{name} is for cell=lstm and cell=gru. Drop it, or change the cell."
                require(self.cell != "unitary", message, key=name)
                if name in ("diagonal", "tied"):
                    require(self.rank, f"{name} is for factored matrices. Give a rank too.", key=name)

    @classmethod
    def of(cls, spec: Mapping[str, Any]) -> "Recurrence":
        return cls(**spec.get("recurrence", {}))


def recurrence_spec(recurrence: Recurrence | None) -> dict[str, Any]:
    """Return the entries of a network's spec that `Recurrence.of` reads."""
    return {} if recurrence is None else {"recurrence": asdict(recurrence)}
