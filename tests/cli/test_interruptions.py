"""Commands as real processes: signals, other commands, full disks."""

import os
import random
import resource
import signal
import time
from pathlib import Path

import psutil
import pytest


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def is_running(pid):
    try:
        os.kill(pid, 0)
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text() if Path("/proc").exists() else True
    except (ProcessLookupError, FileNotFoundError):
        return False


def lines_in(path):
    return path.read_text().count("\n") if path.exists() else 0


@pytest.mark.parametrize(
    ("number", "status", "workers"),
    [(signal.SIGKILL, -9, 1), (signal.SIGKILL, -9, 2), (signal.SIGTERM, 143, 2), (signal.SIGINT, 130, 1)],
)
def test_a_stopped_sweep_ends_its_workers_and_resumes(
    command, plugins, fits, tagged, tmp_path, number, status, workers
):
    sweep = ("-m", "task=pos", f"dataset.train={tagged()}", *plugins, "model=scripted", "seed=range(0,5)", "--json")
    running = command(*sweep, f"workers={workers}", HANGS_ON="2 3 4")
    wait_until(lambda: lines_in(tmp_path / "fits.jsonl") == 2 + workers)
    running.send_signal(number)
    stopped = running.result()
    assert stopped.status == status
    assert "Traceback" not in stopped.err
    if number != signal.SIGKILL:
        assert [run["status"] for run in stopped.runs] == ["done"] * 2 + ["planned"] * 3
    pids = {fit["pid"] for fit in fits()}
    assert len(pids) == workers
    wait_until(lambda: not any(map(is_running, pids)))

    assert [run["cached"] for run in command(*sweep, "workers=1").result().runs] == [True, True, False, False, False]
    assert [fit["seed"] for fit in fits()] == [2, 3, 4]
    assert not list((tmp_path / "outputs/work").iterdir())


def test_sigterm_while_lightning_trains_is_no_failure(command, tmp_path):
    running = command("task=pos", "dataset=toy", "model=char_bilstm", "trainer.min_epochs=100000", "--json")
    assert any("epoch" in line for line in running.stderr)
    running.terminate()
    stopped = running.result()
    assert (stopped.status, stopped.runs[0]["status"]) == (143, "planned")
    assert not list((tmp_path / "outputs/runs").iterdir())


def test_editing_the_data_runs_everything_again(deeplo, tagged):
    sweep = ("-m", "task=pos", f"dataset.train={tagged()}", "seed=range(0,5)", "workers=1", "--json")
    deeplo(*sweep)
    tagged(language="edited")
    assert [run["cached"] for run in deeplo(*sweep).runs] == [False] * 5


def test_kills_at_random_moments_lose_and_change_nothing(command, tmp_path):
    sweep = ("-m", "task=pos", "dataset=toy", "dataset.size=60", "seed=range(0,30)", "save_model=true", "--json")
    expected = command(*sweep, "out=calm").result().runs
    rng, runs = random.Random(0), tmp_path / "outputs/runs"
    for finished in (2, 8, 14):
        running = command(*sweep, "workers=1")
        wait_until(lambda: len(list(runs.glob("*"))) >= finished)  # noqa: B023
        time.sleep(rng.random() / 50)
        running.kill()
        running.result()
    found = command(*sweep).result().runs
    assert [run["metrics"] for run in found] == [run["metrics"] for run in expected]
    assert sum(run["cached"] for run in found) >= 14
    assert len(list(runs.glob("*/model/model.json"))) == len(list(runs.iterdir())) == 30


def test_two_commands_share_a_store_and_each_run_is_done_once(command, plugins, fits):
    sweep = ("-m", "task=pos", "dataset=toy", *plugins, "model=scripted", "workers=1", "--json")
    both = [command(*sweep, "seed=range(0,30)"), command(*sweep, "seed=range(0,40)")]
    first, second = (each.result() for each in both)
    assert [run["status"] for run in first.runs + second.runs] == ["done"] * 70
    assert sorted(fit["seed"] for fit in fits()) == list(range(40))
    assert first.json["table"] != second.json["table"]
    assert [lines_in(Path(each.json["table"])) for each in (first, second)] == [31, 41]


@pytest.mark.parametrize(("model", "workers"), [("majority", 1), ("crf", 2)])
def test_a_full_disk_is_a_clear_error_and_the_command_can_be_repeated(command, model, workers):
    def tiny_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    sweep = ("-m", "task=pos", "dataset=toy", f"model={model}", "seed=1,2", f"workers={workers}", "--json")
    full = command(*sweep, before=tiny_files, PYTHONDONTWRITEBYTECODE="1").result()
    assert full.status == 2
    assert "disk is full" in full.json["error"]["message"]
    assert "Traceback" not in full.err
    assert [run["status"] for run in command(*sweep).result().runs] == ["done", "done"]


def test_predictions_do_not_depend_on_the_hash_seed(command):
    sweep = ("-m", "task=ner", "dataset=toy", "dataset.size=80", "dataset.folds=2", "seed=0", "workers=1", "--json")
    tiny = ("model=majority,crf,char_bilstm", "trainer.max_epochs=2", "model.hidden_size=8")
    both = [command(*sweep, *tiny, f"out={seed}", PYTHONHASHSEED=seed) for seed in ("1", "2")]
    first, second = ([Path(run["path"], "test.jsonl.gz").read_bytes() for run in each.result().runs] for each in both)
    assert first == second


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_while_a_worker_starts_leaves_no_orphan_and_no_traceback(command, plugins, number):
    """Ctrl-C reaches every process of the terminal's group."""

    def workers():
        return [child for child in psutil.Process(running.pid).children() if "--pipe" in child.cmdline()]

    running = command("task=pos", "dataset=toy", *plugins, "model=scripted", before=os.setsid, HANGS_ON="1")
    wait_until(workers)
    family = psutil.Process(running.pid).children()
    os.killpg(running.pid, number) if number == signal.SIGINT else running.kill()
    stopped = running.result()
    assert stopped.status == (130 if number == signal.SIGINT else -9)
    assert number == signal.SIGKILL or "Traceback" not in stopped.out + stopped.err
    wait_until(lambda: not any(is_running(each.pid) for each in family))
