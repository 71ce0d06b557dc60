"""What the benchmarks share: timing a whole command, and holding figures against their targets."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DEEPLO = (sys.executable, "-m", "deeplo")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Timed:
    """`cpu` covers the processes that the command waited for, and `megabytes` is the largest one's peak."""

    output: str
    wall: float
    cpu: float
    megabytes: float


def timed(*command: str | Path, cwd: Path | None = None, one_thread: bool = True) -> Timed:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        environment = os.environ | (ONE_THREAD if one_thread else {})
        options = {"stdout": subprocess.PIPE, "stderr": errors, "text": True, "env": environment}
        with subprocess.Popen(command, cwd=cwd, **options) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-3000:]}")
    return Timed(output, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def peers_python() -> str:
    return os.environ.get("PEERS_PYTHON") or sys.exit("Set PEERS_PYTHON, or run: make bench")


class Figures:
    """Prints each as it comes. `status` is 1 once a target has been missed."""

    status = 0

    def add(self, name: str, value: float, least: float | None = None, most: float | None = None) -> None:
        target = f"  (at least {least})" if least is not None else f"  (at most {most})" if most is not None else ""
        is_missed = (least is not None and value < least) or (most is not None and value > most)
        self.status |= is_missed
        print(f"{name:66}{value:9.2f}{target}{'  MISSED' * is_missed}", flush=True)


def measure(*parts: Callable[[Figures, Path], None]) -> int:
    """Run the parts that the command line names, or else all, with a folder to work in."""
    figures, named = Figures(), {part.__name__: part for part in parts}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or named:
            named[name](figures, Path(scratch))
    return figures.status
