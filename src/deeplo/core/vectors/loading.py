"""Opening a table of word vectors that `Vectors.save` has written."""

from pathlib import Path

import numpy as np

from deeplo.core.system.files import read_json
from deeplo.core.vectors.mixed import Kernel, MixedVectors, View
from deeplo.core.vectors.table import MIXTURE, SubwordVectors, Vectors


def load_vectors(folder: Path) -> Vectors:
    """Open a saved table. Its matrix is memory-mapped, so processes share it and read only the rows they use."""
    words, matrix = read_json(folder / "words.json"), np.load(folder / "matrix.npy", "r", allow_pickle=False)
    aliases = read_json(folder / "aliases.json") if (folder / "aliases.json").exists() else None
    if (folder / "tokenizer.json").exists():
        return SubwordVectors(words, matrix, (folder / "tokenizer.json").read_text(encoding="utf-8"), aliases)
    if (folder / MIXTURE).exists():
        mixture = read_json(folder / MIXTURE)
        views = [_load_view(folder, number, width) for number, width in enumerate(mixture["widths"])]
        return MixedVectors(words, matrix, views, mixture["shares"])
    suffixes = load_vectors(folder / "suffixes") if (folder / "suffixes").exists() else None
    return Vectors(words, matrix, aliases, suffixes)


def _load_view(folder: Path, number: int, width: float | None) -> View:
    with np.load(folder / f"view{number}.npz", allow_pickle=False) as arrays:
        table, kernel = load_vectors(folder / f"table{number}"), Kernel(arrays["landmarks"], width)
        return View(table, kernel, arrays["centre"], arrays["weights"])
