"""Resolves the encoder's commit and the device, so that a run's id records what it ran with."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from deeplo.config.build import TARGET, instantiate, locate
from deeplo.encoders.hub import cached_file, settings_folder
from deeplo.encoders.usage import usage_of
from deeplo.runner.job import Components
from deeplo.training.settings import TrainerSettings


class Pinner:
    """Pins encoders and devices. Each encoder is looked up once, so all runs of a command share its commit.

    `to_download` lists the encoders that a dry run did not find on disk. A dry run never uses the network.
    """

    def __init__(self, launcher_overrides: Sequence[str] = ()) -> None:
        self.to_download: dict[str, None] = {}
        self._launcher_overrides = launcher_overrides
        self._encoders: dict[tuple[str, str | None], dict[str, Any]] = {}

    def pin_encoders(self, config: Any, components: Components, is_dry_run: bool) -> list[dict[str, Any]]:
        """Set `revision` to a commit in each block that names an encoder on the hub, and describe those encoders."""
        task, images = components.task, components.dataset.images
        has_pictures = images is not None and images.is_dir()  # an array of their features needs no encoder
        used = {}
        for block in _blocks(config):
            if hasattr(locate(block[TARGET]), "hub_encoder") and (
                name := instantiate(block, "").hub_encoder(task, has_pictures)
            ):
                used[name, block.get("revision")] = encoder = self._encoder(name, block.get("revision"), is_dry_run)
                block["revision"] = encoder["commit"]
        return list(used.values())

    def pin_device(self, config: Any) -> str:
        """Replace `accelerator: auto` in each trainer's block, and return the kind of device that the run uses."""
        trainers = [block for block in _blocks(config) if locate(block[TARGET]) is TrainerSettings]
        for block in trainers:
            if block.get("accelerator", "auto") == "auto":
                block["accelerator"] = "cuda" if self._workers_have_gpu() else "cpu"
        return next((block["accelerator"] for block in trainers if block["accelerator"] != "cpu"), "cpu")

    def _encoder(self, name: str, revision: str | None, is_dry_run: bool) -> dict[str, Any]:
        if (name, revision) not in self._encoders:
            config = cached_file(name, "config.json", revision) if is_dry_run else None
            if is_dry_run and config is None:
                self.to_download[name] = None
                return {"name": name, "commit": revision}
            folder = config.parent if config else settings_folder(name, revision)
            self._encoders[name, revision] = {"name": name, "commit": folder.name, **asdict(usage_of(folder))}
        return self._encoders[name, revision]

    def _workers_have_gpu(self) -> bool:
        """Return whether workers have a GPU. On a cluster they have one if the launcher's settings ask for it."""
        if any(override.endswith("=submitit_slurm") for override in self._launcher_overrides):
            wanted = [override.lower() for override in self._launcher_overrides]
            return any("gpu" in word and not word.endswith(("=0", ":0", "=null")) for word in wanted)
        return has_gpu()


def has_gpu() -> bool:
    """Return whether torch sees a GPU. Its import takes seconds, so it is skipped where there is no GPU driver."""
    if not (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return False
    import torch

    return torch.cuda.is_available()


def _blocks(node: Any) -> Iterator[dict[str, Any]]:
    """Yield every block of a typed config that describes an object."""
    if isinstance(node, dict) and TARGET in node:
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _blocks(child)
