"""Spreading workers over a machine's GPUs. A run is too small to fill one, so several workers share each."""

import os
import shutil
import subprocess

_VISIBLE = "CUDA_VISIBLE_DEVICES"


def use_one_gpu(worker: int) -> None:
    """Hide all but this worker's from the process. It must come before torch first looks for one."""
    if len(devices := _gpus()) > 1:
        os.environ[_VISIBLE] = devices[worker % len(devices)]


def _gpus() -> list[str]:
    """Those that the user or a cluster has allowed, or else all."""
    if _VISIBLE in os.environ:
        return os.environ[_VISIBLE].split(",")
    if shutil.which("nvidia-smi") is None:
        return []
    listed = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True, check=False
    )
    return listed.stdout.split() if listed.returncode == 0 else []
