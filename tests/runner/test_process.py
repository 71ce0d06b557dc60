"""A worker process: what it passes back, and that it ends with its parent."""

import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from deeplo import InputError
from deeplo.runner.workers.process import Died, Returned, WorkerProcess

pytestmark = pytest.mark.real_workers

CALLS = """
import os, subprocess, sys

def variables(first, second, send):
    send(os.environ[first])
    return os.environ[second]

def fail(error, send):
    raise error

def start_a_child(send):
    child = subprocess.Popen([sys.executable, "-P", "-c", "import time; time.sleep(600)"])
    send("started")
    child.wait()
"""
SCRIPT = """
import sys, worker_calls
from deeplo.runner.workers.process import WorkerProcess

print("top of the script", flush=True)
worker = WorkerProcess({})
worker.start(worker_calls.start_a_child)
print(worker.receive(120), flush=True)
sys.stdin.read()
"""


def reply(worker):
    deadline = time.monotonic() + 120
    while (message := worker.receive(1)) is None:
        assert time.monotonic() < deadline
    return message


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def calls(write, monkeypatch):
    """A module of calls, in a folder that also holds a file named like one of Python's own."""
    write("tokenize.py", "raise SystemExit(3)")
    module = write("lib/worker_calls.py", CALLS)
    monkeypatch.syspath_prepend(module.parent)
    monkeypatch.chdir(module.parents[1])
    return __import__("worker_calls")


def test_messages_results_and_errors_come_back(calls, monkeypatch):
    monkeypatch.setenv("SET_BY_THE_USER", "theirs")
    worker = WorkerProcess({"SET_BY_THE_USER": "ours", "UNSET": "ours"})
    worker.start(partial(calls.variables, "SET_BY_THE_USER", "UNSET"))
    assert [reply(worker), reply(worker)] == ["theirs", Returned("ours")]
    worker.start(partial(calls.fail, InputError("Wrong.", "a.tsv", 3, "dataset.train")))
    with pytest.raises(InputError) as raised:
        reply(worker)
    assert (raised.value.line, raised.value.key) == (3, "dataset.train")
    worker.start(partial(calls.fail, KeyError("a bug")))
    assert "KeyError: 'a bug'" in reply(worker).reason
    worker.start(partial(calls.fail, SystemExit(7)))
    assert reply(worker) == Died("The process ended with status 7.\n")
    worker.kill()


@pytest.mark.parametrize("ending", ["kill", "exit"])
def test_a_script_needs_no_guard_and_leaves_no_orphan(calls, write, ending):
    script = [sys.executable, write("lib/script.py", SCRIPT)]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        assert [parent.stdout.readline(), parent.stdout.readline()] == ["top of the script\n", "started\n"]
        family = psutil.Process(parent.pid).children(recursive=True)
        assert any("time.sleep" in each.cmdline()[-1] for each in family)
        parent.kill() if ending == "kill" else parent.stdin.close()
        deadline = time.monotonic() + 60
        while not all(map(has_ended, family)):
            assert time.monotonic() < deadline
            time.sleep(0.02)
