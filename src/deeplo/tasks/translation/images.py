"""The picture of each row of a file, from `dataset.images`. All are checked here, long before training."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import Corpus
from deeplo.core.images import Image, image_of
from deeplo.core.system.files import require_exists

_SUFFIXES = ("", ".jpg", ".jpeg", ".png", ".webp", ".JPG")


def images_for(source: Path, rows: Sequence[tuple[int, str]], path: Path, role: str) -> list[Image]:
    """Return each row's picture. `rows` are the lines of `path`, each with its picture's name if it has one.

    `source` is a folder of pictures, an array with a row for each row, or a folder with such an array for each role.
    """
    require_exists(source)
    array = f"{role.replace(' ', '_')}.npy"
    if not source.is_dir():
        if role not in ("train", "input"):
            message = f"One array serves one file. Give dataset.images a folder that holds train.npy and {array}."
            raise InputError(message, source)
        return _vectors(source, len(rows), path)
    if not any(source.glob("*.npy")):
        pictures: dict[str, Image] = {}
        for line, name in rows:
            pictures[name] = pictures.get(name) or _picture(source, name, path, line)
        return [pictures[name] for _, name in rows]
    return _vectors(source / array, len(rows), path)


def require_one_width(source: Path, corpora: Mapping[str, Corpus]) -> None:
    firsts = (image for corpus in corpora.values() if (image := image_of(corpus.examples[0])))
    widths = {
        image.name.rpartition(":")[0]: len(image.content) for image in firsts if not isinstance(image.content, Path)
    }
    if len(set(widths.values())) > 1:
        found = ", ".join(f"{name} has {width:,}" for name, width in widths.items())
        raise InputError(f"The arrays differ in their number of features: {found}. Compute them in one way.", source)


def _vectors(file: Path, count: int, path: Path) -> list[Image]:
    require_exists(file)
    try:
        matrix = np.asarray(np.lib.format.open_memmap(file, "r"))
    except (ValueError, EOFError):
        message = "This is no array of numbers. Give a folder of pictures, or a file that numpy.save wrote."
        raise InputError(message, file) from None
    if matrix.ndim != 2 or not matrix.shape[1] or matrix.dtype.kind not in "fiub":
        message = (
            f"This array holds {matrix.dtype} in the shape {matrix.shape}. Give a row of numbers for each example."
        )
        raise InputError(message, file)
    if len(matrix) != count:
        message = f"This array has {len(matrix):,} rows, and {path} has {count:,} examples."
        raise InputError(f"{message} Give one row for each, in the same order.", file)
    if len(wrong := np.flatnonzero(~np.isfinite(matrix).all(1))):
        raise InputError(f"Row {wrong[0] + 1:,} holds NaN or infinity. Compute it again.", file)
    return [Image(f"{file.name}:{number}", row) for number, row in enumerate(matrix, 1)]


def _picture(folder: Path, name: str, path: Path, line: int) -> Image:
    import PIL.Image

    if not name:
        message = (
            "This row names no picture. Give the name of its file in a column headed image, or drop dataset.images."
        )
        raise InputError(message, path, line)
    written = PurePosixPath(name.replace("\\", "/"))
    # A run's id covers the folder's content, so nothing outside it is read.
    places = [written.name] if written.is_absolute() or ".." in written.parts else [str(written), written.name]
    files = (folder / f"{place}{suffix}" for place in places for suffix in _SUFFIXES)
    if len(written.name.encode()) > 250 or (file := next(filter(Path.is_file, files), None)) is None:
        raise InputError(
            f"There is no picture {quoted(name, 80)} in {folder}. Add it, or correct its name.", path, line
        )
    try:
        with PIL.Image.open(file) as picture:
            picture.draft("RGB", (1, 1))  # a JPEG is then decoded to its end, but at an eighth of its size
            picture.load()
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError):
        raise InputError(f"{file} is damaged, or is no picture. Replace it, or drop the row.", path, line) from None
    return Image(name, file)
