"""Finds, watches and cancels the Slurm jobs that submitit has made for one sweep.

Submitit never cancels them, and learns of one's death only from Slurm's accounting, which is slow or absent.
"""

import shutil
import subprocess
from pathlib import Path

from deeplo.core.errors import require

_FOLDER = ".submitit"
_LOG_CHARACTERS = 1000


def check(folder: Path, shared_dir: Path, needs_slurm: bool) -> None:
    """Require sbatch, and submitit's default folder, since jobs are found by their files there."""
    message = "hydra.launcher.submitit_folder and hydra.sweep.dir cannot be set. Use out= to move a sweep's files."
    require(folder.parent == shared_dir / _FOLDER, message)
    require(not needs_slurm or shutil.which("sbatch"), "Slurm's sbatch is not on the PATH. Run this on a login node.")


def log_tails(shared_dir: Path) -> str:
    """Return the ends of the jobs' logs, where Slurm says why it ended a job."""
    logs = sorted(shared_dir.glob(f"{_FOLDER}/*/*_log.err"))
    return "".join(log.read_text("utf-8", "replace")[-_LOG_CHARACTERS:] for log in logs)


def submitted(shared_dir: Path) -> set[str]:
    """Return the ids of the submitted jobs. An array has one id."""
    return {path.name.partition("_")[0] for path in shared_dir.glob(f"{_FOLDER}/*/*_submission.sh")}


def have_ended(shared_dir: Path) -> bool:
    """Return whether jobs were submitted and all of them have left the queue."""
    if not (jobs := submitted(shared_dir)):
        return False
    queue = subprocess.run(["squeue", "--me", "--noheader", "--format=%F"], capture_output=True, text=True, check=False)
    return queue.returncode == 0 and jobs.isdisjoint(queue.stdout.split())


def cancel(shared_dir: Path) -> None:
    """Cancel the jobs. Running ones are killed first, because submitit's workers ignore SIGTERM."""
    if jobs := submitted(shared_dir):
        for options in (["--signal=KILL", "--full", "--state=RUNNING"], []):
            subprocess.run(["scancel", "--quiet", *options, *jobs], capture_output=True, check=False)
