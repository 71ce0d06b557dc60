"""The documents in a folder of annotations."""

import re
from pathlib import Path


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """The files at any depth, with doc2 before doc10. Hidden ones, such as macOS adds to a zip file, are left out."""
    files = (file for file in folder.rglob("*") if file.suffix.lower() in suffixes and file.is_file())
    shown = (file for file in files if not any(part.startswith(".") for part in file.relative_to(folder).parts))
    return sorted(shown, key=lambda file: (re.sub("[0-9]+", lambda n: n[0].zfill(20), file.as_posix()), file.name))
