"""Where a pretrained text encoder is, and what identifies it. This module does not import torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from deeplo.core.countdown import Emit
from deeplo.core.errors import InputError
from deeplo.core.system.files import content_hash, require_exists
from deeplo.encoders.hub import encoder_folder, missing_from_encoder


@dataclass(frozen=True)
class Checkpoint:
    """An encoder's files. `revision` is its commit on the hub, or for a local folder the hash of its content."""

    folder: Path
    name: str | None
    revision: str

    @classmethod
    def find(cls, encoder: str | Path, revision: str | None, emit: Emit) -> Self:
        """Find an encoder in a local folder, or else on the hub, and download it if need be."""
        folder = local_folder(encoder)
        return cls.on_hub(str(encoder), revision, emit) if folder is None else cls.of_folder(folder)

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        return cls(folder.absolute(), None, content_hash(folder))

    @classmethod
    def on_hub(cls, name: str, revision: str | None, emit: Emit | None) -> Self:
        folder = encoder_folder(name, revision, emit)
        return cls(folder, name, folder.name)

    def __str__(self) -> str:
        return self.name or str(self.folder)


def hub_name(encoder: str | Path) -> str | None:
    """Return the encoder's name on the hub, or None if it is a folder."""
    return str(encoder) if local_folder(encoder) is None else None


def local_folder(encoder: str | Path) -> Path | None:
    """Return the encoder's local folder after checking it, or None if `encoder` is a name on the hub."""
    path = Path(encoder).expanduser()
    is_name = isinstance(encoder, str) and len(path.parts) <= 2 and not encoder.startswith((".", "/", "~"))
    if is_name and not path.exists():
        return None
    require_exists(path)
    if not path.is_dir():
        raise InputError("This is a file. Give the encoder's whole folder, the one with config.json in it.", path)
    if missing := missing_from_encoder(path):
        raise InputError(f"This folder has no {missing}. Save both model and tokenizer with save_pretrained.", path)
    return path
