"""What `suggest` and `accept` remember between commands, under `OUT/batches`."""

from pathlib import Path

from deeplo.data.files import content_hash, hash_of, replacing


class Ledger:
    """A text file for each batch, with its examples' keys; and one with the hashes of the files that were written."""

    def __init__(self, out: Path) -> None:
        self.folder = out / "batches"
        self._written = self.folder / "written.txt"

    def suggested(self, task: str) -> set[str]:
        return {key for path in self.folder.glob(f"*.{task}.txt") for key in path.read_text("utf-8").split()}

    def note_batch(self, batch: Path, task: str, keys: list[str]) -> None:
        with replacing(self.folder / f"{batch.name[:50]}-{hash_of(keys)[:8]}.{task}.txt") as scratch:
            scratch.write_text("".join(f"{key}\n" for key in keys), "utf-8")

    def has_written(self, path: Path) -> bool:
        """Whether the file is still as `accept` left it, so that writing it again loses nothing of the user's."""
        return self._written.exists() and content_hash(path) in self._written.read_text("utf-8").split()

    def note_written(self, path: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._written.open("a", encoding="utf-8") as file:
            file.write(f"{content_hash(path)}\n")
