"""The Slurm jobs that submitit has made for one board.

Submitit never cancels them, and learns of one's death only from Slurm's accounting, which is slow or absent.
"""

import subprocess
from pathlib import Path


def submitted(board: Path) -> set[str]:
    """Their ids; for an array, that of the whole."""
    return {path.name.partition("_")[0] for path in board.glob(".submitit/*/*_submission.sh")}


def have_ended(board: Path) -> bool:
    """Whether there are some, and none waits or runs any longer."""
    if not (jobs := submitted(board)):
        return False
    queue = subprocess.run(["squeue", "--me", "--noheader", "--format=%F"], capture_output=True, text=True, check=False)
    return queue.returncode == 0 and jobs.isdisjoint(queue.stdout.split())


def cancel(board: Path) -> None:
    """Submitit's workers ignore SIGTERM, so those that run are killed first."""
    if jobs := submitted(board):
        for options in (["--signal=KILL", "--full", "--state=RUNNING"], []):
            subprocess.run(["scancel", "--quiet", *options, *jobs], capture_output=True, check=False)
