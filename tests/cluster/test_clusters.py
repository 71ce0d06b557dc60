"""Sweeps through submitit. Those that need Slurm run under `with-slurm`, beside this file."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from deeplo.runner.workers.devices import use_one_gpu

needs_slurm = pytest.mark.skipif("IN_NAMESPACE" not in os.environ, reason="needs tests/cluster/with-slurm")
SLURM = ("hydra/launcher=submitit_slurm", "hydra.launcher.cpus_per_task=1")

pytestmark = pytest.mark.real_workers


@pytest.fixture
def sweep(plugins, tagged):
    return "-m", "task=pos", f"dataset.train={tagged()}", *plugins, "model=scripted", "seed=range(0,5)", "--json"


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def queue():
    return subprocess.run(
        ["squeue", "--noheader", "--array", "--format=%i"], capture_output=True, text=True
    ).stdout.split()


@pytest.mark.parametrize("launcher", ["submitit_local", pytest.param("submitit_slurm", marks=needs_slurm)])
def test_the_run_of_a_killed_worker_is_taken_up_again(deeplo, sweep, fits, tmp_path, monkeypatch, launcher):
    (tmp_path / "2").touch()
    monkeypatch.setenv("DIES_ONCE", str(tmp_path))
    ran = deeplo(*sweep, f"hydra/launcher={launcher}", "workers=2")
    assert ran.status == 0, ran.err
    assert sorted(fit["seed"] for fit in fits()) == [0, 1, 2, 2, 3, 4]


def test_a_run_at_the_time_limit_is_taken_up_again_and_ctrl_c_ends_it(command, sweep, fits):
    def workers():
        seen.extend(fit["pid"] for fit in fits())
        return seen

    seen = []
    running = command(*sweep, "seed=2", "hydra/launcher=submitit_local", "workers=1", HANGS_ON="2")
    wait_until(workers)
    os.kill(seen[0], signal.SIGUSR2)
    wait_until(lambda: len(workers()) == 2 or running.poll() is not None)
    running.send_signal(signal.SIGINT)
    assert running.result().status == 130
    wait_until(lambda: not any(map(is_alive, seen)))


def test_jobs_cannot_be_put_where_they_would_be_lost(deeplo, sweep):
    ran = deeplo(*sweep, "hydra/launcher=submitit_local", "hydra.launcher.submitit_folder=elsewhere")
    assert (ran.status, "Use out=" in ran.json["error"]["message"]) == (2, True)


@needs_slurm
def test_a_requeued_worker_returns_to_its_run_and_ctrl_c_empties_the_queue(command, sweep, fits, tmp_path):
    def seeds():
        seen.extend(fit["seed"] for fit in fits())
        return seen

    seen = []
    running = command(*sweep, *SLURM, "workers=1", HANGS_ON="2")
    wait_until(lambda: 2 in seeds())
    (job,) = queue()
    subprocess.run(["scontrol", "requeue", job], check=True)
    wait_until(lambda: subprocess.run(["scontrol", "update", f"JobId={job}", "StartTime=now"]).returncode == 0)
    wait_until(lambda: seeds().count(2) == 2)
    assert (seen, queue()) == ([0, 1, 2, 2], [job])
    running.send_signal(signal.SIGINT)
    assert running.result().status == 130
    wait_until(lambda: not queue())


@needs_slurm
def test_workers_that_are_still_queued_are_not_waited_for(deeplo, sweep):
    ran = deeplo(*sweep, *SLURM, "workers=4", "hydra.launcher.array_parallelism=1")
    assert ran.status == 0, ran.err
    wait_until(lambda: not queue())


def test_stores_merge_by_copying(deeplo, sweep, fits):
    deeplo(*sweep, "seed=0,1", "out=here", "workers=1")
    deeplo(*sweep, "seed=1,2,3,4", "out=there", "workers=1")
    shutil.copytree("there", "here", dirs_exist_ok=True)
    fits()
    assert all(run["cached"] for run in deeplo(*sweep, "out=here").runs)
    assert not fits()


@pytest.mark.parametrize(("allowed", "expected"), [("3,5", ["3", "5", "3"]), ("7", ["7"] * 3), ("", [""] * 3)])
def test_workers_take_the_allowed_gpus_in_turn(monkeypatch, allowed, expected):
    taken = []
    for worker in range(3):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", allowed)
        use_one_gpu(worker)
        taken.append(os.environ["CUDA_VISIBLE_DEVICES"])
    assert taken == expected
