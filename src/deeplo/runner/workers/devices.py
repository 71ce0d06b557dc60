"""Divides a machine's cores and GPUs among workers. A run is too small to fill a GPU, so several share one."""

import os
import shutil
import subprocess

import loky

_VISIBLE = "CUDA_VISIBLE_DEVICES"
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS")


def cores() -> int:
    """Count the cores that this process may use, which in a container or on a cluster may not be all."""
    return loky.cpu_count()


def thread_limits(workers: int, threads: int | None) -> dict[str, str]:
    """Return the variables that hold a worker to `threads`, or else to its share. A lone worker needs none."""
    if threads is None and workers == 1:
        return {}
    return dict.fromkeys(_THREADS, str(threads or max(cores() // workers, 1)))


def use_one_gpu(worker: int) -> None:
    """Hide every GPU but this worker's. Call it before torch first looks for one."""
    if len(devices := _gpus()) > 1:
        os.environ[_VISIBLE] = devices[worker % len(devices)]


def _gpus() -> list[str]:
    """List the GPUs that the user or a cluster has allowed, or else all of them."""
    if _VISIBLE in os.environ:
        return os.environ[_VISIBLE].split(",")
    if shutil.which("nvidia-smi") is None:
        return []
    listed = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True, check=False
    )
    return listed.stdout.split() if listed.returncode == 0 else []
