import functools
import os
import time
from itertools import islice

import psutil
import pytest

from deeplo import Example, Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.formats.position import following
from deeplo.formats.tables.table import read_table
from deeplo.report.terminal import time_left
from deeplo.runner.workers import predicting
from deeplo.runner.workers.predicting import ParallelPredictor
from manual_files import write_table
from slow_echo import echo, loaded_echo


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(predicting, "CHUNK_WORDS", 3)
    monkeypatch.setattr(predicting, "SECONDS_ALONE", 0)


def examples(read, until):
    """Yield numbered examples until the condition holds, and then thirty more."""
    deadline, left = time.monotonic() + 120, 30
    while left and time.monotonic() < deadline:
        left -= bool(until())
        read.append(str(len(read)))
        yield Example("", "", (read[-1],))


def test_workers_share_the_chunks_keep_the_order_and_end():
    read, labels, processes = [], [], set()
    with ParallelPredictor(echo, loaded_echo, 3) as predict:
        for prediction in predict(examples(read, lambda: len(processes) == 3)):
            labels.append(prediction.label[0])
            processes.add(int(prediction.classes[0]))
            assert len(read) - len(labels) <= 3 * 8
    assert (labels, len(processes)) == (read, 3)
    assert not any(psutil.pid_exists(pid) for pid in processes - {os.getpid()})


@pytest.mark.parametrize("failure", ["crash", "refuse"])
def test_the_chunk_of_a_worker_that_fails_is_predicted_here(failure, tmp_path):
    read, mark = [], tmp_path / "failed"
    with ParallelPredictor(echo, functools.partial(loaded_echo, failure, mark), 2) as predict:
        predictions = list(predict(examples(read, mark.exists)))
    assert mark.exists()
    assert [(each.label, each.classes) for each in predictions] == [((text,), (str(os.getpid()),)) for text in read]


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_the_time_left_follows_from_the_place_in_the_file(name, tmp_path, monkeypatch, capsys):
    write_table(path := tmp_path / name, [["text", "note"], *([f"row {n:04}", "x" * 500] for n in range(1000))])
    now = [0]
    monkeypatch.setattr(time_left, "time", type("Clock", (), {"monotonic": lambda: now[0]}))

    def a_second_each(examples):
        now[0] += 300  # for loading
        while chunk := list(islice(examples, 100)):
            now[0] += len(chunk)
            yield from [Prediction("", 1.0)] * len(chunk)

    with following(path) as position:
        rows = read_table(path, ReadOptions()).rows()
        list(time_left.TimeLeft(a_second_each, position)(Example("", "", row.cells[0]) for row in rows))
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) > 5
    for line in lines:
        _, minutes, seconds = map(int, line.split()[-2].split(":"))
        assert 60 * minutes + seconds == pytest.approx(1001 - int(line.split()[1].replace(",", "")), rel=0.15, abs=20)


def test_predict_writes_the_same_file_with_any_number_of_workers(deeplo, write, monkeypatch):
    (run,) = deeplo("task=pos", "dataset=toy", "--json").runs
    write("in.txt", "ko pata mirish, su lolat.\n\n" * 200)
    keys = "predict", f"run={run['path']}", "input=in.txt"
    assert deeplo(*keys, "workers=1").out == deeplo(*keys, "workers=2", "device=cpu").out != ""
    for wrong in ("workers=0", "device=tpu"):
        assert deeplo(*keys, wrong, "output=a.tsv", "--json").json["error"]["key"] == wrong.partition("=")[0]
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert deeplo(*keys, "device=cuda", "output=a.tsv", "--json").json["error"]["key"] == "device"
